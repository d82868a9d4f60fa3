"""`hilsense test`: its verdicts, its reports, and the processes that it starts."""

import json
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest
from harness import HILSENSE, ROOT, eventually, hilsense

from hilsense import run_test

RIG = """
variables:
  ramp: {unit: V, names: [up, down], points: [[0, [0, 1]], [1, [1, 0]]]}
  door: {points: [[0, 1], [0.5, 0], [0.8, 1]], interpolation: hold}
platforms: {quad: {rpy: [30 deg, 0, 0], trajectory: {line: {velocity: [3, 4, 0]}}}}
sensors:
  cells: {type: analog, rate: 100, block: 10, count: 2, signal: [{variable: ramp}],
    publish: ['ipc://a', 'ipc://b']}
faults:
  - {name: short, sensor: cells, instances: [0], kind: dropout, from: 0.4, until: 0.45}
"""
PLAIN = "sensors: {imu: {type: imu, rate: 100}}\nexpect: [{value: imu.accel.z, min: 9}]"


@pytest.fixture
def judged(socket_folder):
    def judge(expectation, more=""):
        file = socket_folder / "rig.yaml"
        file.write_text(f"{RIG}{more}\nexpect: [{{{expectation}}}]")
        return run_test(file, duration="1s", speed="max")

    return judge


@pytest.mark.parametrize(
    ("expectation", "passed", "finding"),
    [
        ("value: ramp, min: 0, max: 1", True, "100 samples, from 0 V to 1 V"),
        ("value: 'ramp[up]', max: 500 mV, until: 0.505", True, "51 samples"),
        (
            "value: 'ramp[up]', max: 500 mV, until: 0.515",
            False,
            "ramp[up] was 0.51 V at 0.51 s, above 0.5 V",
        ),
        (
            "value: cells.values, min: 0.195, from: 0.2",
            False,
            "cells[1].values was 0.19 V at 0.81 s, below 0.195 V",
        ),
        (
            "value: truth/quad.speed, equals: 18 km/h, tolerance: 1 mm/s",
            True,
            "from 5 m/s to 5 m/s",
        ),
        ("value: truth/quad.tilt, max: 29 deg", False, "truth/quad.tilt was 0.5235988 rad at 0 s"),
        (
            "value: door, max: 0, after: short, within: 100 ms",
            True,
            "within the limits after 100 ms",
        ),
        (
            "value: door, max: 0, after: short, within: 99 ms",
            False,
            "after 100 ms, not within 99 ms; door was 1 at 0.49 s",
        ),
        ("value: door, max: 0, after: short, within: 0.2, until: 0.4", True, "30 samples"),
        (
            "value: door, max: 0, after: short, within: 0.2, until: 0.41",
            False,
            "door was 1 at 0.8 s",
        ),
        ("value: door, max: -1, within: 0.5", False, "it never came within the limits"),
        ("value: door, max: 1, after: fire", False, "the fault 'fire' never began"),
        ("value: door, max: 1, until: 2", False, "the run ended before 'until', at 1 s"),
        ("value: door, max: 1, from: 2", False, "the run ended at 1 s, and it begins at 2 s"),
        (
            "value: 'cells[0]', max: 9, after: short, until: 50 ms",
            False,
            "no sample of cells[0] came",
        ),
    ],
)
def test_limits_hold_over_their_windows(judged, expectation, passed, finding):
    verdict = judged(expectation)
    assert (verdict.passed, verdict.failures) == (passed, [])
    assert finding in verdict.expectations[0].finding


def test_a_temperature_needs_its_unit_and_is_equal_to_within_a_float(rig):
    text = "sensors: {t: {type: analog, rate: 10, unit: degC, signal: {constant: 20}}}\nexpect: "
    for limit, passed in [("20 degC", True), ("20.001 degC", False)]:
        file = rig(text + f"[{{value: t, equals: {limit}}}]")
        assert run_test(file, duration="1s", speed="max").passed == passed
    bare = rig(text + "[{value: t, min: 10}]")
    assert "min: a temperature needs its unit" in hilsense("check", bare, status=2).stderr


def test_a_value_that_is_no_number_fails(judged):
    more = "  - {sensor: cells, kind: scale, factor: 1e30}\n  - {sensor: cells, kind: garbage}"
    assert not judged("value: cells, min: -1e30, max: 1e30", more).passed


def test_an_injected_fault_starts_the_clock(rig):
    def steer(simulator):
        simulator.control.step(0.3)
        simulator.control.inject(variable="x", kind="offset", value=1, name="kick")
        simulator.control.step(0.7)

    file = rig("variables: {x: {}}\nexpect: [{value: x, min: 1, after: kick}]")
    verdict = run_test(file, duration="1s", lockstep=True, during=steer)
    assert (verdict.passed, verdict.expectations[0].finding) == (True, "70 samples, from 1 to 1")


def test_reports_keep_the_users_text_as_text(rig, tmp_path):
    name = '<b>&"it\'s"</b>'
    expect = [{"name": name, "value": "imu.accel.z", "max": 1}, {"value": "imu.gyro.x", "max": 1}]
    file = rig(f"sensors: {{imu: {{type: imu, rate: 100}}}}\nexpect: {json.dumps(expect)}")
    reports = ["--junit=-", "--html", tmp_path / "page.html"]
    result = hilsense("test", file, "--duration=1s", "--speed=max", *reports, status=1)
    cases = ET.fromstring(result.stdout).iter("testcase")
    assert {case.get("name"): case.find("failure") is None for case in cases} == {
        name: False,
        "imu.gyro.x": True,
        "hilsense/run": True,
    }
    page = (tmp_path / "page.html").read_text()
    assert (page.count("<svg"), "<b>" in page) == (2, False)


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ("exit 3", "the command exited with status 3 at"),
        ("kill -SEGV $$", "the command was ended by signal 11"),
        ('"$0" control stop --connect "$HILSENSE_CONTROL"; sleep 99', "stopped before its end"),
    ],
)
def test_a_command_that_dies_or_stops_the_run_fails_it(rig, script, failure):
    verdict = run_test(rig(PLAIN), duration="50s", command=["sh", "-c", script, HILSENSE])
    assert not verdict.passed
    assert failure in str(verdict)


def test_a_command_that_judges_for_itself_is_heard_after_the_run(rig):
    script = """import os, sys, hilsense
sys.exit(len(list(hilsense.Subscriber(os.environ["HILSENSE_ENDPOINT"]))))"""
    command = ["env", f"PYTHONPATH={ROOT}/python", sys.executable, "-c", script]
    verdict = run_test(rig(PLAIN), duration="0.2s", wait_for=1, grace="30s", command=command)
    assert verdict.failures == ["the command exited with status 20"]


def is_running(marker):
    return (
        subprocess.run(["pgrep", "-f", f"^sleep {marker}"], stdout=subprocess.DEVNULL).returncode
        == 0
    )


STUBBORN = "trap '' TERM; (setsid sleep {0} &); sleep {0}"


def test_nothing_is_left_running_not_even_a_daemon(rig):
    hilsense(
        "test", rig(PLAIN), "--duration=0.3s", "--grace=0", "--", "sh", "-c", STUBBORN.format(7001)
    )
    assert not is_running(7001)


def test_nothing_is_left_running_after_a_kill(rig, spawn):
    test = spawn("test", rig(PLAIN), "--duration=99s", "--", "sh", "-c", STUBBORN.format(7002))
    eventually(lambda: is_running(7002))
    test.kill()
    eventually(lambda: not is_running(7002))


def test_a_run_that_stands_still_fails(rig):
    verdict = run_test(rig(PLAIN), duration="1s", lockstep=True, command=["true"])
    assert "in lockstep the command or a bridge must step it" in str(verdict)
    result = hilsense(
        "test", rig(PLAIN), "--duration=1s", "--wait-for=1", "--timeout=0.3s", status=1
    )
    assert "the run did not start" in result.stdout


def test_a_dropped_frame_fails_it(rig):
    late = {
        "sensors.imu.overrun": "drop",
        "sensors.imu.late_after": "1 ns",
        "sensors.imu.count": 50,
    }
    file = rig("variables: {x: {}}\nsensors: {imu: {type: imu, rate: 100}}")
    assert "imu: 0 frames were lost, and" in str(run_test(file, duration="0.2s", overrides=late))


def test_every_protocol_can_be_a_bridge_of_the_file(rig, tmp_path):
    file = rig("""
sensors:
  imu: {type: imu, rate: 100}
  gnss: {type: gnss, rate: 10}
  lidar: {preset: vlp16, rate: 10}
bridges:
  gps: {protocol: nmea, to: pty, baud: 57600}
  rtk: {protocol: ubx, to: 'tcp://127.0.0.1:*', wait_for_peer: false}
  puck: {protocol: velodyne, pcap: puck.pcap}
  autopilot: {protocol: mavlink, to: pty, wait_for_peer: false, strict: false}
""")
    script = f'cat "$HILSENSE_BRIDGE_GPS" > {tmp_path}/nmea'
    verdict = run_test(file, duration="0.5s", grace=0, command=["sh", "-c", script])
    assert verdict.passed, verdict.log
    assert (tmp_path / "nmea").read_text().count("GGA") == 5
    assert (tmp_path / "puck.pcap").stat().st_size > 400_000
    assert "autopilot: sending imu, gnss" in verdict.log


def test_bridges_get_through_a_runs_own_keys(rig, tmp_path):
    for name in ("server", "client"):
        hilsense("keygen", tmp_path / name)
    file = rig("""security: {key: server.key, clients: client.pub, publish: true}
sensors: {gnss: {type: gnss, rate: 10}}
bridges: {gps: {protocol: nmea, to: pty}}""")
    log = hilsense("test", file, "--duration=0.5s", "--control=tcp://127.0.0.1:*").stderr
    assert "gps: 0 messages sent; 5 dropped without a peer" in log


@pytest.mark.parametrize(
    ("text", "words", "cause"),
    [
        (PLAIN, [], "test needs --duration"),
        (PLAIN, ["--duration=1s", "--", "./absent"], "there is no program './absent'"),
        (
            PLAIN.replace("imu.a", "imo.a"),
            ["--duration=1s"],
            ":2: expect.0.value: there is no variable or sensor 'imo'; did you mean 'imu'?",
        ),
        (PLAIN.replace("9", "9 V"), ["--duration=1s"], "'V' is a unit of another dimension"),
        (PLAIN.replace(", min: 9", ""), ["--duration=1s"], "it needs one of: min, max, equals"),
        (PLAIN + "\nbridges: {b: {protocol: nmae}}", ["--duration=1s"], "did you mean 'nmea'?"),
        (
            PLAIN + "\nbridges: {b: {protocol: nmea}}",
            ["--duration=1s"],
            ":3: bridges.b: the run has no gnss",
        ),
        (
            PLAIN + "\nbridges: {b: {protocol: mavlink, to: /absent}}",
            ["--duration=1s"],
            ":3: bridges.b: cannot open /absent",
        ),
    ],
)
def test_mistakes_are_named_before_anything_starts(rig, text, words, cause):
    assert cause in hilsense("test", rig(text), *words, status=2).stderr
