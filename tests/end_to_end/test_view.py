"""`hilsense-view`, judged by screenshots of a headless Rerun. scripts/prove-view runs them."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from harness import HILSENSE, PATIENCE_S, ROOT, eventually
from PIL import Image
from recordings import record

# Each thing has a colour of its own. The camera looks at a wall that the world's eye has behind it.
RIG = """
world:
  sun: {ambient: 1}
  scene:
    - {box: [1, 6, 1], position: [3, 0, 0.5], colour: [1, 0, 0]}
    - {box: [1, 90, 90], position: [-20, 0, 0], colour: [0, 1, 1]}
    - {box: [0.6, 0.6, 0.2], colour: [0, 0, 1], platform: bot}
platforms: {bot: {trajectory: {circle: {radius: 1.5, speed: 3}}, truth_rate: 50}}
sensors:
  lidar: {preset: vlp16, rate: 10, platform: bot, mount: {position: [0, 0, 0.5]}, max_range: 9}
  eye: {type: camera, rate: 5, width: 32, height: 24,
        mount: {position: [-15, 0, 0], rpy: [0, 0, 180 deg]}}
  imu: {type: imu, rate: 200, platform: bot}
faults: [{name: shove, sensor: imu, kind: offset, field: gyro, value: 1, from: 0.2 s, until: 0.6 s}]
"""
HUES = {
    "wall": (1, 0, 0),
    "body": (0, 0, 1),
    "path": (1, 0, 1),
    "cloud": (1, 1, 0),
    "image": (0, 1, 1),
}

needs_rerun = pytest.mark.skipif(
    not os.environ.get("HILSENSE_TEST_VIEW"), reason="scripts/prove-view runs it"
)


def view(*words, status=0):
    environment = os.environ | {"HILSENSE": HILSENSE, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-m", "hilsense.view", *map(str, words)]
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert result.returncode == status, result.stderr
    return result.stderr


@pytest.fixture
def viewer(monkeypatch):
    import rerun

    monkeypatch.setenv("RERUN_ANALYTICS_ENABLED", "false")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with rerun.Viewer.spawn(headless=True, port=port, hide_welcome_screen=True) as made:
        yield made


def things_seen(viewer, folder):
    viewer.save_screenshot(str(folder / "shot.png"))
    pixels = np.asarray(Image.open(folder / "shot.png").convert("RGB"))[100:]  # below its menu
    high, low = pixels > 110, pixels < 40
    return {name for name, hue in HUES.items() if np.where(hue, high, low).all(axis=2).sum() > 100}


@needs_rerun
def test_a_rate_file_is_shown_before_it_runs(viewer, rig, tmp_path):
    view(rig(RIG), "--to", viewer.url)
    eventually(lambda: things_seen(viewer, tmp_path) == {"wall", "body", "path"})


@needs_rerun
@pytest.mark.parametrize("is_recorded", [False, True], ids=["live", "recorded"])
def test_a_run_is_shown_with_its_frames_and_faults(viewer, simulator, tmp_path, is_recorded):
    run = simulator(RIG, "--duration=1s", "--wait-for=1")
    if is_recorded:
        record(run, tmp_path / "run.mcap")
    log = view(tmp_path / "run.mcap" if is_recorded else run.endpoint, "--to", viewer.url)
    assert "warning" not in log
    eventually(lambda: things_seen(viewer, tmp_path) == set(HUES))
    state = viewer.get_state()
    assert {"imu.accel", "imu.gyro", "Faults"} <= {one.name for one in state.views}
    assert not [report for one in state.views for report in one.reports]
    schema = str(viewer.get_recording_schema())
    assert "/plots/imu/gyro" in schema and "/faults" in schema


@needs_rerun
def test_a_bad_rate_file_is_refused_as_by_check(rig, tmp_path):
    file = rig(RIG.replace("vlp16", "vlp61"))
    assert f"{file}:10:" in view(file, "--to", tmp_path / "out.rrd", status=2)


def test_faults_are_told_whether_planned_or_injected():
    from hilsense import Simulator
    from hilsense.view.faults import FaultLog

    drop = {"sensor": "imu", "kind": "dropout", "from": "0.1 s", "until": "0.2 s", "name": "gap"}
    sensors = {name: {"type": "imu", "rate": 100} for name in ("imu", "spare")}
    notes = []
    with Simulator({"sensors": sensors, "faults": [drop]}, lockstep=True, wait_for=1) as simulator:
        frames = simulator.subscribe()
        simulator.control.inject(**drop | {"sensor": "spare", "name": "late"})
        simulator.control.inject(sensor="imu", kind="stuck", name="ice", **{"from": "0.3 s"})
        log = FaultLog(frames.description.faults, lambda *note: notes.append(note[:2]))
        for frame in frames.catch_up(simulator.control.step(0.5)):
            log.add(frame)
    assert notes == [
        (10**8, "imu: gap begins"),
        (2 * 10**8, "imu: gap ends"),
        (2 * 10**8, "spare: 10 frame(s) were removed"),
        (3 * 10**8, "imu: ice begins"),
    ]
