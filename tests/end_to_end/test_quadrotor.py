"""examples/quadrotor.yaml and examples/autopilot."""

import contextlib
import shlex
import subprocess
import sys

import pytest
from harness import ANY_PORT, ROOT, message_class
from mcap.reader import make_reader

from hilsense import run_test

EXAMPLES = ROOT / "examples/autopilot"
AUTOPILOT = [sys.executable, EXAMPLES / "autopilot.py"]


@pytest.fixture
def fly(rig):
    def test(example, duration, command=AUTOPILOT, more="", bridge="", **options):
        bridges = f"bridges: {{autopilot: {{to: '{ANY_PORT}', {bridge}}}}}"
        file = rig(f"extends: '{example}'\n{bridges}\n{more}")
        return run_test(file, duration=duration, lockstep=True, command=command, **options)

    return test


@contextlib.contextmanager
def load():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            yield
        finally:
            hog.kill()


def track_in(recording):
    with recording.open("rb") as file:
        messages = make_reader(file).iter_messages(topics=["truth/quad/"])
        states = [message_class("Truth").FromString(message.data) for _, _, message in messages]
    return [(*state.position, *state.orientation) for state in states]


def test_the_mission_passes_and_load_does_not_change_it(fly, tmp_path, backend):
    example = ROOT / "examples/quadrotor.yaml"
    calm = fly(example, "90s", record=tmp_path / "calm.mcap", backend=backend)
    assert calm.passed and len(calm.expectations) == 8, calm
    assert "warning" not in calm.log and "10000 HIL_SENSOR messages had no IMU" in calm.log
    with load():
        assert fly(example, "90s", record=tmp_path / "loaded.mcap", backend=backend).passed
    track = track_in(tmp_path / "calm.mcap")
    assert len(track) == 9000 and track == track_in(tmp_path / "loaded.mcap")


def test_the_mission_fails_with_a_cut_motor(fly):
    cut = "faults: [{variable: 'airframe/motors[0]', kind: stuck, value: 0, from: 16 s}]"
    verdict = fly(ROOT / "examples/quadrotor.yaml", "20s", more=cut)
    findings = {one.name: one for one in verdict.expectations}
    assert not verdict.passed and not verdict.failures
    assert " at 16." in findings["stays upright"].finding
    assert not findings["comes down gently"].passed


@pytest.mark.parametrize(("vehicle", "duration"), [("mujoco", "15s"), ("jsbsim", "1.9s")])
def test_another_vehicle_takes_the_plants_place(fly, socket_folder, monkeypatch, vehicle, duration):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    outputs = f"ipc://{socket_folder}/outputs"
    model = [sys.executable, EXAMPLES / f"{vehicle}_vehicle.py", outputs]
    script = " & ".join(shlex.join(map(str, words)) for words in (model, AUTOPILOT))
    example = EXAMPLES / f"{vehicle}.yaml"
    verdict = fly(example, duration, ["sh", "-c", script], bridge=f"publish: '{outputs}'")
    assert verdict.passed and "warning" not in verdict.log, verdict.log
