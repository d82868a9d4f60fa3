"""Steers a run, and sends it the state of live platforms."""

import contextlib
import itertools
from typing import Any

import zmq

from .connection import DEFAULT_ENDPOINT, DEFAULT_TIMEOUT_S, Contact, deadline_after, wait_for
from .discovery import describe
from .errors import Error, NoAnswerError, RefusedError
from .keys import Keys
from .schema import Message
from .settings import to_json
from .state import State, write_state

_STATE_ID = 0
_CLOSING_MS = 1000  # for states that are still on their way


class Control(contextlib.AbstractContextManager["Control"]):
    """Finds the control endpoint of the run that publishes on `endpoint`.

    Each request gives the simulator's `Reply`, or raises RefusedError with its reason. Use it
    from one thread at a time.
    """

    def __init__(
        self,
        endpoint: str = DEFAULT_ENDPOINT,
        *,
        keys: Keys | None = None,
        timeout: float = DEFAULT_TIMEOUT_S,
    ) -> None:
        self._contact = Contact(endpoint, timeout, keys)
        try:
            self.description = describe(self._contact)
        except NoAnswerError as silence:
            raise NoAnswerError(f"{silence}; Control takes the endpoint that publishes") from None
        if not self.description.control_endpoint:
            raise Error(f"the run on {endpoint} takes no requests; start it with --control")
        self._address = self._contact.reachable(self.description.control_endpoint)
        self._members = {live.name: live.members for live in self.description.live_platforms}
        self._request_class = self.description.message_class("Request")
        self._reply_class = self.description.message_class("Reply")
        self._ids = itertools.count(_STATE_ID + 1)
        self._state_error = ""
        self._socket = self._contact.open(zmq.DEALER)
        self._contact.connect(self._socket, self._address)

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._socket.close(linger=_CLOSING_MS)

    def status(self) -> Message:
        return self._ask(self._request_class(status={}))

    def pause(self) -> Message:
        return self._ask(self._request_class(pause={}))

    def resume(self) -> Message:
        return self._ask(self._request_class(resume={}))

    def set_speed(self, speed: float) -> Message:
        """Simulated seconds per real second."""
        return self._ask(self._request_class(speed=speed))

    def step(self, seconds: float, *states: State) -> Message:
        """Takes in the states and advances a paused run. Returns once its frames are sent."""
        request = self._request_class(step={"duration_ns": round(seconds * 1e9)})
        for state in states:
            self._write(state, request.step.states.add())
        return self._ask(request)

    def inject(self, sensor: str, kind: str, **settings: Any) -> Message:
        """Adds a fault. The settings are the rate file's, with `from_` for `from`."""
        fault = {key.removesuffix("_"): value for key, value in settings.items()}
        text = to_json({"sensor": sensor, "kind": kind, **fault})
        return self._ask(self._request_class(inject=text))

    def clear(self, name: str = "*") -> Message:
        """Ends the faults of this name, or all of them."""
        return self._ask(self._request_class(clear=name))

    def stop(self) -> Message:
        return self._ask(self._request_class(stop={}))

    def send_state(self, state: State) -> None:
        """Does not wait for an answer. If the state is refused, a later call raises."""
        request = self._request_class(id=_STATE_ID)
        self._write(state, request.state)
        self._send(request)
        while self._socket.poll(0):
            self._read_reply()
        self._raise_state_error()

    def _write(self, state: State, message: Message) -> None:
        if state.platform not in self._members:
            live = ", ".join(self._members) or "none"
            raise ValueError(f"{state.platform!r} is not a live platform; this run has: {live}")
        write_state(state, self._members[state.platform], message)

    def _ask(self, request: Message) -> Message:
        request.id = next(self._ids)
        self._send(request)
        deadline = deadline_after(self._contact.timeout)
        while wait_for(self._socket, deadline):
            reply = self._read_reply()
            if reply.id != request.id:
                continue  # to a state, or to a request that timed out
            if reply.error:
                raise RefusedError(reply.error)
            self._raise_state_error()
            return reply
        raise self._contact.silence(self._address)

    def _send(self, request: Message) -> None:
        if not wait_for(self._socket, deadline_after(self._contact.timeout), zmq.POLLOUT):
            raise self._contact.silence(self._address)
        self._socket.send(request.SerializeToString())

    def _read_reply(self) -> Message:
        reply = self._reply_class.FromString(self._socket.recv())
        if reply.id == _STATE_ID:
            self._state_error = reply.error
        return reply

    def _raise_state_error(self) -> None:
        error, self._state_error = self._state_error, ""
        if error:
            raise RefusedError(f"an earlier state was refused: {error}")
