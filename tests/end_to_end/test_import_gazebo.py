"""`import` of Gazebo's worlds and models, and of URDF."""

import os

import numpy as np
import pytest
import yaml
from harness import ROOT, hilsense, read_csv
from PIL import Image
from scipy.spatial.transform import Rotation

pytestmark = pytest.mark.unpaced

ROBOT = (ROOT / "examples/robot/robot.urdf").read_text()
SQUARE = "v 0 -1 -1\nv 0 1 -1\nv 0 1 1\nv 0 -1 1\nvt 0 0\nvt 1 1\nf 1/1 2/2 3/2 4/1\n"
BOX = "<link name='l'><visual name='v'><geometry><box/></geometry></visual></link>"


def sdf(content):
    return f"<sdf version='1.9'>{content}</sdf>"


def model(content, name="m"):
    return sdf(f"<model name='{name}'>{content}</model>")


def world(content):
    return sdf(f"<world name='w'>{content}</world>")


def include(uri, more=""):
    return f"<include><uri>{uri}</uri>{more}</include>"


def visual(geometry, more=""):
    return f"<link name='l'><visual name='v'><geometry>{geometry}</geometry>{more}</visual></link>"


def sensor(kind, content="", name="s"):
    return f"<sensor name='{name}' type='{kind}'><update_rate>100</update_rate>{content}</sensor>"


def noisy(path, deviation):
    content = f"<noise type='gaussian'><stddev>{deviation}</stddev></noise>"
    for tag in reversed(path.split("/")):
        content = f"<{tag}>{content}</{tag}>"
    return content


@pytest.fixture
def imported(tmp_path):
    """Writes the files, imports those whose names begin with `main`, and gives the rate file."""

    def convert(files, *options, status=0, **variables):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        mains = [tmp_path / name for name in files if name.split("/")[-1].startswith("main")]
        environment = {"PATH": os.environ["PATH"], "HOME": tmp_path / "home"} | variables
        environment |= {key: value for key, value in os.environ.items() if "SAN_" in key}
        result = hilsense("import", *mains, *options, status=status, env=environment)
        (tmp_path / "rig.yaml").write_text(result.stdout)
        return yaml.safe_load(result.stdout), result.stderr

    return convert


@pytest.fixture
def run(tmp_path):
    def export(duration="1ms"):
        hilsense(
            "export", tmp_path / "rig.yaml", f"--duration={duration}", "--out", tmp_path / "out"
        )
        return tmp_path / "out"

    return export


def test_includes_nest_with_their_poses(imported):
    eye = "<pose>9 9 9 0 0 0</pose>"
    eye += f"<link name='lens'><pose>0.02 0 0 0 0 0</pose>{sensor('camera')}</link>"
    frame = "<link name='base'><pose>0 0 0.5 0 0 0</pose></link>"
    quad = (
        "<include merge='true'><uri>model://frame</uri></include>"
        + include(
            "model://eye",
            "<name>a</name><pose relative_to='base' degrees='1'>0.1 0 0 0 0 90</pose>",
        )
        + "<link name='tip'><pose relative_to='a::lens'>1 0 0 0 0 0</pose>"
        + f"{sensor('imu', name='imu')}</link>"
        + include(
            "model://eye",
            "<name>b</name><placement_frame>lens</placement_frame><pose>3 0 0 0 0 0</pose>",
        )
    )
    files = {
        "models/eye/model.config": "<model><sdf version='1.9'>old.sdf</sdf>"
        "<sdf version='1.10'>new.sdf</sdf></model>",
        "models/eye/old.sdf": "broken",
        "models/eye/new.sdf": model(eye),
        "models/frame/model.sdf": model(frame),
        "models/quad/model.sdf": model(quad, "quad"),
        "worlds/main.world": world(include("model://quad", "<pose>5 6 7 0 0 0</pose>")),
    }
    rig, _ = imported(files)
    mounts = {name: one["mount"]["position"] for name, one in rig["sensors"].items()}
    assert mounts == {"imu": [0.1, 1.02, 0.5], "s": [0.1, 0.02, 0.5], "s_2": [3, 0, 0]}
    assert rig["platforms"]["quad"]["position"] == [5, 6, 7]


FUEL = "https://fuel.example/1.0/Some Owner/models/Big%20Box"


@pytest.mark.parametrize(
    ("uri", "folder", "variable"),
    [
        ("model://box", "far/a/box", "GZ_SIM_RESOURCE_PATH"),
        ("model://box/", "far/a/box", "GAZEBO_MODEL_PATH"),
        ("model://box", "far/a/box", "--path"),
        ("package://box", "far/a/share/box", "AMENT_PREFIX_PATH"),
        ("model://box", "home/.gazebo/models/box", None),
        ("../parts/box", "near/parts/box", None),
        (FUEL, "home/.gz/fuel/fuel.example/some owner/models/big box/10", None),
        (FUEL + "/2", "far/a/fuel.example/some%20owner/models/big%20box/2", "GZ_FUEL_CACHE_PATH"),
    ],
)
def test_a_model_is_found_where_gazebo_finds_it(imported, tmp_path, uri, folder, variable):
    files = {f"{folder}/model.sdf": model(BOX), "near/worlds/main.sdf": world(include(uri))}
    files["home/.gz/fuel/fuel.example/some owner/models/big box/9/model.sdf"] = "broken"
    options = ["--path", tmp_path / "far/a"] if variable == "--path" else []
    variables = {variable: f"/nowhere:{tmp_path}/far/a"} if variable and not options else {}
    assert imported(files, *options, **variables)[0]["world"]["scene"] == [{"box": [1, 1, 1]}]


@pytest.mark.parametrize(
    ("geometry", "distance"),
    [
        ("<box><size>2 3 3</size></box>", 4),
        ("<sphere><radius>2</radius></sphere>", 3),
        ("<cylinder><radius>3</radius><length>0.5</length></cylinder>", 4.75),
        ("<capsule><radius>0.5</radius><length>3</length></capsule>", 3),
        ("<ellipsoid><radii>1 2 3</radii></ellipsoid>", 2),
        ("<plane><normal>0 1 1</normal><size>4 9</size></plane>", 5),
    ],
)
def test_a_one_ray_lidar_measures_a_shape(imported, run, geometry, distance):
    turn = "0 0 0" if "box" in geometry else "0 1.5707963268 0"
    ray = sensor(
        "gpu_lidar",
        "<lidar><scan><horizontal><samples>1</samples></horizontal>"
        "<vertical><samples>1</samples><resolution>0.01</resolution></vertical></scan></lidar>",
    )
    rig, _ = imported(
        {
            "main.world": world(
                f"<model name='t'><pose>5 0 0 {turn}</pose>{visual(geometry)}</model>"
            ),
            "main.sdf": model(f"<link name='l'>{ray}</link>"),
        }
    )
    assert rig["sensors"]["s"]["type"] == "range"
    assert read_csv(run() / "s.csv")["range"] == pytest.approx(distance, abs=2e-3)


OGRE = """material Other { }
material Mine/Paint
{
  technique { pass { texture_unit {
    texture green.png
  }}}
}"""


@pytest.mark.parametrize(
    ("material", "extra"),
    [
        ("<diffuse>0 1 0 1</diffuse>", ""),
        ("<script><uri>file://media/gazebo.material</uri><name>Gazebo/Green</name></script>", ""),
        ("<script><uri>model://m/materials/scripts</uri><name>Mine/Paint</name></script>", ""),
        ("<pbr><metal><albedo_map>materials/textures/green.png</albedo_map></metal></pbr>", ""),
        ("", "mtllib wall.mtl\nusemtl paint\n"),
    ],
    ids=["colour", "stock", "script", "pbr", "own"],
)
def test_a_camera_sees_a_meshs_material(imported, run, tmp_path, material, extra):
    (tmp_path / "m/materials/textures").mkdir(parents=True)
    Image.new("RGB", (2, 2), (0, 255, 0)).save(tmp_path / "m/materials/textures/green.png")
    mesh = "<mesh><uri>model://m/meshes/wall.obj</uri></mesh>"
    wall = visual(mesh, f"<pose>1 0 0 0 0 0</pose><material>{material}</material>")
    _, log = imported(
        {
            "m/meshes/wall.obj": "# Blender\n" + extra + SQUARE,
            "m/meshes/wall.mtl": "newmtl paint\nmap_Kd green.png\n",
            "m/materials/scripts/mine.material": OGRE,
            "m/model.sdf": model(wall),
            "main.world": world(f"<scene><ambient>1 1 1 1</ambient></scene>{include('model://m')}"),
            "main.sdf": model(f"<link name='l'>{sensor('camera')}</link>"),
        }
    )
    assert log == ""
    assert Image.open(run() / "s/000000.png").getpixel((160, 120)) == (0, 255, 0)


def test_a_submesh_is_taken_alone_and_centred(imported, run):
    parts = "o near\n" + SQUARE + "o far\nv 7 -1 -1\nv 7 1 -1\nv 7 0 1\nf 5 6 7\n"
    mesh = "<mesh><uri>two.obj</uri><submesh><name>far</name><center>true</center></submesh></mesh>"
    ray = sensor("ray", "<ray><scan><horizontal><samples>1</samples></horizontal></scan></ray>")
    imported(
        {
            "two.obj": parts,
            "main.world": model(visual(mesh, "<pose>9 0 0 0 0 0</pose>")),
            "main.sdf": model(f"<link name='l'>{ray}</link>"),
        }
    )
    assert read_csv(run() / "s.csv")["range"] == pytest.approx(9)


def test_a_world_keeps_its_place_its_sun_and_its_saved_poses(imported):
    place = "<latitude_deg>47.123456789</latitude_deg><longitude_deg>8.5</longitude_deg>"
    place += "<elevation>488</elevation><heading_deg>90</heading_deg>"
    rig, log = imported(
        {
            "main.world": world(
                f"<spherical_coordinates>{place}</spherical_coordinates>"
                + include("model://sun")
                + include("https://fuel.example/1.0/o/models/Ground Plane")
                + f"<model name='crate'><pose>1 0 0 0 0 0</pose>{BOX}</model>"
                + "<state><model name='crate'><pose>2 0 0 0 0 0</pose></model></state>"
            )
        }
    )
    assert rig["world"]["origin"] == {"latitude": 47.123456789, "longitude": 8.5, "altitude": 488}
    ground, crate = rig["world"]["scene"]
    assert ground["ground"] == 100 and crate["position"] == [0, 2, 0]
    assert float(rig["world"]["sun"]["azimuth"].split()[0]) == pytest.approx(
        np.degrees(np.arctan2(0.5, 0.1))
    )
    assert "it has no sensor" in log


@pytest.mark.parametrize(
    ("kind", "deviation", "metres"),
    [("navsat", 2e-5, None), ("navsat", 0.3, 0.3), ("gps", 2e-4, 2e-4)],
)
def test_a_navsats_horizontal_noise_is_in_degrees(imported, run, kind, deviation, metres):
    gnss = sensor(kind, noisy(f"{kind}/position_sensing/horizontal", deviation))
    place = "<spherical_coordinates><latitude_deg>60</latitude_deg></spherical_coordinates>"
    imported({"main.sdf": model(f"<link name='l'>{gnss}</link>"), "main.world": world(place)})
    fixes = read_csv(run("30s") / "s.csv")
    degree = np.array([111_412, 55_800])  # of latitude and of longitude, there
    found = [fixes["latitude"].std(), fixes["longitude"].std()]
    assert found == pytest.approx(metres / degree if metres else [deviation] * 2, rel=0.05)


@pytest.mark.parametrize(("deviation", "tesla"), [(2e-3, 2e-7), (2e-7, 2e-7)])
def test_a_magnetometers_noise_may_be_in_gauss(imported, run, deviation, tesla):
    compass = sensor("magnetometer", noisy("magnetometer/x", deviation))
    imported({"main.sdf": model(f"<link name='l'>{compass}</link>")})
    assert read_csv(run("30s") / "s.csv")["field_x"].std() == pytest.approx(tesla, rel=0.05)


def test_a_urdf_stands_on_the_floor_with_its_tree_and_its_package(imported):
    urdf = ROBOT.replace('<origin xyz="0 0 0.1"/>', '<origin xyz="0.3 0 0" rpy="0 0 0"/>')
    urdf = urdf.replace('<origin xyz="0 0 0.05"/>', '<origin xyz="0 0.1 0" rpy="0.1 0.2 0.3"/>')
    urdf = urdf.replace(
        '<box size="0.5 0.3 0.16"/>',
        '<mesh filename="package://bot_description/a.obj" scale="1 0.1 0.1"/>',
    )
    rig, log = imported(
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


def test_gazebo_classics_plugins_give_the_names(imported):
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
    rig, log = imported({"main.sdf": model(f"<link name='l'>{''.join(sensors)}</link>{drive}")})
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


def test_an_ackermann_plugin_becomes_a_car(imported):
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
    rig, log = imported({"main.sdf": model(BOX + parts + plugin)})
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


def test_a_second_robot_gets_names_of_its_own(imported):
    rig, log = imported({"main1.urdf": ROBOT, "main2.urdf": ROBOT})
    assert log.count("it starts where another robot does") == 1
    assert [plant["ros"]["command"] for plant in rig["plants"].values()] == [
        "cmd_vel",
        "bot_2/cmd_vel",
    ]
    assert rig["sensors"]["bot_2/lidar"]["ros"] == {"topic": "bot_2/scan", "frame": "bot_2/laser"}


def test_whatever_is_dropped_is_named(imported, tmp_path):
    lines = [
        include("model://absent"),
        f"<model name='a'>{visual('<mesh><uri>model://a/gone.stl</uri></mesh>')}</model>",
        f"<model name='b'>{visual('<mesh><uri>bad.stl</uri></mesh>')}</model>",
        f"<model name='c'>{visual('<heightmap/>')}</model>",
        "<light name='bulb' type='point'/>",
        "<actor name='walker'/>",
        "<model name='d'><link name='fence'><collision name='c'/></link></model>",
        f"<model name='e'>{BOX.replace('</link>', sensor('camera') + '</link>')}</model>",
    ]
    _, log = imported({"main.world": world("\n" + "\n".join(lines)), "bad.stl": "nonsense"})
    causes = [
        f"sought as {tmp_path}/absent",
        f"{tmp_path}/a/gone.stl",
        "bad.stl",
        "heightmap",
        "'bulb'",
        "'walker'",
        "'fence'",
        "would block the view of 's'",
    ]
    for number, cause in enumerate(causes, 2):
        (line,) = (
            line for line in log.splitlines() if f"main.world:{number}: not carried over" in line
        )
        assert cause in line


BOMB = {f"m{i}/model.sdf": model(include(f"model://m{i + 1}") * 10) for i in range(12)}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {
                "main.sdf": world(include("model://a")),
                "a/model.sdf": model(include("model://b")),
                "b/model.sdf": model("\n" + include("model://a")),
            },
            "b/model.sdf:2: it includes itself",
        ),
        ({"main.sdf": world(include("model://m0")), **BOMB}, "over 200000 parts"),
        ({"main.sdf": sdf("<model>" * 99 + "</model>" * 99)}, "nested too deep"),
        (
            {"main.sdf": model("<link name='l'><pose relative_to='l'/></link>")},
            "relative to itself",
        ),
        ({"main.xacro": ROBOT.replace("<link", "<xacro:property/><link", 1)}, ":11: this is xacro"),
        ({"main.urdf": ROBOT.replace("0.5 0.3", "${length} 0.3")}, "'xacro robot.urdf.xacro"),
        (
            {"main.urdf": ROBOT.replace('<child link="laser"/>', '<child link="lazer"/>')},
            "no link 'lazer'",
        ),
        (
            {
                "main.urdf": ROBOT.replace(
                    '<link name="base_footprint"/>', '<link name="base_footprint"/><link name="x"/>'
                )
            },
            "no joint leads",
        ),
        ({"main.urdf": ROBOT.replace("0.5 0.3", "0,5 0,3")}, ":15: a part of size is '0,5'"),
        ({"main1.sdf": world(""), "main2.sdf": world("")}, "only one world"),
    ],
    ids=["cycle", "bomb", "deep", "frame", "macro", "expression", "link", "forest", "comma", "two"],
)
def test_what_cannot_be_read_is_refused(imported, files, cause):
    rig, log = imported(files, status=2)
    assert rig is None and cause in log
