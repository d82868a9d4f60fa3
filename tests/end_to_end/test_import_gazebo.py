"""`import` of Gazebo's worlds and models: where they are found, what they look like, and faults."""

import numpy as np
import pytest
from harness import read_csv
from PIL import Image
from sdf_text import BOX, ROBOT, SQUARE, include, model, sdf, sensor, visual, world


def test_includes_nest_with_their_poses(imported_sdf):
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
    rig, _ = imported_sdf(files)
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
def test_a_model_is_found_where_gazebo_finds_it(imported_sdf, tmp_path, uri, folder, variable):
    files = {f"{folder}/model.sdf": model(BOX), "near/worlds/main.sdf": world(include(uri))}
    files["home/.gz/fuel/fuel.example/some owner/models/big box/9/model.sdf"] = "broken"
    options = ["--path", tmp_path / "far/a"] if variable == "--path" else []
    variables = {variable: f"/nowhere:{tmp_path}/far/a"} if variable and not options else {}
    assert imported_sdf(files, *options, **variables)[0]["world"]["scene"] == [{"box": [1, 1, 1]}]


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
def test_a_one_ray_lidar_measures_a_shape(imported_sdf, rig_export, geometry, distance):
    turn = "0 0 0" if "box" in geometry else "0 1.5707963268 0"
    ray = sensor(
        "gpu_lidar",
        "<lidar><scan><horizontal><samples>1</samples></horizontal>"
        "<vertical><samples>1</samples><resolution>0.01</resolution></vertical></scan></lidar>",
    )
    rig, _ = imported_sdf(
        {
            "main.world": world(
                f"<model name='t'><pose>5 0 0 {turn}</pose>{visual(geometry)}</model>"
            ),
            "main.sdf": model(f"<link name='l'>{ray}</link>"),
        }
    )
    assert rig["sensors"]["s"]["type"] == "range"
    assert read_csv(rig_export() / "s.csv")["range"] == pytest.approx(distance, abs=2e-3)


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
def test_a_camera_sees_a_meshs_material(imported_sdf, rig_export, tmp_path, material, extra):
    (tmp_path / "m/materials/textures").mkdir(parents=True)
    Image.new("RGB", (2, 2), (0, 255, 0)).save(tmp_path / "m/materials/textures/green.png")
    mesh = "<mesh><uri>model://m/meshes/wall.obj</uri></mesh>"
    wall = visual(mesh, f"<pose>1 0 0 0 0 0</pose><material>{material}</material>")
    _, log = imported_sdf(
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
    assert Image.open(rig_export() / "s/000000.png").getpixel((160, 120)) == (0, 255, 0)


def test_a_submesh_is_taken_alone_and_centred(imported_sdf, rig_export):
    parts = "o near\n" + SQUARE + "o far\nv 7 -1 -1\nv 7 1 -1\nv 7 0 1\nf 5 6 7\n"
    mesh = "<mesh><uri>two.obj</uri><submesh><name>far</name><center>true</center></submesh></mesh>"
    ray = sensor("ray", "<ray><scan><horizontal><samples>1</samples></horizontal></scan></ray>")
    imported_sdf(
        {
            "two.obj": parts,
            "main.world": model(visual(mesh, "<pose>9 0 0 0 0 0</pose>")),
            "main.sdf": model(f"<link name='l'>{ray}</link>"),
        }
    )
    assert read_csv(rig_export() / "s.csv")["range"] == pytest.approx(9)


def test_a_world_keeps_its_place_its_sun_and_its_saved_poses(imported_sdf):
    place = "<latitude_deg>47.123456789</latitude_deg><longitude_deg>8.5</longitude_deg>"
    place += "<elevation>488</elevation><heading_deg>90</heading_deg>"
    rig, log = imported_sdf(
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


def test_whatever_is_dropped_is_named(imported_sdf, tmp_path):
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
    _, log = imported_sdf({"main.world": world("\n" + "\n".join(lines)), "bad.stl": "nonsense"})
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
def test_what_cannot_be_read_is_refused(imported_sdf, files, cause):
    rig, log = imported_sdf(files, status=2)
    assert rig is None and cause in log
