from pathlib import Path

import numpy as np
import pytest

import hilsense

RIG = {"sensors": {"imu": {"type": "imu", "rate": 100}}}


def test_a_file_takes_overrides_and_options(tmp_path):
    path = tmp_path / "rig.yaml"
    path.write_text("sensors: {imu: {type: imu, rate: 100}}")
    overrides = {"sensors.imu.rate": "2 kHz", "sensors.imu.gyro.bias": np.array([1e-5, 2, 3])}
    with hilsense.Simulator(path, overrides=overrides, seed=11) as simulator:
        frames = simulator.subscribe()
        assert (frames.description.seed, frames.description.topics["imu"].rate_hz) == (11, 2000)
        np.testing.assert_allclose(frames.receive().gyro[0, 0], [1e-5, 2, 3])
    assert simulator.process.returncode == 0 and frames.is_over
    assert "frames sent" in simulator.log


def test_a_path_in_a_mapping_is_relative_to_the_working_folder(tmp_path, monkeypatch, frames_of):
    monkeypatch.chdir(tmp_path)
    Path("wäll.obj").write_text("v 7 -9 -9\nv 7 9 -9\nv 7 0 9\nf 1 2 3\n")
    rig = {"world": {"scene": [{"mesh": Path("wäll.obj")}]}}
    (frame,) = frames_of({"range": {"type": "range", "rate": 1}}, "1s", rig)
    assert frame.range.item() == pytest.approx(7)


def test_it_is_stopped_when_the_test_fails():
    with pytest.raises(KeyError), hilsense.Simulator(RIG, wait_for=1) as simulator:
        raise KeyError
    assert simulator.process.returncode is not None


def test_a_run_that_is_over_says_so_to_a_late_client():
    with hilsense.Simulator(RIG, duration=1, speed="max") as simulator:
        simulator.process.wait()
        for join in (simulator.subscribe, lambda: simulator.control):
            with pytest.raises(hilsense.NoAnswerError, match="(?s)run is over.*100 frames sent"):
                join()


def test_bad_input_raises_the_simulators_own_message():
    with pytest.raises(hilsense.RefusedError, match="rtae.*rate"):
        hilsense.Simulator({"sensors": {"imu": {"type": "imu", "rtae": 100}}})
    with pytest.raises(hilsense.RefusedError, match="sped"):
        hilsense.Simulator(RIG, sped=2)


def test_a_missing_program_says_where_it_is_looked_for(monkeypatch, tmp_path):
    monkeypatch.setenv("HILSENSE", str(tmp_path / "absent"))
    with pytest.raises(FileNotFoundError, match="absent.*PATH"):
        hilsense.Simulator(RIG)
