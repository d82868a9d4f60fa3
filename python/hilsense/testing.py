"""Runs `hilsense test` from Python."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .simulator import Simulator


@dataclass(frozen=True)
class Finding:
    name: str
    value: str
    passed: bool
    finding: str


@dataclass(frozen=True)
class Verdict:
    passed: bool
    expectations: list[Finding]
    failures: list[str]
    """Of all but the expectations: a process that died, a lost frame."""
    log: str
    """What the simulator, its bridges and the command wrote."""

    def __str__(self) -> str:
        failed = [f"{one.name}: {one.finding}" for one in self.expectations if not one.passed]
        return "\n".join([*failed, *self.failures]) or "passed"


class _TestRun(Simulator):
    def __init__(self, rig: Any, command: list[str], **options: Any) -> None:
        self._command = command
        super().__init__(rig, **options)

    def _words(self, path: Path, options: list[str]) -> list[str]:
        return ["test", str(path), *options, "--", *self._command]

    def close(self) -> None:
        """A test that fails is no error."""
        self._resources.close()


def run_test(
    rig: str | os.PathLike[str] | Mapping[str, Any],
    *,
    command: Sequence[str | os.PathLike[str]] = (),
    during: Callable[[Simulator], object] | None = None,
    **options: Any,
) -> Verdict:
    """Runs the rig with `command` until its `duration`, and judges what it expects.

    The other keywords are those of `Simulator`, with the options of `test`. `during` is called with
    the running simulator, to step it or to inject faults.
    """
    if isinstance(command, str):
        raise TypeError("the command is a list of words, as in ['./controller', '--verbose']")
    with tempfile.TemporaryDirectory(prefix="hilsense-") as folder:
        report = Path(options.pop("json", Path(folder, "verdict.json")))
        with _TestRun(rig, [os.fspath(word) for word in command], json=report, **options) as run:
            if during is not None:
                during(run)
            run.process.communicate()
        if run.process.returncode not in (0, 1) or not report.exists():
            raise run._failure()
        verdict = json.loads(report.read_text(encoding="utf-8"))
    findings = [Finding(**one) for one in verdict["expectations"]]
    return Verdict(verdict["passed"], findings, verdict["failures"], run.log)
