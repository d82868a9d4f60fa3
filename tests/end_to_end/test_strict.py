"""A verdict that can gate CI: `--strict`, autopilots that answer seldom, and several vehicles."""

import contextlib
import json
import re
import sys
import time

import pytest
import zmq
from harness import ANY_PORT, DESCRIBE, hilsense, json_lines, message_class
from peers import connect, start_bridge
from pytest import approx
from test_bridge_lockstep import IMU_ONLY, LOCKSTEP, answer_until, is_waiting
from test_bridge_mavlink import Autopilot, listen_to_actuators

from hilsense import run_test

STRICT = ("--strict", "--speed=max")
LIVE = "platforms: {a: {trajectory: live}}\nsensors: {imu: {type: imu, rate: 250, platform: a}}"


@pytest.fixture
def strict(simulator, spawn):
    def start(*options, rig=IMU_ONLY, duration="1s"):
        run = simulator(rig, *LOCKSTEP, f"--duration={duration}", "--wait-for=1")
        bridge = start_bridge(spawn, run, "mavlink", *STRICT, *options)
        return run, bridge, Autopilot(connect(bridge.endpoint))

    return start


def test_a_missed_answer_fails_the_bridge_and_stops_the_run(strict):
    run, bridge, autopilot = strict("--step-timeout=2s")
    answer_until(autopilot, 100_000)
    assert "did not answer at 0.104 s within 2 s" in bridge.finish(status=1)[1]
    assert "stopped" in run.finish()[1]


@pytest.mark.parametrize(("last_us", "status"), [(100_000, 1), (996_000, 0)])
def test_an_autopilot_may_leave_only_after_the_last_tick(strict, last_us, status):
    _, bridge, autopilot = strict()
    answer_until(autopilot, last_us)
    autopilot.peer.close()
    assert ("the autopilot left at 0.104 s" in bridge.finish(status)[1]) == bool(status)


def test_an_autopilot_that_never_answers_fails(strict):
    _, bridge, autopilot = strict(duration="0.1s")
    assert len(autopilot.until_end()["HIL_SENSOR"]) == 25
    assert "no autopilot ever answered" in bridge.finish(status=1)[1]


def test_the_first_step_waits_for_a_vehicle_that_comes_late(strict, subscribe):
    run, bridge, autopilot = strict("--step-timeout=2s", rig=LIVE)
    time.sleep(0.5)
    assert is_waiting(autopilot)
    outputs = subscribe(bridge.stdout.readline().strip(), "actuators/")
    assert outputs.next_of("actuators/", "Actuators").next_time_ns == 0
    state = {"platform": "a", "time_ns": 0, "position": [0, 0, 0], "velocity": [0, 0, 0]}
    state |= {"orientation": [0, 0, 0, 1], "angular_velocity": [0, 0, 0.5]}
    with outputs.socket.context.socket(zmq.DEALER) as model:
        description = subscribe(run.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe")
        model.connect(description.control_endpoint)
        model.send(message_class("Request")(state=state).SerializeToString())
        assert answer_until(autopilot, 0)[0].zgyro == -0.5
    news = bridge.finish(status=1)[1]
    assert "no vehicle model sent the state of 'a' for 0.004 s within 2 s" in news


PEER = """
import os, socket, sys
from pymavlink.dialects.v20 import common
peer = socket.create_connection(("127.0.0.1", os.environ["HILSENSE_BRIDGE_PX4"].split(":")[2]))
link = common.MAVLink(peer.makefile("wb", buffering=0))
while data := peer.recv(4096):
    for one in link.parse_buffer(data) or []:
        if one.get_type() == "HIL_SENSOR" and one.time_usec < 200_000:
            link.hil_actuator_controls_send(one.time_usec, [0] * 16, 128, 1)
        elif one.get_type() == "HIL_SENSOR" and sys.argv[1] == "leaves":
            sys.exit()
"""


@pytest.mark.parametrize(
    ("how", "lockstep", "cause"),
    [
        ("leaves", True, "the autopilot left at 0.2 s"),
        ("leaves", False, "the autopilot left at"),
        ("hangs", True, "the autopilot did not answer at 0.2 s"),
        ("hangs", False, "the autopilot has not answered since"),
    ],
)
def test_a_test_is_strict_unless_its_file_says_otherwise(rig, how, lockstep, cause):
    bridge = f"protocol: mavlink, to: '{ANY_PORT}', step_timeout: 1 s"
    options = {"command": [sys.executable, "-c", PEER, how], "lockstep": lockstep}
    verdict = run_test(rig(f"{IMU_ONLY}\nbridges: {{px4: {{{bridge}}}}}"), duration="5s", **options)
    assert verdict.failures[0].startswith(f"the bridge px4: {cause}")
    if not lockstep:
        lenient = rig(f"{IMU_ONLY}\nbridges: {{px4: {{{bridge}, strict: false}}}}")
        assert run_test(lenient, duration="1.5s", **options).passed


@pytest.mark.parametrize("options", [STRICT, ("--speed=max",)])
def test_a_step_waits_only_when_an_answer_is_due(simulator, spawn, options):
    run = simulator("sensors: {imu: {type: imu, rate: 1 kHz}}", *LOCKSTEP, "--duration=3s")
    bridge = start_bridge(spawn, run, "mavlink", *options)
    autopilot = Autopilot(connect(bridge.endpoint))
    # A wait of 100 ms at each of the other steps would outlast the test's patience.
    for k in range(3000):
        tick = autopilot.next_of("HIL_SENSOR")
        if k * 400 % 1000 < 400:
            with contextlib.suppress(BrokenPipeError):  # the last step need not wait
                autopilot.control(0, time_us=tick.time_usec)
    assert "answered once in 3 steps" in bridge.finish()[1]


TWO = """
platforms: {a: {position: [0, 0, 50]}, b: {position: [9, 0, 50]}}
plants: {a: {type: multirotor, platform: a}, b: {type: multirotor, platform: b}}
sensors:
  a/imu: {type: imu, rate: 250, platform: a}
  b/imu: {type: imu, rate: 500, platform: b}
"""


def test_vehicles_step_together_and_each_gets_its_own_controls(simulator, spawn, subscribe):
    run = simulator(TWO, *LOCKSTEP, "--wait-for=2")
    bridges = [start_bridge(spawn, run, "mavlink", f"--imu={name}", *STRICT) for name in "ab"]
    first, second = (Autopilot(connect(bridge.endpoint)) for bridge in bridges)
    listen_to_actuators(bridges[0], subscribe)

    def answer(autopilot, time_us, throttle):
        tick = autopilot.next_of("HIL_SENSOR")
        assert tick.time_usec == time_us
        autopilot.link.hil_actuator_controls_send(time_us, [throttle] * 16, 128, 1)
        return tick

    for time_us in range(0, 300_000, 2000):
        if time_us % 4000 == 0:
            slow = answer(first, time_us, 1)
        fast = answer(second, time_us, 0)
    assert (slow.zacc, fast.zacc) == approx((-4 * 5.84e-6 * 1100**2 / 1.5, 0), abs=0.01)

    answer(first, 300_000, 1)
    assert is_waiting(first)
    control = subscribe(run.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe").control_endpoint
    (status,) = json_lines(hilsense("control", "status", "--connect", control).stdout)
    assert status["waiting_for"] == ["the step of b/imu[0]"]
    bridges[1].terminate()
    bridges[1].finish()
    answer(first, 304_000, 1)


def test_dropouts_do_not_excuse_an_autopilot_that_hangs(rig):
    faults = "faults: [{sensor: imu, kind: dropout, from: 0.1 s, duration: 8 ms, every: 0.5 s}]"
    file = rig(f"{IMU_ONLY}\n{faults}\nbridges: {{px4: {{protocol: mavlink, to: '{ANY_PORT}'}}}}")
    command = ["--", sys.executable, "-c", PEER, "hangs"]
    result = hilsense("test", file, "--duration=10s", "--json=-", *command, status=1)
    verdict = json.loads(result.stdout)
    (failure,) = verdict["failures"]
    assert "the autopilot has not answered since" in failure
    dropped = re.search(r"; (\d+) dropped\n", result.stderr)[1]
    assert (f"the stop left {dropped} frames unsent" in verdict["notes"]) == (dropped != "0")


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("ardupilot, imu: a", "the bridge one also writes a/motors"),
        ("mavlink, imu: b, relay: 14550", "'14550' is not a port"),
        ("mavlink, imu: b, to: COM3", "'COM3' is not a port"),
    ],
)
def test_check_finds_a_second_vehicle_that_cannot_work(rig, other, cause):
    bridges = f"bridges: {{one: {{protocol: mavlink, imu: a}}, two: {{protocol: {other}}}}}"
    assert cause in hilsense("check", rig(TWO + bridges), status=2).stderr


def test_a_file_that_extends_another_keeps_the_numbers_of_its_sensors(rig, tmp_path):
    (tmp_path / "base.yaml").write_text("sensors: {a: &imu {type: imu, rate: 9}, b: *imu}")
    sensors = "sensors: {c: {type: imu, rate: 9}, b: {rate: 5}}"
    file = rig(f"extends: base.yaml\n{sensors}\nbridges: {{px4: {{protocol: mavlink, to: pty}}}}")
    news = hilsense("run", file, "--duration=0.1s", "--publish", ANY_PORT).stderr
    assert "sending a, b, c" in news
