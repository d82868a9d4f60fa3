"""list, echo and monitor."""

import socket

import pytest
from harness import hilsense, json_lines

TWO = """
sensors:
  car/imu: {type: imu, rate: 100}
  car/volts: {type: analog, rate: 50, signal: {constant: 2}}
"""


def test_list_shows_the_topics_without_starting_the_run(simulator):
    run = simulator(TWO, "--wait-for=1", "--duration=0.1s")
    rows = [
        line.split() for line in hilsense("list", "--connect", run.endpoint).stdout.splitlines()
    ]
    assert [row[:3] for row in rows[1:]] == [
        ["car/imu/", "hilsense.v1.Imu", "100"],
        ["car/volts/", "hilsense.v1.Analog", "50"],
    ]
    frames = json_lines(hilsense("echo", "car/imu", "--connect", run.endpoint).stdout)
    assert [frame["header"]["time_ns"] for frame in frames] == list(range(0, 10**8, 10**7))
    assert frames[0]["accel"] == [0, 0, 9.80665]


def test_echo_takes_a_prefix_and_a_count(simulator):
    run = simulator(TWO)
    frames = json_lines(hilsense("echo", "car/", "--count=30", "--connect", run.endpoint).stdout)
    assert len(frames) == 30
    assert {frame["topic"] for frame in frames} == {"car/imu/", "car/volts/"}
    stats = json_lines(
        hilsense("echo", "hilsense/stats", "--count=1", "--connect", run.endpoint).stdout
    )
    assert stats[0]["topics"][1]["topic"] == "car/volts/"
    assert (
        "did you mean 'car/imu/'"
        in hilsense("echo", "car/imo", "--connect", run.endpoint, status=2).stderr
    )


def test_our_clients_count_once_and_miss_nothing(simulator, spawn, socket_folder):
    sensors = "".join(
        f"\n  s/{i}: {{type: imu, rate: 20, publish: 'ipc://{socket_folder}/{i % 3}'}}"
        for i in range(1200)
    )
    run = simulator("sensors:" + sensors, "--duration=0.25s", "--wait-for=2")
    monitor = spawn("monitor", "--connect", run.endpoint)
    assert monitor.stdout.readline().startswith("topic")  # subscribed for a second by now
    assert len(hilsense("echo", "s", "--connect", run.endpoint).stdout.splitlines()) == 1200 * 5
    last_table = monitor.stdout.read().strip().split("\n\n")[-1].splitlines()[1:]
    assert [row.split()[-5:-3] for row in last_table] == [["5", "0"]] * 1200


@pytest.mark.parametrize("command", [["list"], ["echo", "imu"], ["monitor"], ["timing"]])
def test_a_client_gives_up_when_nothing_answers(command):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        endpoint = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = hilsense(*command, "--connect", endpoint, "--timeout=0.2s", status=1)
    assert f"no simulator answered on {endpoint}" in result.stderr


def test_echo_reports_a_publisher_that_vanished(simulator, spawn):
    run = simulator(TWO)
    echo = spawn("echo", "car/imu", "--connect", run.endpoint, "--timeout=2s")
    assert echo.stdout.readline()
    run.kill()
    assert "the tail is unknown" in echo.finish(status=1)[1]


def test_a_timeout_too_short_for_a_slow_run_is_named_as_a_cause(simulator):
    run = simulator("sensors: {g: {type: gnss, rate: 0.01}}")
    result = hilsense("echo", "g", "--timeout=0.8s", "--connect", run.endpoint, status=1)
    assert "raise the timeout" in result.stderr
