"""`import` of a robot's sensors and plugins, from SDF and URDF."""

import numpy as np
import pytest
from harness import read_csv
from scipy.spatial.transform import Rotation
from sdf_text import BOX, ROBOT, SQUARE, model, noisy, sensor, visual, world


@pytest.mark.parametrize(
    ("kind", "deviation", "metres"),
    [("navsat", 2e-5, None), ("navsat", 0.3, 0.3), ("gps", 2e-4, 2e-4)],
)
def test_a_navsats_horizontal_noise_is_in_degrees(
    imported_sdf, rig_export, kind, deviation, metres
):
    gnss = sensor(kind, noisy(f"{kind}/position_sensing/horizontal", deviation))
    place = "<spherical_coordinates><latitude_deg>60</latitude_deg></spherical_coordinates>"
    imported_sdf({"main.sdf": model(f"<link name='l'>{gnss}</link>"), "main.world": world(place)})
    fixes = read_csv(rig_export("30s") / "s.csv")
    degree = np.array([111_412, 55_800])  # of latitude and of longitude, there
    found = [fixes["latitude"].std(), fixes["longitude"].std()]
    assert found == pytest.approx(metres / degree if metres else [deviation] * 2, rel=0.05)


@pytest.mark.parametrize(("deviation", "tesla"), [(2e-3, 2e-7), (2e-7, 2e-7)])
def test_a_magnetometers_noise_may_be_in_gauss(imported_sdf, rig_export, deviation, tesla):
    compass = sensor("magnetometer", noisy("magnetometer/x", deviation))
    imported_sdf({"main.sdf": model(f"<link name='l'>{compass}</link>")})
    assert read_csv(rig_export("30s") / "s.csv")["field_x"].std() == pytest.approx(tesla, rel=0.05)


def test_a_urdf_stands_on_the_floor_with_its_tree_and_its_package(imported_sdf):
    urdf = ROBOT.replace('<origin xyz="0 0 0.1"/>', '<origin xyz="0.3 0 0" rpy="0 0 0"/>')
    urdf = urdf.replace('<origin xyz="0 0 0.05"/>', '<origin xyz="0 0.1 0" rpy="0.1 0.2 0.3"/>')
    urdf = urdf.replace(
        '<box size="0.5 0.3 0.16"/>',
        '<mesh filename="package://bot_description/a.obj" scale="1 0.1 0.1"/>',
    )
    rig, log = imported_sdf(
        {
            "main.world": model(visual("<box><size>9 9 0.1</size></box>")),
            "checkout/package.xml": "<package><name>bot_description</name>"
            "<a b='${prefix}'/></package>",
            "checkout/a.obj": SQUARE,
            "checkout/urdf/main.urdf": urdf,
        }
    )
    assert log == "" and rig["bridges"] == {"ros": {"protocol": "ros2"}}
    assert rig["platforms"]["bot"]["position"] == [0, 0, 0.15]
    assert rig["plants"]["bot_base"]["axle"] == [0.3, 0, 0]
    mount = rig["sensors"]["imu"]["mount"]
    turn = Rotation.from_euler(
        "xyz", [float(angle.split()[0]) for angle in mount["rpy"]], degrees=True
    )
    assert mount["position"] == [0.3, 0.1, 0] and turn.as_euler("xyz") == pytest.approx(
        [0.1, 0.2, 0.3]
    )
    (body,) = (item for item in rig["world"]["scene"] if "mesh" in item)
    assert (body["platform"], body["colour"]) == ("bot", [1, 0.5, 0])


def test_gazebo_classics_plugins_give_the_names(imported_sdf):
    def plugin(kind, content):
        return f"<plugin name='p' filename='libgazebo_ros_{kind}.so'>{content}</plugin>"

    ros = "<ros><namespace>/r1</namespace><remapping>%s</remapping></ros>"
    fan = "<ray><scan><horizontal><min_angle>-0.1</min_angle>"
    fan += "<max_angle>0.1</max_angle></horizontal></scan></ray>"
    sonar = (
        "<output_type>sensor_msgs/Range</output_type><radiation_type>ultrasound</radiation_type>"
    )
    eyes = "<camera name='left'/><camera name='right'><pose>0 -0.07 0 0 0 0</pose></camera>"
    sensors = [
        sensor(
            "ray",
            fan + plugin("ray_sensor", ros % "~/out:=scan" + "<frame_name>laser</frame_name>"),
            "a",
        ),
        sensor("ray", fan + plugin("ray_sensor", sonar), "b"),
        sensor("depth", plugin("camera", ros % "c/image_raw:=/rgb/image"), "c"),
        sensor("multicamera", eyes + plugin("camera", "<camera_name>pair</camera_name>"), "d"),
    ]
    keys = "<wheel_diameter>0.3</wheel_diameter><publish_odom_tf>false</publish_odom_tf>"
    drive = plugin("diff_drive", ros % "cmd_vel:=go" + keys) + plugin("control", "")
    rig, log = imported_sdf({"main.sdf": model(f"<link name='l'>{''.join(sensors)}</link>{drive}")})
    assert "span 0.2 by 0 rad, and become a round cone" in log
    assert "add a plant of type 'drive'" in log
    assert rig["sensors"]["b"]["ros"]["radiation"] == "ultrasound"
    assert rig["plants"]["m_base"]["ros"]["publish_tf"] is False
    assert {name: one["ros"]["topic"] for name, one in rig["sensors"].items()} == {
        "a": "r1/scan",
        "b": "p/out",
        "c": "rgb/image",
        "c_depth": "r1/c/depth/image_raw",
        "d_left": "pair/left/image_raw",
        "d_right": "pair/right/image_raw",
    }
    a, b = rig["sensors"]["a"], rig["sensors"]["b"]
    assert (a["ros"]["frame"], b["type"], b["fov"]) == ("laser", "range", "0.2 rad")
    assert rig["sensors"]["d_right"]["left"] == "d_left"
    plant = rig["plants"]["m_base"]
    assert (plant["wheel_radius"], plant["ros"]["command"], plant["ros"]["odometry"]) == (
        0.15,
        "r1/go",
        "r1/odom",
    )


def test_an_ackermann_plugin_becomes_a_car(imported_sdf):
    parts = ""
    for name, x, y in [("rl", -1, 0.8), ("rr", -1, -0.8), ("sl", 1.5, 0.8), ("sr", 1.5, -0.8)]:
        parts += f"<link name='w{name}'><pose>{x} {y} 0.3 0 0 0</pose></link>"
        parts += (
            f"<joint name='{name}' type='revolute'><parent>l</parent><child>w{name}</child></joint>"
        )
    keys = {
        "left_joint": "rl",
        "right_joint": "rr",
        "left_steering_joint": "sl",
        "right_steering_joint": "sr",
        "steering_limit": 0.5,
        "wheel_radius": 0.3,
        "min_velocity": -1,
        "max_jerk": 4,
    }
    content = "".join(f"<{key}>{value}</{key}>" for key, value in keys.items())
    plugin = f"<plugin name='car' filename='gz-sim-ackermann-steering-system'>{content}</plugin>"
    rig, log = imported_sdf({"main.sdf": model(BOX + parts + plugin)})
    wanted = {
        "steering": "ackermann",
        "wheelbase": 2.5,
        "wheel_separation": 1.6,
        "axle": [-1, 0, 0],
        "max_steering_angle": "0.5 rad",
        "max_reverse_speed": 1,
    }
    assert wanted.items() <= rig["plants"]["m_base"].items()
    assert "not carried over: car/max_jerk" in log


def test_a_second_robot_gets_names_of_its_own(imported_sdf):
    rig, log = imported_sdf({"main1.urdf": ROBOT, "main2.urdf": ROBOT})
    assert log.count("it starts where another robot does") == 1
    assert [plant["ros"]["command"] for plant in rig["plants"].values()] == [
        "cmd_vel",
        "bot_2/cmd_vel",
    ]
    assert rig["sensors"]["bot_2/lidar"]["ros"] == {"topic": "bot_2/scan", "frame": "bot_2/laser"}
