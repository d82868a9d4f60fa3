"""Starts a simulator for the length of a test."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from .connection import LAST_WORDS_S
from .control import Control
from .errors import Error, NoAnswerError, RefusedError, RunFailedError, RunLostError
from .keys import Keys
from .lifeline import Lifeline
from .settings import to_json
from .subscriber import Subscriber

_ANY_PORT = "tcp://127.0.0.1:*"
_BAD_INPUT = 2
_STOPPING_S = 10


class Simulator(contextlib.AbstractContextManager["Simulator"]):
    """Runs `hilsense run` on a rate file, or on a mapping with the same keys, until closed.

    It publishes and takes requests on free loopback ports. `overrides` are for `--set`, `transport`
    is for its clients, and any other keyword is an option of `run`: `wait_for=1`, `duration="10s"`,
    `lockstep=True`. It never outlives this process.
    """

    def __init__(
        self,
        rig: str | os.PathLike[str] | Mapping[str, Any],
        *,
        overrides: Mapping[str, Any] | None = None,
        keys: Keys | None = None,
        program: str | os.PathLike[str] | None = None,
        timeout: float = 60.0,
        transport: str = "auto",
        **options: Any,
    ) -> None:
        self._keys = keys
        self._timeout = timeout
        self._transport = transport
        self._final_log: str | None = None
        self._ended_at: float | None = None
        options = {"publish": _ANY_PORT, "control": _ANY_PORT, "print_endpoint": True} | options
        arguments = [*_flags(options)]
        arguments += [f"--set={key}={to_json(value)}" for key, value in (overrides or {}).items()]
        # Once it has started, nothing is left on disk for a killed owner to leave behind.
        with (
            tempfile.TemporaryDirectory(prefix="hilsense-") as folder,
            contextlib.ExitStack() as stack,
        ):
            path = Path(folder, "rig.yaml") if isinstance(rig, Mapping) else Path(rig).absolute()
            if isinstance(rig, Mapping):
                path.write_text(to_json(rig), encoding="utf-8")
            # A pipe that nobody reads would fill.
            self._log_file = stack.enter_context(tempfile.TemporaryFile())
            lifeline = stack.enter_context(contextlib.closing(Lifeline()))
            self.process = subprocess.Popen(
                [find_program(program), *self._words(path, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=self._log_file,
                pass_fds=[lifeline.child_end],
            )
            stack.enter_context(self.process)
            stack.callback(self._stop)
            lifeline.attach(self.process.pid)
            self.endpoint: str = self._read_endpoint()
            self._resources = stack.pop_all()

    def __exit__(self, kind: object, raised: BaseException | None, traceback: object) -> None:
        if raised is None:
            self.close()
            return
        self._resources.close()
        if self.process.returncode != 0 and not isinstance(raised, RunFailedError):
            raised.add_note(self._obituary())  # which is likely the reason for it

    @cached_property
    def control(self) -> Control:
        self._check_running()
        return self._resources.enter_context(
            Control(
                self.endpoint,
                keys=self._keys,
                timeout=self._timeout,
                transport=self._transport,
                _fate=self._fate,
            )
        )

    @property
    def log(self) -> str:
        """What the simulator has written to standard error."""
        if self._final_log is not None:
            return self._final_log
        file = self._log_file.fileno()  # the simulator shares its offset, which must stay put
        return os.pread(file, os.fstat(file).st_size, 0).decode(errors="replace")

    def subscribe(
        self, *topics: str, transport: str | None = None, device: bool = False
    ) -> Subscriber:
        """Takes these topics, or all, and is closed with the simulator."""
        self._check_running()
        subscriber = Subscriber(
            self.endpoint,
            topics,
            keys=self._keys,
            timeout=self._timeout,
            transport=transport or self._transport,
            device=device,
            _fate=self._fate,
        )
        return self._resources.enter_context(subscriber)

    def close(self) -> None:
        """Stops the run if it is still going, and raises if it failed."""
        self._resources.close()
        if self.process.returncode != 0:
            raise self._failure()

    def _words(self, path: Path, options: list[str]) -> list[str]:
        return ["run", str(path), *options]

    def _check_running(self) -> None:
        if self.process.poll() is not None:
            raise self._silence()

    def _fate(self) -> NoAnswerError | None:
        if self.process.poll() is None:
            return None
        self._ended_at = self._ended_at or time.monotonic()
        return self._silence() if time.monotonic() > self._ended_at + LAST_WORDS_S else None

    def _silence(self) -> NoAnswerError:
        if self.process.returncode != 0:
            return RunLostError(self._obituary())
        return NoAnswerError(f"the run is over; wait_for=1 holds it for a client\n{self.log}")

    def _read_endpoint(self) -> str:
        assert self.process.stdout is not None
        if not select.select([self.process.stdout], [], [], self._timeout)[0]:
            raise NoAnswerError(f"the simulator did not start in {self._timeout:g} s\n{self.log}")
        if line := self.process.stdout.readline():
            return line.decode().strip()
        self.process.wait()
        raise self._failure()

    def _stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(_STOPPING_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._final_log = self.log

    def _failure(self) -> Error:
        if self.process.returncode == _BAD_INPUT:
            return RefusedError(self.log.strip())
        return RunFailedError(self._obituary())

    def _obituary(self) -> str:
        status = self.process.returncode
        cause = f" ({signal.strsignal(-status)})" if status < 0 else ""
        return f"the simulator ended with status {status}{cause}\n{self.log}".strip()


def find_program(program: str | os.PathLike[str] | None) -> str:
    name = os.fspath(program or os.environ.get("HILSENSE") or "hilsense")
    if path := shutil.which(name):
        return path
    raise FileNotFoundError(f"there is no program {name!r}; put hilsense on PATH or set HILSENSE")


def _flags(options: Mapping[str, Any]) -> Iterable[str]:
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            yield flag
        elif value is not None and value is not False:
            yield f"{flag}={value}"
