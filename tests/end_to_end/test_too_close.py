"""What lies inside `min_range`, for each ray sensor and each way out of the program."""

import math

import numpy as np
import pytest
from harness import END, hilsense, json_lines, parse_all
from PIL import Image
from recordings import record
from rosbags.highlevel import AnyReader

NEAR = "{box: [0.05, 4, 4], position: [0.175, 0, 0], label: 1, colour: [1, 0, 0], %s}"
FAR = "{box: [1, 9, 9], position: [8.5, 0, 0], label: 2, colour: [0, 1, 0]}"
EYE = "type: camera, width: 1, height: 1, fov: 1 deg"
SENSORS = {
    "range": "type: range",
    "lidar": "type: lidar, columns: 4, beams: {elevations: [0]}",
    "radar": "type: radar, fov: 5 deg",
    "depth": EYE + ", output: depth",
    "labels": EYE + ", output: labels",
    "colour": EYE,
}
ONCE = ("--duration=1s", "--speed=max", "--wait-for=1")


def room(carrier="", names=SENSORS, platform="platform: car"):
    sensors = (
        f"{name}: {{{SENSORS[name]}, rate: 1, min_range: 0.3, {platform}}}" for name in names
    )
    return (
        f"world: {{scene: [{NEAR % carrier}, {FAR}]}}\nplatforms: {{car: {{}}, van: {{}}}}\n"
        f"sensors: {{{', '.join(sensors)}}}"
    )


@pytest.mark.parametrize(
    ("carrier", "platform", "is_blocked"),
    [
        ("", "", True),
        ("", "platform: car", True),
        ("platform: van", "platform: car", True),
        ("platform: car", "", True),
        ("platform: car", "platform: car", False),
    ],
)
def test_all_but_its_own_vehicle_blocks_a_sensor(
    simulator, subscribe, carrier, platform, is_blocked
):
    run = simulator(room(carrier, platform=platform), *ONCE)
    bodies, _ = subscribe(run.endpoint, END, *SENSORS).until_end()

    def frame(name, message):
        return parse_all(message, bodies[name + "/"])[0]

    distance = pytest.approx(-math.inf if is_blocked else 8)
    assert frame("range", "Range").range[0] == distance
    assert np.frombuffer(frame("depth", "Image").data, np.float32)[0] == distance
    assert (not frame("lidar", "PointCloud").data) == is_blocked
    assert (not frame("radar", "Radar").range) == is_blocked
    assert frame("labels", "Image").data[0] == (1 if is_blocked else 2)
    red, green, _ = frame("colour", "Image").data
    assert (red > green) == is_blocked


def test_another_member_of_its_fleet_blocks_a_sensor(simulator, subscribe):
    run = simulator(
        f"world: {{scene: [{{box: [0.1, 1, 1], platform: car}}, {FAR}]}}\n"
        "platforms: {car: {count: 2, spread: {distance: 0.2}}}\n"
        "sensors: {range: &near {type: range, rate: 1, min_range: 0.3, platform: car},"
        f" depth: {{<<: *near, {SENSORS['depth']}}}}}",
        *ONCE,
    )
    bodies, _ = subscribe(run.endpoint, END, "range", "depth").until_end()
    expected = pytest.approx([-math.inf, 7.8])
    assert list(parse_all("Range", bodies["range/"])[0].range) == expected
    images = parse_all("Image", bodies["depth/0/"] + bodies["depth/1/"])
    assert [np.frombuffer(image.data, np.float32)[0] for image in images] == expected


def test_a_sensor_sees_past_the_surface_that_it_lies_on(exported):
    tables = exported(
        f"world: {{scene: [{{ground: 50}}, {FAR}]}}\nsensors: {{up: {{type: range, rate: 1,"
        " min_range: 0.3, mount: {rpy: [0, -10 deg, 0]}}}",
        1,
    )
    assert tables["up"]["range"] == pytest.approx(8 / math.cos(math.radians(10)))


def test_faults_and_export_keep_it_too_close(rig, tmp_path):
    faults = "\nfaults: [{sensor: range, kind: scale, factor: -1},"
    faults += " {sensor: depth, kind: offset, value: 1}]"
    hilsense("export", rig(room() + faults), "--duration=1s", "--out", tmp_path / "out")
    assert (tmp_path / "out/range.csv").read_text().split()[1] == "0,0,-inf"
    assert Image.open(tmp_path / "out/depth/000000.png").getpixel((0, 0)) == 0


@pytest.mark.parametrize(("scene", "shown"), [(NEAR % "", "-Infinity"), ("", None)])
def test_json_tells_too_close_from_nothing_in_reach(simulator, scene, shown):
    run = simulator(room(names=["range"]), *ONCE, f"--set=world.scene=[{scene}]")
    (frame,) = json_lines(hilsense("echo", "range", "--connect", run.endpoint).stdout)
    assert frame["range"] == [shown]


def test_ros_gets_minus_infinity_as_rep_117_asks(simulator, tmp_path):
    record(simulator(room(names=["range"]), *ONCE), tmp_path / "room.mcap", "--ros2")
    with AnyReader([tmp_path / "room.mcap"]) as reader:
        ((connection, _, data),) = (one for one in reader.messages() if one[0].topic == "/range")
        assert reader.deserialize(data, connection.msgtype).range == -math.inf
