"""Steers a run, and sends it the state of live platforms and variables."""

import contextlib
import itertools
import time
from collections.abc import Mapping
from typing import Any

import zmq
from numpy.typing import ArrayLike

from .channel import Channel
from .client import Client, uses_sockets
from .connection import (
    DEFAULT_ENDPOINT,
    DEFAULT_TIMEOUT_S,
    GLANCE_S,
    LAST_WORDS_S,
    Contact,
    Fate,
    deadline_after,
    glance_at,
)
from .discovery import Description, Lookout
from .errors import Error, NoAnswerError, RefusedError, RunLostError
from .handshake import enter
from .keys import Keys
from .schema import Message
from .settings import to_json
from .state import State, write_state
from .variables import add_writes

_STATE_ID = 0
_PROBE_ID = 2**64 - 1
_CLOSING_MS = 1000  # for states that are still on their way


class Control(Client):
    """Finds the control endpoint of the run that publishes on `endpoint`.

    Each request gives the simulator's `Reply`, or raises RefusedError with its reason. Once the
    run has failed, each raises RunFailedError with the cause.
    """

    def __init__(
        self,
        endpoint: str = DEFAULT_ENDPOINT,
        *,
        keys: Keys | None = None,
        timeout: float = DEFAULT_TIMEOUT_S,
        transport: str = "auto",
        _fate: Fate | None = None,
    ) -> None:
        super().__init__(Contact(endpoint, timeout, keys, _fate, transport))
        self._lookout = Lookout(self._contact, notes_ends=True)
        with contextlib.ExitStack() as unless_connected:
            unless_connected.callback(self._lookout.close)
            self.description = self._describe()
            self._address = self._contact.reachable(self.description.control_endpoint)
            self._socket = self._contact.open(zmq.DEALER)
            self._contact.connect(self._socket, self._address)
            unless_connected.pop_all()
        self._members = {live.name: live.members for live in self.description.live_platforms}
        self._request_class = self.description.message_class("Request")
        self._reply_class = self.description.message_class("Reply")
        self._ids = itertools.count(_STATE_ID + 1)
        self._state_error = ""
        self._end: Message | None = None
        self._channel: Channel | None = None
        self._latest_request = b""
        self._has_probed = False
        self._wants_offer = transport != "socket" and hasattr(self._request_class(), "wants_shared")
        with contextlib.ExitStack() as unless_shared:
            unless_shared.callback(self.close)
            if transport == "shared" and self._wants_offer:
                self.status()
            elif transport == "shared":
                self._accept(None)
            unless_shared.pop_all()

    def status(self) -> Message:
        return self._ask(self._request_class(status={}))

    def pause(self) -> Message:
        return self._ask(self._request_class(pause={}))

    def resume(self) -> Message:
        return self._ask(self._request_class(resume={}))

    def set_speed(self, speed: float) -> Message:
        """Simulated seconds per real second."""
        return self._ask(self._request_class(speed=speed))

    def step(
        self, seconds: float, *states: State, variables: Mapping[str, ArrayLike] | None = None
    ) -> Message:
        """Takes in what is given and advances a paused run. Returns once its frames are sent."""
        if isinstance(seconds, str):
            raise TypeError(f"step takes a number of seconds, such as 0.01, not {seconds!r}")
        request = self._request_class()
        request.step.duration_ns = round(seconds * 1e9)
        for state in states:
            self._write(state, request.step.states.add())
        if variables:
            add_writes(variables, self._with_variables(request.step).writes)
        return self._ask(request)

    def set(
        self, variables: Mapping[str, ArrayLike] | None = None, /, **more: ArrayLike
    ) -> Message:
        """Writes live variables, as in `set(cell_v=array)` or `set({"cell_v[3]": "4.3 V"})`."""
        return self._ask(self._writing("set", {**(variables or {}), **more}))

    @uses_sockets
    def stream(
        self, variables: Mapping[str, ArrayLike] | None = None, /, **more: ArrayLike
    ) -> None:
        """Like `set`, but does not wait for an answer. If it is refused, a later call raises."""
        self._send_unanswered(self._writing("stream", {**(variables or {}), **more}))

    def inject(
        self, sensor: str | None = None, kind: str | None = None, **settings: Any
    ) -> Message:
        """Adds a fault to a sensor, or to `variable=` or `message=`.

        The settings are the rate file's, with `from_` for `from`.
        """
        fault = {key.removesuffix("_"): value for key, value in settings.items()}
        named = {
            key: name for key, name in (("sensor", sensor), ("kind", kind)) if name is not None
        }
        text = to_json(named | fault)
        return self._ask(self._request_class(inject=text))

    def clear(self, name: str = "*") -> Message:
        """Ends the faults of this name, or all of them."""
        return self._ask(self._request_class(clear=name))

    def stop(self) -> Message:
        return self._ask(self._request_class(stop={}))

    @uses_sockets
    def send_state(self, state: State) -> None:
        """Does not wait for an answer. If the state is refused, a later call raises."""
        request = self._request_class(id=_STATE_ID)
        self._write(state, request.state)
        self._send_unanswered(request)

    def _with_variables(self, message: Message) -> Message:
        if not getattr(self.description, "variables", None):
            raise RefusedError("the run has no variables")
        return message

    def _writing(self, action: str, variables: Mapping[str, ArrayLike]) -> Message:
        request = self._with_variables(self._request_class())
        getattr(request, action).SetInParent()
        add_writes(variables, getattr(request, action).writes)
        return request

    def _send_unanswered(self, request: Message) -> None:
        self._send(request)
        if self._wants_offer and not self._has_probed:
            self._has_probed = True
            self._send(self._request_class(id=_PROBE_ID, status={}))
        while (reply := self._receive(0)) is not None:
            if reply.id == _PROBE_ID and self._wants_offer:  # so this will not wait for long
                self.status()
        self._raise_state_error()

    def _describe(self) -> Description:
        endpoint = self._contact.endpoint
        description = self._lookout.next(deadline_after(self._contact.timeout))
        if description is None:
            raise self._contact.ending() or NoAnswerError(
                f"{self._contact.silence(endpoint)}; Control takes the endpoint that publishes"
            )
        if not description.control_endpoint:
            raise Error(f"the run on {endpoint} takes no requests; start it with --control")
        self._lookout.watch_only_ends()
        return description

    def _close_sockets(self) -> None:
        self._lookout.close()
        self._socket.close(linger=_CLOSING_MS)
        self._leave_channel()

    def _write(self, state: State, message: Message) -> None:
        if isinstance(state, list | tuple):
            raise TypeError("each state is an argument of its own, as in step(0.01, *states)")
        if state.platform not in self._members:
            live = ", ".join(self._members) or "none"
            raise ValueError(f"{state.platform!r} is not a live platform; this run has: {live}")
        write_state(state, self._members[state.platform], message)

    @uses_sockets
    def _ask(self, request: Message) -> Message:
        request.id = next(self._ids)
        if self._wants_offer:
            request.wants_shared = True
        self._send(request)
        deadline = deadline_after(self._contact.timeout)
        # Other replies are to a state, or to a request that timed out.
        while (reply := self._receive(GLANCE_S)) is None or reply.id != request.id:
            if reply is None:
                self._raise_if_hopeless(deadline, zmq.POLLIN)
        if self._wants_offer and reply.HasField("shared"):  # and no state can be overtaken now
            self._accept(reply.shared)
            reply.ClearField("shared")
        if reply.error:
            if reply.phase == reply.ENDED:
                self._await_end()
            raise RefusedError(reply.error)
        self._raise_state_error()
        return reply

    def _accept(self, offer: Message | None) -> None:
        self._channel = enter(self._contact, self.description, offer, Channel)
        self._wants_offer = self._has_probed = False

    def _leave_channel(self) -> None:
        if self._channel is not None:
            self._channel.close()
        self._channel = None

    def _return_to_socket(self, is_owed: bool) -> None:
        """The simulator has gone. The socket finds the next one, or the reason."""
        self._leave_channel()
        self._wants_offer = True
        if is_owed:
            self._send_by_socket()

    def _send(self, request: Message) -> None:
        body = self._latest_request = request.SerializeToString()
        if (channel := self._channel) is None or self._contact.closed.is_set():
            return self._send_by_socket()
        if len(body) > channel.requests.capacity:
            raise RefusedError(f"the request takes {len(body)} bytes, far over the limit")
        deadline = deadline_after(self._contact.timeout)
        while not (is_sent := channel.send(body)) and not channel.has_hung_up:
            self._raise_if_hopeless(deadline, zmq.POLLOUT)
            time.sleep(1e-3)
        if channel.has_hung_up and not (is_sent and channel.requests.is_read()):
            self._return_to_socket(True)

    def _send_by_socket(self) -> None:
        self._raise_if_gone()
        deadline = deadline_after(self._contact.timeout)
        while not glance_at(self._socket, deadline, zmq.POLLOUT):
            self._raise_if_hopeless(deadline, zmq.POLLOUT)
        self._socket.send(self._latest_request)

    def _receive(self, wait_s: float) -> Message | None:
        if (channel := self._channel) is None:
            body = self._socket.recv() if self._socket.poll(round(1e3 * wait_s)) else None
        elif (body := channel.receive(wait_s)) is None and channel.has_hung_up:
            self._return_to_socket(not channel.requests.is_read())
        if body is None:
            return None
        reply = self._reply_class.FromString(body)
        if reply.id == _STATE_ID:
            self._state_error = reply.error
        return reply

    def _raise_if_hopeless(self, deadline: float, event: int) -> None:
        self._raise_if_gone()
        is_over = self._end is not None and self._channel is None
        if is_over and not self._socket.poll(int(1e3 * LAST_WORDS_S), event):
            raise NoAnswerError("the run is over")
        if time.monotonic() >= deadline:
            raise self._contact.silence(self._address)

    def _await_end(self) -> None:
        """A run that is ending refuses its requests first, and says why afterwards."""
        deadline = deadline_after(self._contact.timeout)
        while self._end is None and time.monotonic() < deadline:
            time.sleep(GLANCE_S)
            self._raise_if_gone()

    def _raise_if_gone(self) -> None:
        if not self._contact.closed.is_set():
            for body in self._lookout.new_ends():
                self._end = self.description.message_class("End").FromString(body)
            if self._end is not None and self._end.reason == self._end.FAILED:
                raise RunLostError(f"the simulator failed: {self._end.error}")
        if ending := self._contact.ending():
            raise ending

    def _raise_state_error(self) -> None:
        error, self._state_error = self._state_error, ""
        if error:
            what = "write" if error.startswith("the write") else "state"
            raise RefusedError(f"an earlier {what} was refused: {error}")
