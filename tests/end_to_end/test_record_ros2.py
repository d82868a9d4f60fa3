"""`record --ros2`, decoded by rosbags with its own definitions of ROS 2 Jazzy's messages."""

import collections
import re

import numpy as np
import pytest
from evo.tools.file_interface import read_bag_trajectory
from harness import ANY_PORT, Process, hilsense
from recordings import record
from ros import JAZZY, xyz
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from rosbags.typesys import get_types_from_msg
from scipy.spatial.transform import Rotation

NEW_YEAR_S = 1_767_225_600
WALL_X = 20

# A car that drives east toward a wall at 10 m/s, with every sensor askew on it.
CAR = """
world:
  origin: {latitude: 47, longitude: 8.5, altitude: 488, geoid_separation: 47}
  magnetic_field: {north: 20 uT, east: 5 uT, down: 45 uT}
  scene: [{box: [1, 400, 400], position: [20.5, 0, 0]}]
platforms:
  car: {trajectory: {line: {velocity: [10, 0, 0]}}, truth_rate: 100 Hz}
  ring: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}, truth_rate: 10 Hz, count: 2}
sensors:
  car/imu: {type: imu, rate: 100, block: 5, platform: car, clock: {offset: 3 ms}}
  car/gnss: {type: gnss, rate: 10, platform: car}
  car/compass: {type: magnetometer, rate: 10, platform: car}
  car/baro: {type: barometer, rate: 10, platform: car}
  car/wheel: {type: encoder, rate: 10, platform: car, wheel_radius: 0.1 m, counts_per_turn: 1024}
  car/sonar: {type: range, rate: 10, platform: car}
  car/lidar: &lidar
    type: lidar
    rate: 10
    platform: car
    mount: &askew {position: [1, 0.5, 2], rpy: [10 deg, 5 deg, 20 deg]}
    beams: {count: 4, lowest: -15 deg, highest: 15 deg}
    columns: 90
    max_range: 60 m
  car/ranges: {<<: *lidar, output: range_image}
  car/radar: {type: radar, rate: 10, platform: car, mount: *askew}
  car/depth: {type: camera, output: depth, rate: 10, platform: car, mount: *askew,
              width: 32, height: 24, fov: 60 deg}
  car/right: {type: camera, rate: 10, platform: car, width: 32, height: 24, left: car/left,
              mount: {position: [0, -0.12, 0]}, ros: {topic: /stereo/right/raw, frame: right_eye}}
  car/left: {type: camera, rate: 10, platform: car, width: 32, height: 24}
  car/flat: &flat {type: lidar, rate: 10, platform: car, mount: {rpy: [0, 0, 20 deg]}, columns: 90,
                   beams: {count: 1, lowest: 0, highest: 0}, min_range: 0.2, max_range: 60}
  car/fan: {<<: *flat, spin: clockwise, fov: 90 deg, output: range_image, ros: {topic: scan}}
  car/pitot: {type: airspeed, rate: 10, platform: car}
  car/flow: {type: optical_flow, rate: 10, platform: car, mount: {rpy: [0, -90 deg, 0]}}
  car/twin: {type: gnss, rate: 10, platform: car, second_antenna: {position: [0, 1, 0]}}
  noisy/imu: {type: imu, rate: 100, gyro: {noise_density: [0.01, 0.02, 0.03]}, orientation: true,
              orientation_noise: 0.05 rad, accel: {noise_density: 0.04}}
  noisy/sonar: {type: range, rate: 100, fov: 0.5 rad, min_range: 0.3, max_range: 25,
                noise_density: 0.002, ros: {radiation: ultrasound}}
  ring/imu: {type: imu, rate: 10, platform: ring, count: 2}
  pair/0: {type: imu, rate: 10, ros: {frame: first}}
  pair/1: {type: imu, rate: 10, count: 2}
  3-axis µ: {type: analog, rate: 100, count: 3, block: 2, signal: [{constant: 1.5}]}
  3_axis_: {type: analog, rate: 100}
faults:
  - {sensor: ring/imu, kind: dropout, instances: [1], from: 0.1 s, until: 0.3 s}
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ros2")
    (folder / "car.yaml").write_text(CAR)
    options = ("--duration", "0.5s", "--speed", "max", "--wait-for", 1, "--print-endpoint")
    with Process("run", folder / "car.yaml", "--publish", ANY_PORT, *options) as run:
        try:
            assert "warning" not in record(run, folder / "car.mcap", "--ros2").stderr
        finally:
            run.kill()
    return folder / "car.mcap"


@pytest.fixture(scope="module")
def bag(path):
    topics = {}
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            message = JAZZY.deserialize_cdr(data, connection.msgtype)
            assert bytes(JAZZY.serialize_cdr(message, connection.msgtype)) == data
            topics.setdefault(connection.topic, []).append(message)
    return topics


def stamp_ns(message):
    return (message.header.stamp.sec - NEW_YEAR_S) * 10**9 + message.header.stamp.nanosec


def links_at(bag, time_ns):
    links = [link for topic in ("/tf_static", "/tf") for m in bag[topic] for link in m.transforms]
    return {link.child_frame_id: link for link in links if stamp_ns(link) <= time_ns}


def in_world(bag, message, points):
    links = links_at(bag, stamp_ns(message))
    frame = message.header.frame_id
    while frame != "world":
        turn, shift = links[frame].transform.rotation, links[frame].transform.translation
        points = Rotation.from_quat([*xyz(turn), turn.w]).apply(points) + xyz(shift)
        frame = links[frame].header.frame_id
    return points


def points_of(cloud):
    formats = {2: "u1", 4: "<u2", 7: "<f4"}
    layout = {field.name: (formats[field.datatype], field.offset) for field in cloud.fields}
    points = cloud.data.view(np.dtype(layout))
    assert len(points) == cloud.width * cloud.height
    assert cloud.row_step == cloud.width * points.itemsize == cloud.width * cloud.point_step
    return points, np.column_stack([points[axis] for axis in "xyz"]).astype(float)


def test_the_definitions_and_names_are_those_of_ros(path):
    with AnyReader([path]) as reader:
        connections = {connection.topic: connection for connection in reader.connections}
        assert len(connections) == len(reader.connections)
    for topic, connection in connections.items():
        assert re.fullmatch(r"(/[A-Za-z]\w*)+", topic, re.ASCII) and "__" not in topic
        for name, definition in get_types_from_msg(
            connection.msgdef.data, connection.msgtype
        ).items():
            assert definition == JAZZY.fielddefs[name]
    (qos,) = connections["/tf_static"].ext.offered_qos_profiles
    assert qos.durability == QosDurability.TRANSIENT_LOCAL


def test_a_block_becomes_messages_stamped_by_the_sensors_clock(bag):
    assert [stamp_ns(imu) for imu in bag["/car/imu"]] == [k * 10**7 + 3 * 10**6 for k in range(50)]
    imu = bag["/car/imu"][7]
    assert xyz(imu.linear_acceleration) == pytest.approx([0, 0, 9.80665])
    assert imu.orientation_covariance[0] == -1


def test_readings_are_in_the_units_of_ros(bag):
    fix = bag["/car/gnss"][0]
    assert (fix.latitude, fix.longitude, fix.altitude) == pytest.approx((47, 8.5, 488 + 47))
    assert fix.status.status == fix.status.STATUS_FIX
    assert xyz(bag["/car/gnss/velocity"][0].twist.linear) == pytest.approx([10, 0, 0], abs=1e-4)
    assert xyz(bag["/car/compass"][0].magnetic_field) == pytest.approx([5e-6, 20e-6, -45e-6])
    assert bag["/car/baro"][0].fluid_pressure == pytest.approx(95_599, abs=10)  # ISA at 488 m
    assert bag["/car/baro/temperature"][0].temperature == pytest.approx(25, abs=15)
    assert [sonar.range for sonar in bag["/car/sonar"]] == pytest.approx([20, 19, 18, 17, 16])
    assert bag["/car/wheel"][1].data[0] == pytest.approx(1024 / (2 * np.pi * 0.1), abs=1)
    array = bag["/n3_axis_"][0]
    assert [axis.size for axis in array.layout.dim] == [2, 3] and list(array.data) == [1.5] * 6
    assert len(bag["/n3_axis_2"]) == 50


def test_odometry_has_its_velocity_in_the_body(bag):
    odometry = bag["/truth/ring/n0"][4]
    assert odometry.child_frame_id == "ring/n0/base_link"
    assert xyz(odometry.pose.pose.position) == pytest.approx(
        [10 * np.sin(0.2), 10 - 10 * np.cos(0.2), 0]
    )
    assert xyz(odometry.twist.twist.linear) == pytest.approx([5, 0, 0], abs=1e-9)
    assert xyz(odometry.twist.twist.angular) == pytest.approx([0, 0, 0.5])


def test_each_instance_hangs_from_its_own_member_of_a_fleet(bag):
    links = links_at(bag, 0)
    parents = [links[bag[f"/ring/imu/n{i}"][0].header.frame_id].header.frame_id for i in range(4)]
    assert parents == ["ring/n0/base_link"] * 2 + ["ring/n1/base_link"] * 2


def test_numbered_sensors_are_not_taken_for_parts_of_one(bag):
    assert bag["/pair/n0"][0].header.frame_id == "first"


def test_a_sample_that_a_fault_removed_has_no_message(bag):
    assert [stamp_ns(imu) // 10**8 for imu in bag["/ring/imu/n1"]] == [0, 3, 4]
    assert len(bag["/ring/imu/n2"]) == 5


@pytest.mark.parametrize("topic", ["/car/lidar", "/car/ranges"])
def test_the_transforms_put_a_cloud_on_the_wall(bag, topic):
    cloud = bag[topic][3]
    fields, points = points_of(cloud)
    hits = np.isfinite(points[:, 0])
    assert hits.sum() > 100 and cloud.is_dense == hits.all()
    east = in_world(bag, cloud, points[hits])[:, 0] + 10 * fields["time"][hits]
    assert east == pytest.approx(WALL_X, abs=0.002)


def test_the_transforms_put_a_radars_detections_on_the_wall(bag):
    cloud = bag["/car/radar"][3]
    fields, points = points_of(cloud)
    assert len(points) > 0 and (fields["range_rate"] < 0).all()
    assert in_world(bag, cloud, points)[:, 0] == pytest.approx(WALL_X, abs=0.5)


def test_camera_info_and_the_optical_frame_put_a_depth_image_on_the_wall(bag):
    image, info = bag["/car/depth/image_raw"][3], bag["/car/depth/camera_info"][3]
    assert (image.encoding, image.step, image.header) == ("32FC1", 4 * 32, info.header)
    assert (info.distortion_model, list(info.d)) == ("plumb_bob", [0] * 5)
    assert (info.p.reshape(3, 4)[:, :3] == info.k.reshape(3, 3)).all()
    rows, columns = np.mgrid[: info.height, : info.width].reshape(2, -1)
    rays = np.linalg.solve(info.k.reshape(3, 3), [columns, rows, np.ones_like(rows)])
    points = (rays * image.data.view("<f4")).T
    assert in_world(bag, image, points)[:, 0] == pytest.approx(WALL_X, abs=0.001)


def test_a_platform_without_truth_is_warned_of(simulator, tmp_path):
    text = "platforms: {car: {trajectory: {line: {velocity: [1, 0, 0]}}}}\n"
    text += "sensors: {imu: {type: imu, rate: 10, platform: car}}"
    run = simulator(text, "--duration", "1s", "--speed", "max", "--wait-for", 1)
    assert "give it a truth_rate" in record(run, tmp_path / "out.mcap", "--ros2").stderr


@pytest.mark.parametrize("topic", ["/car/flat/scan", "/scan"])
def test_a_planar_lidar_has_a_scan_too(bag, topic):
    scan = bag[topic][3]
    steps = np.arange(len(scan.ranges))
    angles = scan.angle_min + scan.angle_increment * steps
    assert angles[-1] == pytest.approx(scan.angle_max, abs=1e-5) and len(steps) == 90
    assert (scan.range_min, scan.range_max, scan.scan_time) == pytest.approx((0.2, 60, 0.1))
    hits = np.isfinite(scan.ranges)
    assert hits.sum() > 30 and (scan.ranges[~hits] == np.inf).all()
    points = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])[hits]
    east = in_world(bag, scan, points * scan.ranges[hits, None])[:, 0]
    assert east + 10 * scan.time_increment * steps[hits] == pytest.approx(WALL_X, abs=0.002)
    assert len(bag["/car/flat"]) == len(bag["/scan/points"]) == 5


def test_covariances_and_limits_come_from_the_settings(bag):
    imu, sonar = bag["/noisy/imu"][0], bag["/noisy/sonar"][0]
    assert imu.angular_velocity_covariance == pytest.approx(np.diag([0.01, 0.04, 0.09]).ravel())
    assert imu.linear_acceleration_covariance == pytest.approx(0.16 * np.eye(3).ravel())
    assert imu.orientation_covariance == pytest.approx(0.0025 * np.eye(3).ravel())
    figures = (sonar.field_of_view, sonar.min_range, sonar.max_range, sonar.variance)
    assert figures == pytest.approx((0.5, 0.3, 25, 4e-4))
    assert sonar.radiation_type == sonar.ULTRASOUND
    assert bag["/car/sonar"][0].radiation_type == sonar.INFRARED


def test_a_right_camera_has_its_baseline_and_its_own_names(bag):
    info, image = bag["/stereo/right/camera_info"][0], bag["/stereo/right/raw"][0]
    assert info.p[3] == pytest.approx(-16 * 0.12) and bag["/car/left/camera_info"][0].p[3] == 0
    assert image.header.frame_id == "right_eye"
    assert in_world(bag, image, [0, 0, 1]) == pytest.approx([1, -0.12, 0])


def test_airspeed_flow_and_heading(bag):
    assert bag["/car/pitot"][0].fluid_pressure == pytest.approx(1.1686 * 10**2 / 2, rel=2e-3)
    assert xyz(bag["/car/flow"][2].twist.angular) == pytest.approx([0, 0, 0], abs=1e-6)
    assert xyz(bag["/car/twin/heading"][0].quaternion) == pytest.approx([0, 0, 0], abs=0.02)


def test_a_folder_is_a_bag_from_which_evo_takes_the_truth(simulator, tmp_path):
    run = simulator(CAR, "--duration", "0.5s", "--speed", "max", "--wait-for", 1)
    record(run, f"{tmp_path}/a 'bag'/", "--ros2")
    with AnyReader([tmp_path / "a 'bag'"]) as reader:
        counts = collections.Counter(connection.topic for connection, _, _ in reader.messages())
        assert counts == {
            connection.topic: connection.msgcount for connection in reader.connections
        }
        for connection in reader.connections:
            assert connection.digest == JAZZY.hash_rihs01(connection.msgtype)
        assert reader.topics["/tf_static"].connections[0].ext.offered_qos_profiles
        truth = read_bag_trajectory(reader.readers[0], "/truth/car")
    assert truth.positions_xyz[:, 0] == pytest.approx(
        10 * (truth.timestamps - NEW_YEAR_S), abs=1e-5
    )

    before = (tmp_path / "a 'bag'/metadata.yaml").read_text()
    run = simulator(CAR, "--duration", "0.1s", "--speed", "max", "--wait-for", 1)
    assert "is another bag's" in record(run, tmp_path / "a 'bag'/other.mcap", "--ros2").stderr
    assert (tmp_path / "a 'bag'/metadata.yaml").read_text() == before


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("left: lfet", "did you mean 'left'"),
        ("left: left, mount: {position: [0, 0.1, 0]}", "its mount is not to the left"),
        ("left: right", "its mount is not to the left"),
    ],
)
def test_a_stereo_pair_must_be_one(rig, right, cause):
    text = (
        f"sensors: {{left: {{type: camera, rate: 1}}, right: {{type: camera, rate: 1, {right}}}}}"
    )
    assert cause in hilsense("check", rig(text), status=2).stderr


def test_replay_names_the_tool_that_plays_it(path):
    assert "ros2 bag play" in hilsense("replay", path, "--publish", ANY_PORT, status=2).stderr
    assert "name the MCAP file in it" in hilsense("replay", path.parent, status=2).stderr
