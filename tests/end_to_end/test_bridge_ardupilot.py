"""ArduPilot's JSON back end, played as its SIM_JSON.cpp does it."""

import json
import math
import socket
import struct
import sys

import pytest
from harness import PATIENCE_S, hilsense
from peers import start_bridge
from pytest import approx
from test_bridge_lockstep import LOCKSTEP

from hilsense import run_test

ANY_UDP = "udp://127.0.0.1:*"
CIRCLING = """
world: {scene: [{box: [500, 500, 2], position: [0, 0, -4]}]}
platforms: {p: {truth_rate: 100, trajectory: {circle: {radius: 10, speed: 5}}}}
sensors:
  imu: {type: imu, rate: 400, platform: p}
  pitot: {type: airspeed, rate: 50, platform: p}
  down: {type: range, rate: 50, platform: p, mount: {rpy: [0, 90 deg, 0]}}
  up: {type: range, rate: 50, platform: p, mount: {rpy: [0, -90 deg, 0]}, max_range: 7}
  gnss: {type: gnss, rate: 5, platform: p}
faults:
  - {sensor: imu, kind: dropout, from: 0.1 s, until: 0.2 s}
  - {sensor: imu, kind: offset, field: gyro, value: [1, 0, 0], from: 0.15 s}
  - {sensor: gnss, kind: jamming}
"""
QUAD = """
platforms: {p: {}}
plants: {quad: {type: multirotor, platform: p}}
sensors: {imu: {type: imu, rate: 1 kHz, platform: p}}
"""


class ArduPilot:
    def __init__(self, address):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.settimeout(PATIENCE_S)
        self.socket.connect(("127.0.0.1", int(address.rsplit(":", 1)[1])))
        self.frame = 0

    def exchange(self, pulses=(), servos=16, repeats=False):
        self.frame -= repeats
        pulses = [*pulses, *[0] * (servos - len(pulses))]
        magic = {16: 18458, 32: 29569}[servos]
        self.socket.send(struct.pack(f"<HHI{servos}H", magic, 1200, self.frame, *pulses))
        self.frame += 1
        text = self.socket.recv(65000).decode()
        assert text[0] == text[-1] == "\n" and " " not in text
        return json.loads(text)


@pytest.fixture
def flying(simulator, spawn):
    def start(rig, *options, pace=LOCKSTEP):
        run = simulator(rig, "--wait-for=1", *pace)
        bridge = start_bridge(spawn, run, "ardupilot", *options, to=ANY_UDP)
        return bridge, ArduPilot(bridge.endpoint)

    return start


def test_each_packet_gets_the_next_sample_with_the_true_state(flying):
    bridge, ardupilot = flying(CIRCLING, "--speed=max")
    for k in range(120):
        state = ardupilot.exchange()
        assert state["timestamp"] == approx(k / 400)
        turned = 0.5 * k / 400
        sin, cos = math.sin(turned), math.cos(turned)
        assert state["position"] == approx([10 * (1 - cos), 10 * sin, 0], abs=1e-6)
        assert state["velocity"] == approx([5 * sin, 5 * cos, 0], abs=1e-6)
        yaw = math.pi / 2 - turned
        assert state["attitude"] == approx([0, 0, yaw], abs=1e-9)
        assert state["quaternion"] == approx([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)])
        assert state["imu"]["accel_body"] == approx([0, -2.5, -9.80665], abs=1e-5)
        # The last reading stands in during the dropout.
        assert state["imu"]["gyro"] == approx([int(k >= 80), 0, -0.5], abs=1e-6)
        assert (state["rng_1"], state["rng_2"], state["airspeed"]) == approx((3, 8, 5), abs=1e-3)
    bridge.terminate()
    news = bridge.finish()[1]
    assert "40 states repeated" in news and "the faults of gnss cannot reach ArduPilot" in news


@pytest.mark.parametrize("servos", [16, 32])
def test_servo_pulses_drive_the_plant(flying, servos):
    _, ardupilot = flying(QUAD, "--speed=max")
    for _ in range(300):
        state = ardupilot.exchange([1900] * 4, servos)
    assert state["imu"]["accel_body"][2] == approx(-4 * 5.84e-6 * 1000**2 / 1.5, abs=0.01)
    assert state["position"][2] < -0.1


def test_a_repeated_packet_takes_no_step_and_a_restart_carries_on(flying):
    bridge, ardupilot = flying(QUAD)
    assert [ardupilot.exchange()["timestamp"] for _ in range(3)] == [0, 0.001, 0.002]
    ardupilot.socket.send(b"noise")
    assert ardupilot.exchange(repeats=True)["timestamp"] == 0.002
    restarted = ArduPilot(bridge.endpoint)
    assert [restarted.exchange()["timestamp"] for _ in range(2)] == [0.003, 0.004]
    restarted.frame += 5
    restarted.exchange()
    bridge.terminate()
    news = bridge.finish()[1]
    for line in ["6 states", "1 servo packets came again", "1 restart", "1 datagrams", "5 servo"]:
        assert line in news


def test_in_real_time_the_run_sets_the_pace_also_through_a_dropout(flying):
    _, ardupilot = flying(CIRCLING, "--wait-for-peer", pace=("--speed=0.25",))
    times = [ardupilot.exchange()["timestamp"]]
    while times[-1] < 0.25:
        times.append(ardupilot.exchange()["timestamp"])
    assert times == sorted(set(times)) and any(0.11 < time < 0.19 for time in times)


PEER = """
import os, socket, struct, sys
peer = socket.socket(type=socket.SOCK_DGRAM)
peer.connect(("127.0.0.1", int(os.environ["HILSENSE_BRIDGE_SITL"].split(":")[2])))
for frame in range(int(sys.argv[1])):
    peer.send(struct.pack("<HHI16H", 18458, 1200, frame, *[2000] * 16))
    peer.recv(65000)
"""


@pytest.mark.parametrize("frames", [200, 1000])
def test_a_test_fails_if_ardupilot_stops_asking(rig, frames):
    bridge = f"protocol: ardupilot, to: '{ANY_UDP}', speed: max, step_timeout: 2 s"
    expect = "expect: [{value: truth/p.position.z, min: 1 cm, from: 0.15 s}]"
    file = rig(f"{QUAD}bridges: {{sitl: {{{bridge}}}}}\n{expect}")
    command = [sys.executable, "-c", PEER, str(frames)]
    verdict = run_test(file, duration="0.5s", lockstep=True, command=command)
    assert verdict.passed == (frames == 1000), verdict
    assert verdict.passed or "did not answer at 0.199 s" in verdict.failures[0]


def test_what_it_cannot_do_is_refused_by_name(simulator):
    def refusal(rig, *options, pace=()):
        endpoint = simulator(rig, "--wait-for=1", *pace).endpoint
        words = ["bridge", "ardupilot", "--connect", endpoint, "--publish=tcp://127.0.0.1:*"]
        return hilsense(*words, *(options or [f"--to={ANY_UDP}"]), status=2).stderr

    assert "use --lockstep" in refusal(CIRCLING, pace=["--speed=max"])
    assert "give it a 'truth_rate'" in refusal(CIRCLING.replace("truth_rate: 100,", ""))
    assert "needs a control endpoint" in refusal(QUAD)
    assert "sends to udp://" in refusal(QUAD, "--to=pty")
