"""CURVE keys, from the files that `hilsense keygen` writes."""

import os
import re
from pathlib import Path

import zmq
from zmq.utils.z85 import Z85CHARS

_KEY_LINE = re.compile(rf"\s*(secret|public)\s+([{re.escape(Z85CHARS.decode())}]{{40}})\s*")


class Keys:
    """This client's secret key and the simulator's public one.

    Give `publish=False` if only control needs them, as it is without `security.publish`.
    """

    def __init__(
        self,
        key: str | os.PathLike[str],
        server_key: str | os.PathLike[str],
        *,
        publish: bool = True,
    ) -> None:
        self._secret = _read_key(Path(key), "secret")
        self._server = _read_key(Path(server_key), "public")
        self.publish = publish

    def apply_to(self, socket: "zmq.Socket[bytes]") -> None:
        """Call it before the socket connects."""
        socket.curve_serverkey = self._server
        socket.curve_secretkey = self._secret
        socket.curve_publickey = zmq.curve_public(self._secret)


def _read_key(path: Path, wanted: str) -> bytes:
    with path.open("rb") as file:
        data = file.read(4096)
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    if not (line := _KEY_LINE.fullmatch(data.decode(encoding, "replace"))):
        raise ValueError(f"{path}:1: expected '{wanted}' and a key, as 'hilsense keygen' writes")
    if line[1] != wanted:
        raise ValueError(f"{path}:1: it holds a {line[1]} key, and a {wanted} one is needed")
    return line[2].encode()
