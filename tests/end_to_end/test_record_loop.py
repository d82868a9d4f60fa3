"""Recordings of the whole loop, judged by the mcap package, asammdf and SciPy."""

import signal
import socket

import numpy as np
import pytest
from asammdf import MDF
from harness import eventually, hilsense, read_csv
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory
from pymavlink.dialects.v20 import common
from scipy.io import wavfile

from hilsense import State, run_test

MS = 1_000_000
SCRIPTED = """
world: {start_time: 2026-03-01T12:00:00Z}
variables: {load: {unit: Nm, points: [[0, 0], [1, 50]]}}
platforms: {car: {trajectory: {circle: {radius: 10, speed: 5}}}}
sensors:
  esp: {type: imu, rate: 100, platform: car, gyro: {noise: 0.1}}
  wheel: {type: encoder, rate: 50, platform: car}
  mic: {type: analog, rate: 8000, block: 80, names: [left, right], noise: 1, unit: Pa}
  lidar: {type: lidar, rate: 5, columns: 8}
faults:
  - {name: loose, sensor: mic, instances: [right], kind: dropout, from: 0.25, until: 0.5}
  - {sensor: mic, kind: dropout, from: 0.9}
"""


@pytest.fixture
def loop(rig):
    def record(path):
        def steer(simulator):
            for step in range(5):
                if step == 2:
                    simulator.control.inject("imu", "dropout", name="cut")
                if step == 4:
                    simulator.control.clear("cut")
                state = State("car", position=(step, 0, 0))
                simulator.control.step(0.02, state, variables={"valve[1]": f"{step} mV"})

        file = rig("""variables: {valve: {unit: V, count: 2}}
platforms: {car: {trajectory: live}}
sensors: {imu: {type: imu, rate: 100, platform: car}}""")
        assert run_test(file, duration="0.1s", lockstep=True, record=path, during=steer).passed
        return path

    return record


def journal_of(path):
    with open(path, "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        return [found[3] for found in reader.iter_decoded_messages(["hilsense/journal/"])]


def test_mcap_holds_every_state_write_and_fault(loop, tmp_path):
    parts = journal_of(loop(tmp_path / "run.mcap"))
    states = [(state.time_ns, state.position[0]) for part in parts for state in part.states]
    writes = [
        (write.time_ns, write.values[0], write.unit) for part in parts for write in part.writes
    ]
    faults = [
        (fault.name, fault.from_ns, fault.until_ns) for part in parts for fault in part.faults
    ]
    assert states == [(20 * MS * i, i) for i in range(5)]
    assert writes == [(20 * MS * i, i, "mV") for i in range(5)]
    assert faults == [("cut", 40 * MS, 0), ("cut", 40 * MS, 80 * MS)]
    log = hilsense(
        "replay", tmp_path / "run.mcap", "--speed=max", "--publish=tcp://127.0.0.1:*"
    ).stderr
    assert "16 frames sent" in log


def test_mdf_holds_them_too(loop, tmp_path):
    with MDF(loop(tmp_path / "run.mf4")) as mdf:
        assert list(mdf.get("states/car.position.x").samples) == list(range(5))
        assert mdf.get("writes/valve[1]").samples == pytest.approx(np.arange(5) / 1000)
        assert len(mdf.get("writes/valve[0]")) == 0
        assert mdf.get("valve[1]").samples == pytest.approx(np.arange(10) // 2 / 1000)
        assert mdf.get("imu.accel.z").timestamps == pytest.approx([0, 0.01, 0.02, 0.03, 0.08, 0.09])
        assert [(event.name, event.value) for event in mdf.events] == [("cut", 0.04), ("cut", 0.08)]


def test_an_autopilots_actuators_are_recorded(rig, tmp_path):
    def fly(simulator):
        port = eventually(
            lambda: simulator.log.partition("mavlink on tcp://127.0.0.1:")[2].split()[:1]
        )
        autopilot = common.MAVLink(None)
        with socket.create_connection(("127.0.0.1", int(port[0]))) as peer:
            peer.recv(1)
            peer.sendall(
                autopilot.hil_actuator_controls_encode(1, [0.25] * 16, 128, 0).pack(autopilot)
            )
            while peer.recv(9999):
                pass

    file = rig("""sensors: {imu: {type: imu, rate: 100}}
bridges: {px4: {protocol: mavlink, to: 'tcp://127.0.0.1:*', publish: 'tcp://127.0.0.1:*',
  wait_for_peer: true}}""")
    assert run_test(file, duration="1s", record=tmp_path / "run.mf4", during=fly).passed
    with MDF(tmp_path / "run.mf4") as mdf:
        assert list(mdf.get("actuators.controls[15]").samples) == [0.25]


@pytest.mark.parametrize("command", ["export", "record"])
def test_mdf_has_the_names_units_and_numbers_of_the_csv_files(rig, spawn, tmp_path, command):
    file = rig(SCRIPTED)
    hilsense("export", file, "--duration=1s", "--out", tmp_path)
    if command == "export":
        log = hilsense("export", file, "--duration=1s", "--format=mf4", "--out", tmp_path).stderr
    else:
        run = spawn("run", file, "--duration=1s", "--speed=max", "--wait-for=1", "--print-endpoint")
        log = hilsense("record", file.with_suffix(".mf4"), "--connect", run.endpoint).stderr
    assert "lidar is left out" in log
    mic = read_csv(tmp_path / "mic.csv")
    with MDF(file.with_suffix(".mf4")) as mdf:
        assert mdf.start_time.timestamp() == 1772366400
        for name, unit, rows, column in [
            ("esp.gyro.y", "rad/s", read_csv(tmp_path / "esp.csv"), "gyro_y"),
            ("wheel.counts", "", read_csv(tmp_path / "wheel.csv"), "counts"),
            ("load", "Nm", read_csv(tmp_path / "variables/load.csv"), "values"),
            ("mic[right].values", "Pa", mic[mic["instance"] == 1], "values"),
        ]:
            found = mdf.get(name)
            assert found.unit == unit
            assert np.array_equal(found.samples, rows[column].astype(found.samples.dtype))
            assert np.array_equal(found.timestamps, rows["time_ns"] / 1e9)
        assert [event.name for event in mdf.events][:2] == ["loose", "loose"]


def test_a_killed_recorder_leaves_an_mdf_file_that_opens(simulator, spawn, tmp_path):
    run = simulator("sensors: {imu: {type: imu, rate: 1000}}", "--wait-for=1")
    path = tmp_path / "cut.mf4"
    recorder = spawn("record", path, "--connect", run.endpoint)
    eventually(lambda: path.exists() and path.stat().st_size > 20_000)
    recorder.send_signal(signal.SIGKILL)
    recorder.wait()
    with MDF(path) as mdf:
        samples = mdf.get("imu.accel.z").samples
    assert len(samples) > 300
    assert set(samples) == {np.float32(9.80665)}


def test_wav_keeps_time_through_a_dropout(rig, tmp_path):
    file = rig(SCRIPTED)
    hilsense("export", file, "--duration=1s", "--out", tmp_path)
    log = hilsense("export", file, "--duration=1s", "--format=wav", "--out", tmp_path).stderr
    assert "mic: 3600 samples that faults removed are written as zero" in log
    rows = read_csv(tmp_path / "mic.csv")
    expected = np.zeros((8000, 2), np.float32)
    expected[(rows["time_ns"] // 125_000).astype(int), rows["instance"].astype(int)] = rows[
        "values"
    ]
    rate, samples = wavfile.read(tmp_path / "mic.wav")
    assert rate == 8000
    assert np.array_equal(samples, expected)
    odd = ["--set=sensors.mic.rate=100/3", "--force"]
    log = hilsense(
        "export", file, "--duration=1s", "--format=wav", "--out", tmp_path, *odd, status=2
    ).stderr
    assert "WAV needs a whole number of samples a second" in log
