"""check --fit, with loads so light or so heavy that no machine's speed changes the answer."""

import re
import socket

import pytest
from harness import hilsense

pytestmark = pytest.mark.alone

LIGHT = "sensors: {imu: {type: imu, rate: 100, late_after: 30 s}}"


def fit(path, *options, status):
    report = hilsense("check", path, "--fit", "--backend=cpu", *options, status=status).stdout
    return report, float(re.search(r"Headroom: ([\d.]+) x", report)[1])


def test_a_light_file_fits_while_its_endpoints_are_in_use(rig, socket_folder):
    taken = socket_folder / "taken"
    taken.write_text("no socket")
    text = f"""
control: ipc://{taken}
platforms: {{plant: {{trajectory: {{live: {{on_stale: drop}}}}}}}}
sensors:
  imu: {{type: imu, rate: 100, platform: plant, late_after: 30 s}}
  late: {{type: barometer, rate: 10, phase: 1000 s, late_after: 30 s, publish: 'ipc://{taken}'}}
"""
    with socket.create_server(("127.0.0.1", 0)) as server:
        endpoint = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        report, headroom = fit(rig(text), "--publish", endpoint, "--duration=0.3s", status=0)
    assert headroom > 1
    assert "It fits" in report
    assert re.search(rf"{endpoint}( +[\d.]+%){{4}}\n", report)
    assert taken.read_text() == "no socket"


def test_rays_that_return_nothing_are_limited_by_computing(rig):
    text = """
world: {scene: [{box: [1, 1, 1], position: [0, 0, -50]}]}
sensors: {lidar: {type: lidar, rate: 100 kHz, beams: {count: 64}, columns: 1024}}
"""
    report, headroom = fit(rig(text), status=1)
    assert headroom < 1
    assert "Limiting stage: computing" in report
    assert "cannot keep up" in report


def test_a_flood_of_tiny_frames_is_limited_by_their_way_out(rig):
    report, headroom = fit(rig("sensors: {a: {type: analog, rate: 100 MHz}}"), status=1)
    assert headroom < 1
    assert re.search("Limiting stage: (encoding|releasing|transport)", report)


def test_headroom_is_not_enough_if_frames_come_late(rig):
    report, headroom = fit(rig(LIGHT.replace("30 s", "1 ns")), "--duration=0.2s", status=1)
    assert headroom > 1
    assert "imu: arrival p99 is" in report


def test_it_fits_with_keys(rig, tmp_path):
    for name in "rig", "laptop":
        hilsense("keygen", tmp_path / name)
    security = "\nsecurity: {key: rig.key, clients: [laptop.pub], publish: true}"
    assert "It fits" in fit(rig(LIGHT + security), "--duration=0.2s", status=0)[0]


@pytest.mark.parametrize("option", ["--duration=1s", "--backend=cpu"])
def test_its_options_need_it(rig, option):
    assert "no effect without --fit" in hilsense("check", rig(LIGHT), option, status=2).stderr


def test_a_file_that_needs_terabytes_does_not_fit(rig):
    text = "sensors: {eye: {type: camera, rate: 30, width: 6000, height: 6000, count: 10000}}"
    assert "It does not fit" in hilsense("check", rig(text), "--fit", status=1).stdout
