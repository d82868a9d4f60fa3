"""A bridge between a simulator and the test, which plays its peer."""

import os
import select
import socket

from harness import ANY_PORT, PATIENCE_S

ORIGIN = """
world:
  origin: {latitude: -33.9, longitude: -70.7, altitude: 488, geoid_separation: 27.3}
  start_time: 2026-12-31T23:59:59Z
"""


def start_bridge(spawn, run, protocol, *options, to=ANY_PORT):
    if protocol in ("mavlink", "ardupilot"):
        options = (*options, "--publish", ANY_PORT)
    return spawn("bridge", protocol, "--connect", run.endpoint, "--to", to, *options)


def connect(address):
    """Gives a descriptor's file, for a bridge's TCP port or terminal."""
    if not address.startswith("tcp://"):
        return open(os.open(address, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0)
    peer = socket.create_connection(("127.0.0.1", int(address.rsplit(":", 1)[1])))
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return open(peer.detach(), "r+b", buffering=0)


def read_some(peer):
    """Empty once the bridge has closed."""
    assert select.select([peer], [], [], PATIENCE_S)[0], "the bridge is silent"
    try:
        return os.read(peer.fileno(), 65536)
    except OSError:
        return b""


def read_all(peer):
    with peer:
        return b"".join(iter(lambda: read_some(peer), b""))


class Stream:
    """For decoders that ask for a number of bytes."""

    def __init__(self, peer):
        self.peer = peer
        self.unread = b""

    def read(self, size):
        while len(self.unread) < size and (more := read_some(self.peer)):
            self.unread += more
        taken, self.unread = self.unread[:size], self.unread[size:]
        return taken

    def readline(self):
        line = b""
        while not line.endswith(b"\n") and (more := self.read(1)):
            line += more
        return line


def udp_peer():
    """Gives a socket on a free port, and its address."""
    peer = socket.socket(type=socket.SOCK_DGRAM)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    peer.bind(("127.0.0.1", 0))
    peer.settimeout(PATIENCE_S)
    return peer, f"udp://127.0.0.1:{peer.getsockname()[1]}"


def wait_for_news(process, text):
    while text not in (line := process.stderr.readline()):
        assert line, f"it ended without saying {text!r}"
