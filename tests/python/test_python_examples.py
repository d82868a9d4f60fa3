import io
import subprocess
import sys

import numpy as np
import pytest
from harness import PATIENCE_S, ROOT, blocks_in

import hilsense

SHORT = ROOT / "examples/python"
LOOP = ROOT / "examples/closed-loop"
CAR = ROOT / "examples/car.yaml"
UNPACED = {"duration": "1s", "speed": "max", "wait_for": 1}


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, text=True, timeout=3 * PATIENCE_S, cwd=ROOT)


def track_in(text):
    track = np.genfromtxt(io.StringIO(text), delimiter=",", names=True)
    return track, track["north"] - 6 * np.sin(2 * np.pi * track["east"] / 120)


def during(track, start, end):
    return (track["time"] >= start) & (track["time"] < end)


@pytest.fixture
def pictures(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    return pytest.importorskip("matplotlib.image")


def test_the_bare_subscriber():
    with hilsense.Simulator(CAR, **UNPACED) as simulator:
        rows = np.loadtxt(io.StringIO(python(SHORT / "bare_subscriber.py", simulator.endpoint)))
    assert rows[:, 0].tolist() == list(range(1000))
    assert rows[:, 4].mean() == pytest.approx(9.8, abs=0.2)


def test_the_live_plot_draws_a_line_for_each_axis(pictures, tmp_path):
    with hilsense.Simulator(CAR, **UNPACED) as simulator:
        options = ["--connect", simulator.endpoint, "--save", tmp_path / "plot.png"]
        assert "received=1000, lost=0" in python(
            SHORT / "live_plot.py", "car/imu", "accel", *options
        )
    pixels = np.round(pictures.imread(tmp_path / "plot.png")[..., :3] * 255)
    for colour in ("1f77b4", "ff7f0e", "2ca02c"):
        assert (pixels == list(bytes.fromhex(colour))).all(axis=-1).sum() > 100


def test_the_pytest_case():
    assert "1 passed" in python("-m", "pytest", "-q", "-p", "no:cacheprovider", SHORT)


def test_the_code_on_the_python_page():
    first, *others = blocks_in("docs/python.md", "python")
    with hilsense.Simulator(CAR, **UNPACED) as simulator:
        lines = python("-c", first.replace(hilsense.DEFAULT_ENDPOINT, simulator.endpoint))
    assert len(lines.splitlines()) == 1000
    assert others
    for code in others:
        python("-c", code)


def test_the_closed_loop_holds_its_course_and_reacts_to_faults_repeatably():
    text = python(LOOP / "run.py")
    track, error = track_in(text)
    assert len(track) == 2000 and error[0] == -3
    for healthy in (during(track, 5, 10), during(track, 20, 24), during(track, 36, 40)):
        assert np.abs(error[healthy]).max() < 0.5
        np.testing.assert_allclose(track["speed"][healthy], 10, atol=0.2)
    np.testing.assert_allclose(track["speed"][during(track, 15, 16)], 4, atol=0.2)
    assert np.abs(error[during(track, 10, 20)]).max() < 1
    # Told that it is 3 m north of where it is, it drives 3 m south of the road.
    np.testing.assert_allclose(error[during(track, 28, 32)], -3, atol=0.5)
    assert text.startswith(python(LOOP / "run.py", "--seconds=12"))


def test_the_closed_loop_runs_in_real_time():
    """A loaded machine may steer badly, so this asks only that commands come back."""
    track, _ = track_in(python(LOOP / "run.py", "--real-time", "--seconds=3"))
    assert len(track) == 150
    assert track["speed"][-1] > 0 and track["north"][-1] > -3


def test_the_closed_loop_is_plotted(pictures, tmp_path):
    (tmp_path / "track.csv").write_text("time,east,north,speed\n0,0,0,0\n40,400,1,10\n")
    python(LOOP / "plot.py", tmp_path / "track.csv", tmp_path / "plot.png")
    assert pictures.imread(tmp_path / "plot.png").std() > 0
