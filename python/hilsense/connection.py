"""Sockets and their addresses."""

import math
import re
import time
from dataclasses import dataclass

import zmq

from .errors import NoAnswerError
from .keys import Keys

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5555"
DEFAULT_TIMEOUT_S = 5.0

_RETRY_MS = 20


@dataclass(frozen=True)
class Contact:
    """How to reach a simulator."""

    endpoint: str
    timeout: float
    keys: Keys | None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"tcp://.+:\d+|ipc://.+", self.endpoint):
            raise ValueError(
                f"{self.endpoint!r} is not an endpoint; expected tcp://HOST:PORT or ipc://PATH"
            )
        if not self.timeout > 0:
            raise ValueError(f"the timeout must be above 0 seconds, not {self.timeout}")

    def open(self, kind: int) -> "zmq.Socket[bytes]":
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
        socket.linger = 0
        socket.reconnect_ivl = _RETRY_MS
        if self.keys and (self.keys.publish or kind != zmq.SUB):
            self.keys.apply_to(socket)
        return socket

    def connect(self, socket: "zmq.Socket[bytes]", endpoint: str) -> None:
        socket.ipv6 = endpoint.startswith("tcp://[")
        try:
            socket.connect(endpoint)
        except zmq.ZMQError as error:
            socket.close()
            raise ValueError(f"cannot connect to {endpoint}: {error}") from None

    def silence(self, endpoint: str) -> NoAnswerError:
        hint = ", or it does not take these keys there" if self.keys else ""
        return NoAnswerError(f"no simulator answered on {endpoint} within {self.timeout:g} s{hint}")

    def reachable(self, described: str) -> str:
        """An endpoint that listens on every address is on the host that was reached already."""
        address, _, port = described.rpartition(":")
        if address not in ("tcp://0.0.0.0", "tcp://[::]"):
            return described
        is_tcp = self.endpoint.startswith("tcp://")
        return f"{self.endpoint.rpartition(':')[0] if is_tcp else 'tcp://127.0.0.1'}:{port}"


def deadline_after(timeout: float | None) -> float:
    return math.inf if timeout is None else time.monotonic() + timeout


def wait_for(socket: "zmq.Socket[bytes]", deadline: float, event: int = zmq.POLLIN) -> bool:
    """Whether the socket became ready. It is asked once even if the deadline has passed."""
    longest_s = 3600
    while not socket.poll(
        math.ceil(1e3 * min(max(deadline - time.monotonic(), 0), longest_s)), event
    ):
        if time.monotonic() >= deadline:
            return False
    return True
