"""Runs that go faster than the machine can, or as fast as it can."""

import json
import time

import pytest
from harness import ANY_PORT, PATIENCE_S

import hilsense

pytestmark = pytest.mark.alone

GROUND = {"scene": [{"ground": 100, "position": [0, 0, -1]}]}
CAMERA = {"type": "camera", "rate": 30, "width": 320, "height": 240}


@pytest.fixture
def start(spawn, socket_folder):
    """The sensors that `apart` names get an endpoint each."""
    opened = []

    def start(sensors, *options, apart=(), **rig):
        for name in apart:
            sensors[name] = sensors[name] | {"publish": f"ipc://{socket_folder}/{name}"}
        rig |= {"sensors": sensors, "world": GROUND, "publish": ANY_PORT, "control": ANY_PORT}
        path = socket_folder / "rig.yaml"
        path.write_text(json.dumps(rig))
        run = spawn("run", path, "--print-endpoint", "--wait-for=1", "--backend=cpu", *options)
        opened.append(hilsense.Control(run.endpoint, timeout=PATIENCE_S))
        opened.append(hilsense.Subscriber(run.endpoint, timeout=PATIENCE_S))
        return opened[-2:]

    yield start
    for client in opened:
        client.close()


def read_until(frames, name, time_s):
    """Gives the latest time of each topic."""
    latest = {}
    while latest.get(name, 0) < time_s:
        frame = frames.receive(PATIENCE_S)
        latest[frame.name] = frame.header.time_ns / 1e9
    return latest


@pytest.mark.parametrize("speed", ["max", "1e5"])
def test_endpoints_stay_together_and_requests_act_soon(start, speed):
    sensors = {"imu": {"type": "imu", "rate": 200}, "camera": CAMERA}
    control, frames = start(sensors, f"--speed={speed}", "--threads=1", apart=["camera"])
    latest = read_until(frames, "camera", 2)
    paused = control.pause()
    # Left to itself, the IMU would be thousands of seconds ahead by now.
    assert latest["imu"] <= paused.time_ns / 1e9 < 60
    for sensor in sensors:
        (fault,) = control.inject(sensor, "dropout").faults
        assert 0 <= fault.from_ns - paused.time_ns < 20e9


@pytest.mark.parametrize("apart", [[], ["camera"]])
def test_a_speed_that_is_too_high_can_be_undone(start, apart):
    sensors = {"imu": {"type": "imu", "rate": 10}, "camera": CAMERA | {"late_after": "1 s"}}
    control, frames = start(sensors, "--threads=1", apart=apart)
    control.set_speed(1e5)
    read_until(frames, "camera", 1)
    reply = control.set_speed(0.1)
    assert reply.time_ns < 60e9  # the clock alone would say hours
    while (header := frames.receive(PATIENCE_S).header).pace_changes < 2:
        pass
    assert header.sent_ns - header.due_ns < 30e9
    assert control.pause().time_ns >= reply.time_ns


def test_time_never_steps_back(start):
    sensors = {
        "imu": {"type": "imu", "rate": 1000, "platform": "p"},
        "gnss": {"type": "gnss", "rate": 5},
    }
    control, frames = start(sensors, platforms={"p": {"trajectory": "live"}})
    frames.receive(PATIENCE_S)
    times = []
    for speed in [1, 0.5, 20, 1] * 5:
        for request in (control.pause, control.resume, lambda s=speed: control.set_speed(s)):
            times.append(request().time_ns)
            control.send_state(hilsense.State("p", position=(0, 0, 0)))
        time.sleep(0.02)
    assert times == sorted(times)
    assert control.status().live[0].refused == 0


def test_a_pause_holds_frames_that_are_due_after_the_duration(start):
    gnss = {"type": "gnss", "rate": 10, "link": {"latency": "500 s"}}
    control, frames = start({"gnss": gnss}, "--duration=0.2s")
    while control.status().time_ns < 0.3e9:
        time.sleep(0.05)
    paused = control.pause()
    assert (paused.phase, paused.frames_sent) == (paused.PAUSED, 0)
    assert frames.receive(0.3) is None
    control.set_speed(1e4)
    control.resume()
    assert len(list(frames)) == 2


def test_an_overloaded_camera_still_delivers_and_every_frame_is_counted(start):
    drop = {"overrun": "drop", "late_after": "2 s"}
    camera = CAMERA | drop | {"rate": 5000}
    sensors = {"imu": {"type": "imu", "rate": 100} | drop, "camera": camera}
    _, frames = start(sensors, "--duration=4s", "--threads=1")
    assert {frame.name for frame in frames if frame.header.time_ns > 3e9} == {"imu", "camera"}
    imu, camera = frames.end.topics
    assert (imu.sent, camera.sent + camera.dropped_overrun) == (400, 20_000)
    assert camera.dropped_overrun > 0


def test_a_fault_on_a_live_sensor_does_not_wait_for_another_sensors_look_ahead(start):
    sensors = {
        "imu": {"type": "imu", "rate": 1000, "platform": "p"},
        "b": {"type": "imu", "rate": 100},
    }
    control, frames = start(sensors, look_ahead="1 s", platforms={"p": {"trajectory": "live"}})
    frames.receive(PATIENCE_S)
    paused = control.pause()
    assert control.inject("imu", "dropout").faults[0].from_ns == paused.time_ns
    assert control.inject("b", "dropout").faults[0].from_ns > paused.time_ns


def test_ten_thousand_injected_faults_each_act_on_their_own_sample(start):
    control, frames = start({"imu": {"type": "imu", "rate": 1000}}, "--lockstep", "--duration=20s")
    for k in range(10_000):
        control.inject("imu", "dropout", from_=f"{2 * k} ms", duration="1 ms")
    with pytest.raises(hilsense.RefusedError, match="already has 10000 faults"):
        control.inject("imu", "stuck")
    control.step(20)
    assert [frame.header.sample_index for frame in frames] == list(range(1, 20_000, 2))
