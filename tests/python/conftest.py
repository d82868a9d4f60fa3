"""These tests run twice: on the newest libraries, and on the distribution's own."""

import contextlib
import os
from pathlib import Path

import pytest
from harness import HILSENSE, ROOT

import hilsense


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    """The program and the package, where a user's would be found."""
    monkeypatch.delenv("HILSENSE", raising=False)
    monkeypatch.setenv("PATH", str(Path(HILSENSE).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))


@pytest.fixture
def start():
    """Starts a simulator with these sensors, which a test is free to kill."""
    with contextlib.ExitStack() as stack:

        def start(sensors, rig=None, **options):
            simulator = hilsense.Simulator({"sensors": sensors, **(rig or {})}, **options)
            stack.enter_context(contextlib.suppress(hilsense.RunFailedError))
            return stack.enter_context(simulator)

        yield start


@pytest.fixture
def frames_of(start):
    """Every frame of an unpaced run."""

    def run(sensors, duration, rig=None):
        return list(start(sensors, rig, duration=duration, speed="max", wait_for=1).subscribe())

    return run
