"""PX4's lockstep handshake, with pymavlink as the autopilot."""

import contextlib
import re
import select
import signal
import time
from types import SimpleNamespace

import pytest
import zmq
from harness import ANY_PORT, DESCRIBE, hilsense, message_class
from peers import connect, start_bridge, wait_for_news
from pytest import approx
from test_bridge_mavlink import (
    BAROMETRIC,
    DROPOUT,
    INERTIAL,
    RIG,
    Autopilot,
    having,
    listen_to_actuators,
)

IMU_ONLY = "sensors: {imu: {type: imu, rate: 250}}"
LOCKSTEP = ("--lockstep", "--control", ANY_PORT)
PATIENT = ("--speed=max", "--step-timeout=60s")
# Far longer than a test waits.
ENDLESS = ("--speed=max", "--step-timeout=3600s", "--timeout=3600s")


def is_waiting(autopilot):
    while autopilot.unread or select.select([autopilot.peer], [], [], 0.1)[0]:
        if next(autopilot.messages).get_type() == "HIL_SENSOR":
            return False
    return True


def answer_until(autopilot, end_us):
    ticks = []
    while not ticks or ticks[-1].time_usec < end_us:
        ticks.append(autopilot.next_of("HIL_SENSOR"))
        autopilot.control(0, time_us=ticks[-1].time_usec)
    return ticks


@pytest.fixture
def locked(simulator, spawn, subscribe):
    """A run whose autopilot has made the handshake before time zero."""

    def start(*options, rig=IMU_ONLY):
        run = simulator(rig, *LOCKSTEP, "--wait-for=2")
        bridge = start_bridge(spawn, run, "mavlink", *options)
        autopilot = Autopilot(connect(bridge.endpoint))
        autopilot.control(0)
        wait_for_news(bridge, "connected")
        # The thread that answers this listener has read the controls by then.
        actuators = listen_to_actuators(bridge, subscribe)
        watcher = subscribe(run.endpoint, DESCRIBE, "imu/")
        return SimpleNamespace(
            run=run, bridge=bridge, autopilot=autopilot, actuators=actuators, watcher=watcher
        )

    return start


@pytest.mark.parametrize("flags", [None, 0])
def test_time_runs_freely_without_the_handshake(simulator, spawn, flags):
    run = simulator(IMU_ONLY, *LOCKSTEP, "--duration=0.2s")
    bridge = start_bridge(spawn, run, "mavlink", *PATIENT)
    began = time.monotonic()
    autopilot = Autopilot(connect(bridge.endpoint))
    if flags is not None:
        autopilot.control(0, flags=flags)
    assert len(autopilot.until_end()["HIL_SENSOR"]) == 50
    assert time.monotonic() - began > 0.18
    assert "went on" not in bridge.finish()[1]


def test_each_step_waits_for_its_own_answer(locked):
    autopilot = (loop := locked(*PATIENT)).autopilot
    for k in range(3):
        assert autopilot.next_of("HIL_SENSOR").time_usec == 4000 * k
        assert is_waiting(autopilot)
        autopilot.control(0, time_us=4000 * k)
    assert autopilot.next_of("HIL_SENSOR").time_usec == 12_000
    autopilot.control(0, time_us=8000)
    assert is_waiting(autopilot)
    loop.bridge.terminate()
    loop.bridge.finish()


def test_a_second_is_250_ticks_through_a_dropout(simulator, spawn, socket_folder):
    other = f"  far: {{type: imu, rate: 1 kHz, publish: 'ipc://{socket_folder}/far'}}\n"
    run = simulator(RIG + other + DROPOUT, *LOCKSTEP, "--duration=1s", "--wait-for=1")
    bridge = start_bridge(spawn, run, "mavlink", "--imu=imu", *PATIENT)
    autopilot = Autopilot(connect(bridge.endpoint))
    ticks = answer_until(autopilot, 996_000)
    assert [tick.time_usec for tick in ticks] == list(range(0, 1_000_000, 4000))
    sampled = [tick.time_usec for tick in having(ticks, INERTIAL)]
    assert sampled == [*range(0, 200_000, 4000), *range(600_000, 1_000_000, 4000)]
    # Every reading goes with the tick of its own time.
    assert [tick.time_usec for tick in having(ticks, BAROMETRIC)] == [*range(0, 10**6, 40_000)]
    assert "HIL_SENSOR" not in autopilot.until_end()
    news = bridge.finish()[1]
    assert "100 HIL_SENSOR messages had no IMU sample" in news and "went on" not in news


def test_every_step_without_an_answer_is_counted(simulator, spawn):
    run = simulator(IMU_ONLY, *LOCKSTEP, "--duration=0.4s")
    bridge = start_bridge(spawn, run, "mavlink", "--step-timeout=20ms")
    autopilot = Autopilot(connect(bridge.endpoint))
    autopilot.next_of("HIL_SENSOR")
    autopilot.control(0)
    assert len(autopilot.until_end()["HIL_SENSOR"]) == 99
    news = bridge.finish()[1]
    early = re.search(r"(\d+) steps came before", news)
    held = re.search(r"(\d+) steps went on without the autopilot's answer", news)
    # That one answer may count for a step, or come between two.
    assert int(held[1]) + int(early[1] if early else 0) in (99, 100) and int(held[1]) > 10


@pytest.mark.parametrize("answers", [True, False])
def test_a_stopped_run_ends_the_bridge_without_any_timeout(locked, answers):
    loop = locked(*ENDLESS)
    loop.autopilot.next_of("HIL_SENSOR")
    loop.run.terminate()
    loop.run.finish()
    if answers:
        with contextlib.suppress(OSError):  # it may have ended already
            loop.autopilot.control(0)
    assert "messages sent" in loop.bridge.finish()[1]


def test_ctrl_c_ends_a_bridge_whose_step_gets_no_reply(locked):
    loop = locked(*ENDLESS)
    loop.autopilot.next_of("HIL_SENSOR")
    loop.run.send_signal(signal.SIGSTOP)
    loop.autopilot.control(0)
    while loop.actuators.next_of("actuators/", "Actuators").next_time_ns == 0:
        pass
    loop.bridge.send_signal(signal.SIGINT)
    assert "messages sent" in loop.bridge.finish()[1]


def test_a_step_may_send_more_than_the_queues_hold(locked, socket_folder):
    wide = f"{{type: analog, rate: 10 kHz, count: 20000, publish: 'ipc://{socket_folder}/wide'}}"
    rig = f"queue: 400 kB\nsensors: {{imu: {{type: imu, rate: 250}}, wide: {wide}}}"
    loop = locked(*ENDLESS, rig=rig)
    ticks = answer_until(loop.autopilot, 8000)
    assert [tick.time_usec for tick in ticks] == [0, 4000, 8000]


@pytest.mark.parametrize("who", ["autopilot", "bridge"])
def test_time_stands_still_during_a_restart(locked, spawn, who):
    loop = locked(*PATIENT)
    bridge = loop.bridge
    answer_until(loop.autopilot, 36_000)
    assert loop.autopilot.next_of("HIL_SENSOR").time_usec == 40_000
    loop.autopilot.peer.close()
    wait_for_news(bridge, "the peer has left")
    if who == "bridge":
        bridge.terminate()
        bridge.finish()
        bridge = start_bridge(spawn, loop.run, "mavlink", *PATIENT)
    autopilot = Autopilot(connect(bridge.endpoint))
    ticks = [autopilot.next_of("HIL_SENSOR") for _ in range(3)]
    assert [tick.time_usec for tick in ticks] == [44_000, 48_000, 52_000]


def test_controls_reach_the_next_sample_through_a_vehicle_model(locked):
    """The model turns at the rate of the first control, and the gyro must say so one step later."""
    rig = "platforms: {a: {trajectory: live}}\nsensors: {imu: {type: imu, rate: 250, platform: a}}"
    loop = locked(*PATIENT, rig=rig)
    with loop.watcher.socket.context.socket(zmq.DEALER) as model:
        model.connect(loop.watcher.next_of(DESCRIBE, "Describe").control_endpoint)
        for k in range(50):
            outputs = loop.actuators.next_of("actuators/", "Actuators")
            assert (outputs.next_time_ns, outputs.is_held) == (4_000_000 * k, False)
            state = {"platform": "a", "time_ns": outputs.next_time_ns, "position": [0, 0, 0]}
            state |= {"orientation": [0, 0, 0, 1], "velocity": [0, 0, 0]}
            state |= {"angular_velocity": [0, 0, outputs.controls[0]]}
            model.send(message_class("Request")(state=state).SerializeToString())
            tick = loop.autopilot.next_of("HIL_SENSOR")
            assert (tick.time_usec, -tick.zgyro) == (4000 * k, approx(k / 100, abs=1e-6))
            loop.autopilot.control((k + 1) / 100, time_us=tick.time_usec)


def test_a_recorder_that_joins_the_actuators_late_reports_no_loss(simulator, spawn, tmp_path):
    bridge = start_bridge(spawn, simulator(IMU_ONLY, *LOCKSTEP), "mavlink")
    autopilot = Autopilot(connect(bridge.endpoint))
    autopilot.next_of("HIL_SENSOR")
    endpoint = bridge.stdout.readline().strip()
    recorder = spawn("record", tmp_path / "outputs.mcap", "--connect", endpoint)
    wait_for_news(recorder, "recording")
    while autopilot.next_of("HIL_SENSOR").time_usec < 800_000:
        pass
    recorder.terminate()
    assert "; 0 lost" in recorder.finish()[1]


@pytest.fixture
def keys(tmp_path):
    for name in "rig", "laptop":
        hilsense("keygen", tmp_path / name)
    return f"--key={tmp_path}/laptop.key", f"--server-key={tmp_path}/rig.pub"


def secured(publish):
    return f"\nsecurity: {{key: rig.key, clients: [laptop.pub], publish: {publish}}}"


@pytest.mark.parametrize(("publish", "options"), [(True, []), (False, ["--control-keys-only"])])
def test_it_steps_a_run_with_keys(simulator, spawn, keys, publish, options):
    run = simulator(IMU_ONLY + secured(publish), *LOCKSTEP, "--duration=0.1s")
    bridge = start_bridge(spawn, run, "mavlink", *PATIENT, *keys, *options)
    assert len(Autopilot(connect(bridge.endpoint)).until_end()["HIL_SENSOR"]) == 25
    bridge.finish()


def test_keys_that_do_not_suit_the_run_are_explained_and_never_dropped(simulator, spawn, keys):
    run = simulator(IMU_ONLY + secured(False), *LOCKSTEP)
    bridges = {
        "add --control-keys-only": start_bridge(spawn, run, "mavlink", "--timeout=1s", *keys),
        "leave out the keys": start_bridge(spawn, run, "nmea", "--timeout=1s", *keys),
        "it needs --key": start_bridge(spawn, run, "mavlink", "--timeout=3s"),
    }
    for advice, bridge in bridges.items():
        assert advice in bridge.finish(status=1)[1]
    assert "needs --key" in start_bridge(spawn, run, "mavlink", "--control-keys-only").finish(2)[1]


def test_a_bridge_that_only_follows_warns_if_control_is_shut_to_it(simulator, spawn, keys):
    run = simulator(IMU_ONLY + secured(False), *LOCKSTEP)
    bridge = start_bridge(spawn, run, "mavlink", "--no-step", "--timeout=3s")
    wait_for_news(bridge, "it needs --key")
    run.terminate()
    bridge.finish()
