"""Ray sensors over the wire, in exported files, and under someone else's odometry."""

import base64
import json
import struct

import numpy as np
import pytest
from harness import END, ROOT, hilsense, parse_all, read_csv
from kiss_icp.config import KISSConfig
from kiss_icp.kiss_icp import KissICP
from PIL import Image
from plyfile import PlyData

CORNERS = [(x, y, z) for x in (4, 6) for y in (1, 2) for z in (-1, 3)]
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]
Y_UP = [(x, z, -y) for x, y, z in CORNERS]
LIDAR = "sensors: {lidar: {type: lidar, rate: 10, columns: 360, first_azimuth: 0.1 deg}}"


def lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def obj(corners, title="# plain\n"):
    return (
        title + lines("v {} {} {}", corners) + lines("f {} {} {} {}", np.add(QUADS, 1))
    ).encode()


def binary_stl(corners=CORNERS):
    faces = (
        struct.pack("<12fH", 0, 0, 0, *(v for i in t for v in corners[i]), 0) for t in TRIANGLES
    )
    return b"solid, yet binary".ljust(80) + struct.pack("<I", 12) + b"".join(faces)


def text_stl():
    loops = (lines("vertex {} {} {}", [CORNERS[i] for i in t]) for t in TRIANGLES)
    facets = lines("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet", zip(loops))
    return f"solid box\n{facets}endsolid box\n".encode()


def ply(binary):
    header = f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex 8\n"
    header += lines("property float {}", "xyz")
    header += "element face 6\nproperty list uchar int vertex_indices\nend_header\n"
    if not binary:
        return (header + lines("{} {} {}", CORNERS) + lines("4 {} {} {} {}", QUADS)).encode()
    faces = b"".join(struct.pack("<B4i", 4, *quad) for quad in QUADS)
    return header.encode() + np.float32(CORNERS).tobytes() + faces


def gltf(binary, texture=None):
    """Its corners are stored a metre too low, and its node lifts them."""
    corners = np.float32(Y_UP) - np.float32([0, 1, 0])
    places = np.float32([(2 - y, (3 - z) / 4) for _, y, z in CORNERS])
    data = corners.tobytes() + np.uint16(TRIANGLES).tobytes() + places.tobytes()
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 1}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [0, 1, 0]}],
        "meshes": [{"primitives": [primitive]}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": at, "byteLength": size}
            for at, size in [(0, 96), (96, 72), (168, 64)]
        ],
        "accessors": [
            {"bufferView": view, "componentType": kind, "count": count, "type": shape}
            for view, (kind, count, shape) in enumerate(
                [(5126, 8, "VEC3"), (5123, 36, "SCALAR"), (5126, 8, "VEC2")]
            )
        ],
    }
    if texture:
        primitive["material"] = 0
        document["images"] = [
            {"uri": "data:image/png;base64," + base64.b64encode(texture).decode()}
        ]
        document["textures"] = [{"source": 0}]
        document["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    if not binary:
        document["buffers"][0]["uri"] = (
            "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        )
        return json.dumps(document).encode()
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON")
        + text
        + struct.pack("<I4s", len(data), b"BIN")
        + data
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def dae():
    """In centimetres."""
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="s">
<float_array id="a" count="24">{" ".join(map(str, 100 * np.ravel(CORNERS)))}</float_array>
<technique_common><accessor source="#a" count="8" stride="3">
{lines('<param name="{}" type="float"/>', "XYZ")}</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{" ".join(map(str, np.ravel(TRIANGLES)))}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene>
</COLLADA>""".encode()


MESHES = {
    "plain.obj": obj(CORNERS),
    "blender.obj": obj(Y_UP, "# Blender 4.0\n"),
    "binary.STL": binary_stl(),
    "text.stl": text_stl(),
    "binary.ply": ply(True),
    "text.ply": ply(False),
    "box.gltf": gltf(False),
    "box.glb": gltf(True),
    "box.dae": dae(),
}


def export(rig, folder, text, duration="1ns"):
    hilsense("export", rig(text), "--duration", duration, "--out", folder)
    return folder


def cloud_in(path):
    points = PlyData.read(path)["vertex"]
    return np.column_stack([points[axis] for axis in "xyz"]).astype(float), points["time"].astype(
        float
    )


@pytest.mark.parametrize("name", MESHES)
def test_one_box_in_every_format_gives_the_same_ranges(rig, tmp_path, name):
    (tmp_path / name).write_bytes(MESHES[name])
    scenes = [f"mesh: {name}", "box: [2, 1, 4], position: [5, 1.5, 1]"]
    meshed, built_in = (
        cloud_in(
            export(rig, tmp_path / str(i), f"world: {{scene: [{{{scene}}}]}}\n{LIDAR}")
            / "lidar/000000.ply"
        )[0]
        for i, scene in enumerate(scenes)
    )
    assert len(meshed) > 200 and np.all(np.isclose(meshed[:, 0], 4) | np.isclose(meshed[:, 1], 1))
    assert meshed == pytest.approx(built_in, abs=1e-5)
    summary = hilsense("check", rig(f"world: {{scene: [{{mesh: {name}}}]}}\n{LIDAR}")).stdout
    assert "12 triangles from [4.000, 1.000, -1.000] to [6.000, 2.000, 3.000] m" in summary


@pytest.mark.parametrize("name", MESHES)
@pytest.mark.parametrize("kept", [0, 0.5, 0.93])
def test_an_empty_or_truncated_mesh_is_refused(rig, tmp_path, name, kept):
    whole = MESHES[name]
    # An OBJ file has no count and no end mark, so a cut can only show within a line.
    size = whole.rindex(b"f ") + 3 if name.endswith("obj") and kept else int(kept * len(whole))
    (tmp_path / name).write_bytes(whole[:size])
    assert f"{name}: it " in hilsense(
        "run", rig(f"world: {{scene: [{{mesh: {name}}}]}}\n{LIDAR}"), status=2
    ).stderr.replace(": its ", ": it ")


def test_other_bad_scenes_are_named(rig, tmp_path):
    def check(scene, status):
        return hilsense(
            "check", rig(f"world: {{scene: [{{{scene}}}]}}\n{LIDAR}"), status=status
        ).stderr

    assert "absent.stl: cannot read it" in check("mesh: absent.stl", 2)
    (tmp_path / "nan.stl").write_bytes(binary_stl([(np.nan, 0, 0), *CORNERS[1:]]))
    assert "nan.stl: triangle 1 has a corner that is not a finite number" in check(
        "mesh: nan.stl", 2
    )
    (tmp_path / "mm.stl").write_bytes(binary_stl(1000 * np.array(CORNERS)))
    assert "if it is not in metres, set 'scale'" in check("mesh: mm.stl", 0)
    assert check("mesh: mm.stl, scale: 0.001", 0) == ""
    assert "did you mean 'box'" in check("bx: [1, 1, 1]", 2)
    assert "it needs one of: mesh, box" in check("label: 3", 2)


def test_frames_too_large_for_memory_are_refused_before_time_zero(rig):
    camera = "{type: camera, rate: 1, width: 16000, height: 16000, count: 9999}"
    huge = f"queue: 10 GB\nsensors: {{c: {camera}}}"
    assert "of memory, and this machine has" in hilsense("run", rig(huge), status=2).stderr


def test_a_texture_is_the_right_way_up_and_depth_is_in_millimetres(rig, tmp_path):
    quarters = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [90, 90, 90]]])
    Image.fromarray(quarters).resize((64, 64), Image.NEAREST).save(tmp_path / "t.png")
    (tmp_path / "box.glb").write_bytes(gltf(True, (tmp_path / "t.png").read_bytes()))
    out = export(
        rig,
        tmp_path / "out",
        """
world: {scene: [{mesh: box.glb}], sun: {ambient: 1}}
sensors:
  rgb: &camera {type: camera, rate: 1, width: 80, height: 80, mount: {position: [0, 1.5, 1]}}
  depth: {<<: *camera, output: depth}""",
    )
    assert np.array_equal(np.array(Image.open(out / "rgb/000000.png"))[30:51:20, 37:43:5], quarters)
    depth = np.array(Image.open(out / "depth/000000.png"))
    assert (depth[40, 40], depth[0, 0]) == (4000, 0)


def test_depth_can_be_exported_as_floats(rig, tmp_path):
    text = """
world: {scene: [{box: [1, 400, 200], position: [100.625, 0, -100]}]}
sensors: {depth: {type: camera, output: depth, rate: 1, width: 6, height: 4, max_range: 500}}"""
    options = ("export", rig(text), "--duration=1ns", "--out", tmp_path, "--depth=pfm")
    hilsense(*options)
    depth = np.array(Image.open(tmp_path / "depth/000000.pfm"))
    assert depth == pytest.approx(np.repeat([[np.inf], [np.inf], [100.125], [100.125]], 6, axis=1))
    assert "--depth has no effect" in hilsense(*options, "--format=wav", status=2).stderr


def test_instances_have_their_own_topics_and_stereo_stamps_agree(simulator, subscribe):
    run = simulator(
        """
world: {scene: [{box: [1, 40, 10], position: [20.5, 0, 0]}]}
sensors:
  lidar: {type: lidar, rate: 10, count: 2, columns: 100, latency: 1 ms}
  left: &eye {type: camera, rate: 30000/1001, width: 32, height: 24, output: mono}
  right: {<<: *eye, mount: {position: [0, -0.1, 0]}}""",
        "--duration=0.3s",
        "--wait-for=3",
    )
    bodies, _ = subscribe(run.endpoint, END, "lidar/1/", "left/", "right/").until_end()
    left, right = (parse_all("Image", bodies[eye]) for eye in ("left/", "right/"))
    assert [frame.header.stamp_ns for frame in left] == [frame.header.stamp_ns for frame in right]
    assert (len(left), len(left[0].data), left[0].encoding) == (9, 32 * 24, "mono8")
    cloud = parse_all("PointCloud", bodies["lidar/1/"])[0]
    assert (cloud.header.first_instance, cloud.header.count) == (1, 1)
    assert cloud.header.due_ns - left[0].header.due_ns == 100_000_000
    assert np.frombuffer(cloud.data, "<f4")[:: cloud.point_step // 4] == pytest.approx(20)


def test_kiss_icp_follows_a_noisy_and_distorted_drive(rig, tmp_path):
    random = np.random.default_rng(3)
    things = ["{ground: 600}"]
    for angle in np.arange(-0.6, 3, 0.09):
        for radius in (45, 75):
            x, y = radius * np.sin(angle), 60 - radius * np.cos(angle)
            size = random.uniform([1, 1, 4], [6, 6, 14]).round(2).tolist()
            yaw = random.uniform(0, 90)
            things.append(f"{{box: {size}, position: [{x}, {y}, 2], rpy: [0, 0, {yaw} deg]}}")
    out = export(
        rig,
        tmp_path / "out",
        f"""
world: {{scene: [{", ".join(things)}]}}
platforms:
  car: {{trajectory: {{circle: {{radius: 60, speed: 10}}}}, lead_in: 0.3 s,
        position: [0, 0, 1.8]}}
sensors: {{lidar: {{preset: os1-64, rate: 10, platform: car, range_noise: 3 cm}}}}""",
        "15s",
    )

    config = KISSConfig()
    config.data.deskew, config.mapping.voxel_size = True, 0.7
    odometry = KissICP(config)
    truth = read_csv(out / "truth/car.csv")
    positions = np.column_stack([truth[f"position_{axis}"] for axis in "xyz"]) - [0, 0, 1.8]
    errors = []
    for sweep, path in enumerate(sorted((out / "lidar").iterdir())[:-1]):
        points, times = cloud_in(path)
        odometry.register_frame(points, times / 0.1)
        errors.append(np.linalg.norm(odometry.last_pose[:3, 3] - positions[10 * (sweep + 1)]))
    distance = np.linalg.norm(np.diff(positions, axis=0), axis=1).sum()
    assert distance > 100
    assert max(errors) < 0.01 * distance


def test_the_street_gives_data_from_every_sensor_type(tmp_path):
    hilsense("export", ROOT / "examples/street.yaml", "--duration=0.2s", "--out", tmp_path)
    radar = read_csv(tmp_path / "car/radar.csv")
    van = radar[(abs(radar["azimuth"]) < 0.02) & (radar["range"] < 14)]
    assert len(van) > 0 and van["range_rate"] == pytest.approx(8.2 - 8, abs=0.01)
    assert len(list((tmp_path / "car").glob("*.csv"))) == 10
