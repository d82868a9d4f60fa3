"""The clients of an earlier release against this simulator, and today's against that one."""

import contextlib
import json
import re
import subprocess

import numpy as np
import pytest
from harness import ANY_PORT, DESCRIBE, PATIENCE_S, json_lines
from peers import connect, read_all, read_some
from pymavlink.dialects.v20 import common
from releases import EXAMPLES, NEW, OLD, output_of, readings
from rosbags.highlevel import AnyReader

# The car turns at 5 / 10 = 0.5 rad/s. The cart turns as its client says.
RIG = """
world:
  origin: {latitude: 47, longitude: 8.5, altitude: 488}
  scene: [{ground: 100}]
sensors:%s
  car/imu: {type: imu, rate: 100, platform: car, late_after: 30 s}
  car/gnss: {type: gnss, rate: 10, platform: car, late_after: 30 s}
  car/lidar: {preset: vlp16, rate: 10, platform: car, late_after: 30 s}
  cart/imu: {type: imu, rate: 100, platform: cart, late_after: 30 s}
control: 'tcp://127.0.0.1:*'
platforms:
  car: {position: [0, 0, 2], trajectory: {circle: {radius: 10, speed: 5}}}
  cart: {trajectory: live}
"""
LATER_SENSORS = """
  pitot: {type: airspeed, rate: 50, platform: car}
  flow: {type: optical_flow, rate: 50, platform: car}
  sky: {type: gnss, rate: 10, platform: car, constellations: [gps], raw: true}
  bayer: {type: camera, rate: 10, platform: car, width: 16, height: 8, output: bayer}
  cells: {type: analog, rate: 50, count: 2, signal: [{variable: volts}]}"""
LATER_SECTIONS = """
  quad: {}
plants: {airframe: {type: multirotor, platform: quad}}
variables: {volts: {unit: V, count: 2, initial: 3.7}}
faults: [{variable: volts, kind: offset, value: 0.1, from: 0.5 s}]
"""
UNPACED = ("--duration=1s", "--speed=max", "--wait-for=1")
LACKING = "variable|no action that this simulator knows"
LOCKSTEP = ("--lockstep", "--wait-for=1")


@pytest.fixture
def run_of(spawn, rig):
    def run(version, *options, is_later=False):
        text = RIG % LATER_SENSORS + LATER_SECTIONS if is_later else RIG % ""
        return version.start(spawn, "run", rig(text), "--print-endpoint", "--backend=cpu", *options)

    return run


@pytest.fixture
def control_of(subscribe):
    return lambda run: (
        subscribe(run.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe").control_endpoint
    )


@pytest.fixture(
    params=[(OLD, NEW, False), (OLD, NEW, True), (NEW, OLD, False)],
    ids=["old-client", "old-client-later-rig", "old-simulator"],
)
def crossing(request, run_of):
    """A version for the client, and what starts the other version's simulator."""
    client, simulator, is_later = request.param
    return client, lambda *options: run_of(simulator, *options, is_later=is_later)


def test_commands_that_watch(crossing):
    client, simulator = crossing
    run = simulator()
    there = ("--connect", run.endpoint)
    assert "car/lidar" in client("list", *there).stdout
    assert "car/lidar" in client("monitor", "--duration=1.2s", *there).stdout
    frames = json_lines(client("echo", "car/imu", "--count=5", *there).stdout)
    assert [frame["gyro"][2] for frame in frames] == pytest.approx([0.5] * 5)


def test_echo_prints_every_topic(crossing):
    client, simulator = crossing
    run = simulator("--duration=0.1s", *UNPACED[1:])
    printed = client("echo", "", "--connect", run.endpoint).stdout
    frames = [line for line in json_lines(printed) if not line["topic"].startswith("hilsense/")]
    assert f" {len(frames)} frames sent" in run.finish()[1]


def test_timing(crossing):
    client, simulator = crossing
    run = simulator("--duration=1s", "--wait-for=1")
    limits = ["--max-p99=30s", "--floor=0", *(["--max-rate-error=50%"] if client is NEW else [])]
    report = json.loads(client("timing", "--connect", run.endpoint, *limits, "--json=-").stdout)
    assert report["passed"] and report["topics"]["car/imu"]["received"] == 100


def test_record_and_replay(crossing, spawn, tmp_path):
    client, simulator = crossing
    run = simulator(*UNPACED)
    client("record", tmp_path / "run.mcap", "--connect", run.endpoint)
    recorded = readings(tmp_path / "run.mcap")
    assert f" {sum(map(len, recorded.values()))} frames sent" in run.finish()[1]
    options = ["--publish", ANY_PORT, "--print-endpoint", *UNPACED[1:]]
    replay = NEW.start(spawn, "replay", tmp_path / "run.mcap", *options)
    client("record", tmp_path / "again.mcap", "--connect", replay.endpoint)
    assert readings(tmp_path / "again.mcap") == recorded


def test_record_for_ros(crossing, tmp_path):
    client, simulator = crossing
    client("record", tmp_path / "bag.mcap", "--ros2", "--connect", simulator(*UNPACED).endpoint)
    with AnyReader([tmp_path / "bag.mcap"]) as bag:
        imu = [one for one in bag.connections if one.topic == "/car/imu"]
        frames = [bag.deserialize(body, one.msgtype) for one, _, body in bag.messages(imu)]
    assert [frame.angular_velocity.z for frame in frames] == pytest.approx([0.5] * 100)


def test_control(crossing, control_of):
    client, simulator = crossing
    run = simulator()
    there = ("--connect", control_of(run))

    def ask(*words):
        return json.loads(client("control", *words, *there).stdout)

    paused = ask("pause")
    assert int(ask("step", "20ms")["time_ns"]) - int(paused["time_ns"]) == 20_000_000
    faults = ask("inject", "sensor=car/gnss", "kind=dropout", "name=tunnel")["faults"]
    assert "tunnel" in [fault["name"] for fault in faults]
    for words in (["clear", "tunnel"], ["speed", "2"], ["resume"], ["status"], ["stop"]):
        ask(*words)
    run.finish()


@pytest.mark.parametrize(("protocol", "fix"), [("nmea", b"$GNGGA"), ("ubx", b"\xb5b\x01\x07")])
def test_a_gnss_bridge(crossing, spawn, protocol, fix):
    client, simulator = crossing
    options = ["--sensor=car/gnss", "--wait-for-peer", "--to", ANY_PORT]
    run = simulator("--duration=1s", "--wait-for=1")
    bridge = client.start(spawn, "bridge", protocol, "--connect", run.endpoint, *options)
    assert read_all(connect(bridge.endpoint)).count(fix) == 10
    bridge.finish()


def test_the_velodyne_bridge(crossing, tmp_path):
    client, simulator = crossing
    pcap = tmp_path / "lidar.pcap"
    client("bridge", "velodyne", "--connect", simulator(*UNPACED).endpoint, "--pcap", pcap)
    # A packet has 24 firings of 55.296 us, and takes 1,264 bytes of the file.
    assert pcap.stat().st_size / 1264 == pytest.approx(1 / (24 * 55.296e-6), rel=0.01)


def test_the_mavlink_bridge_steps_a_run(crossing, spawn):
    client, simulator = crossing
    run = simulator("--duration=0.2s", "--lockstep")
    options = ["--imu=car/imu", "--gnss=car/gnss", "--to", ANY_PORT, "--publish", ANY_PORT]
    bridge = client.start(spawn, "bridge", "mavlink", "--connect", run.endpoint, *options)
    link, rates = common.MAVLink(connect(bridge.endpoint)), []
    with link.file:
        while data := read_some(link.file):
            for message in link.parse_buffer(data) or []:
                if message.get_type() == "HIL_SENSOR":
                    rates.append(message.zgyro)
                    with contextlib.suppress(ConnectionError):
                        link.hil_actuator_controls_send(message.time_usec, [0] * 16, 0, 1)
    assert rates == pytest.approx([-0.5] * 20)  # its z points down
    bridge.finish()


PYTHON_CLIENT = """
import hilsense, json, sys
with hilsense.Subscriber(sys.argv[1]) as frames, hilsense.Control(sys.argv[1]) as control:
    def turning(rate, **time):
        return hilsense.State("cart", position=(0, 0, 0), angular_velocity=(0, 0, rate), **time)
    seen = frames.catch_up(control.step(0.1, turning(2, time_ns=0)))
    control.send_state(turning(2, time_ns=100_000_000))
    control.inject("car/imu", "dropout")
    seen += frames.catch_up(control.step(0.1))
    control.stop()
    assert all(frame.arrays for frame in seen)
    assert not any(counts.lost for counts in frames.counts.values())
    for name in ("car/imu", "cart/imu"):
        print(*(frame.gyro[0, 0, 2] for frame in seen if frame.name == name))
"""
CPP_CLIENT = """
#include <iostream>
#include <hilsense/client.h>
#include <hilsense/v1/imu.pb.h>
using namespace std::chrono_literals;

int main(int count, char** words) try {
  hilsense::Client client(words[1]);
  hilsense::Control control(client.description().control_endpoint());
#ifdef HAS_VARIABLES
  if (count > 2) {
    const std::string how = words[2];
    if (how == "set") control.set({{"volts", {1.0}}});
    if (how == "step") control.step(10ms, {}, {{"volts", {1.0}}});
    if (how == "stream") control.stream({{"volts", {1.0}}}), control.status();
    return 0;
  }
#endif
  hilsense::v1::State state;
  state.set_platform("cart");
  state.set_time_ns(0);
  for (double rate : {0, 0, 2}) {
    state.add_position(0);
    state.add_velocity(0);
    state.add_orientation(0);
    state.add_angular_velocity(rate);
  }
  state.add_orientation(1);
  control.step(100ms, {&state, 1});
  state.set_time_ns(100'000'000);
  control.send(state);
  control.inject("{sensor: car/imu, kind: dropout}");
  control.step(100ms);
  control.stop();
  std::string car, cart;
  while (const auto frame = client.next())
    if (frame->topic().ends_with("/imu/"))
      (frame->topic() == "car/imu/" ? car : cart) +=
          std::to_string(frame->as<hilsense::v1::Imu>().gyro(2)) + ' ';
  std::cout << car << '\\n' << cart << '\\n';
  return client.lost() != 0;
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\\n';
  return 2;
}
"""
CPP_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(client LANGUAGES CXX)
find_package(hilsense REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE hilsense::hilsense)
"""


@pytest.fixture(scope="module")
def cpp_clients(tmp_path_factory):
    def build(version, preamble):
        folder = tmp_path_factory.mktemp("client")
        (folder / "client.cpp").write_text(preamble + CPP_CLIENT)
        (folder / "CMakeLists.txt").write_text(CPP_PROJECT)
        return version.build(folder, folder / "build") / "client"

    return {OLD: build(OLD, ""), NEW: build(NEW, "#define HAS_VARIABLES")}


def assert_two_steps_with_a_dropout(output):
    car, cart = ([*map(float, line.split())] for line in output.splitlines())
    assert car == pytest.approx([0.5] * 10) and cart == pytest.approx([2] * 20)


def test_a_python_client_in_lockstep(crossing):
    client, simulator = crossing
    output = client.python("-c", PYTHON_CLIENT, simulator(*LOCKSTEP).endpoint)
    assert_two_steps_with_a_dropout(output)


def test_a_cpp_client_in_lockstep(crossing, cpp_clients):
    client, simulator = crossing
    assert_two_steps_with_a_dropout(output_of(cpp_clients[client], simulator(*LOCKSTEP).endpoint))


def test_the_command_cannot_write_an_old_runs_variable(run_of, control_of):
    there = ("--connect", control_of(run_of(OLD)))
    assert re.search(LACKING, NEW("control", "set", "volts=1", *there, status=2).stderr)


@pytest.mark.parametrize("call", ["set(v=1)", "stream(v=1)", "step(0.01, variables={'v': 1})"])
def test_python_cannot_write_an_old_runs_variable(run_of, call):
    code = f"""
import hilsense, sys
try:
    hilsense.Control(sys.argv[1]).{call}
except hilsense.RefusedError as problem:
    print(problem)
"""
    assert "variable" in NEW.python("-c", code, run_of(OLD, "--lockstep").endpoint)


@pytest.mark.parametrize("how", ["set", "stream", "step"])
def test_cpp_cannot_write_an_old_runs_variable(run_of, cpp_clients, how):
    command = [cpp_clients[NEW], run_of(OLD, *LOCKSTEP).endpoint, how]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert result.returncode == 2 and re.search(LACKING, result.stderr)


def test_the_old_cpp_examples_build_and_run(run_of, tmp_path):
    built = NEW.build(EXAMPLES / "cpp", tmp_path / "build")
    assert output_of(built / "embedded") == "turned 1 rad in 2000 frames\n"
    rows = np.loadtxt(output_of(built / "subscriber", run_of(NEW, *UNPACED).endpoint).splitlines())
    assert rows[:, 2] == pytest.approx([5**2 / 10] * 100, abs=0.01)
