"""The limits of docs/limits.md on variables, plants, buses, meshes and imports."""

import json
import struct
import zipfile
import zlib

import pytest
from harness import hilsense
from test_gltf import Asset
from test_limits import IMU, capped, numbered, starts_under_the_cap  # noqa: F401


def write(folder, files):
    """A pair is the start and the size of a sparse file, and a map is an archive."""
    for name, content in files.items():
        if isinstance(content, dict):
            with zipfile.ZipFile(folder / name, "w") as archive:
                for entry, text in content.items():
                    archive.writestr(entry, text)
            continue
        start, size = content if isinstance(content, tuple) else (content, None)
        with open(folder / name, "wb") as file:
            file.write(start.encode() if isinstance(start, str) else start)
            file.truncate(size)


def case(text, **files):
    return {"rig.yaml": text} | {name.replace("_", "."): own for name, own in files.items()}


def fmu(variables, wiring):
    description = (
        '<fmiModelDescription fmiVersion="3.0" instantiationToken="s">'
        f'<CoSimulation modelIdentifier="s"/><ModelVariables>{variables}</ModelVariables>'
        "</fmiModelDescription>"
    )
    libraries = {f"binaries/{machine}-linux/s.so": "" for machine in ("x86_64", "aarch64")}
    text = f"variables: {{v: {{count: 2}}}}\nplants: {{p: {{type: fmu, file: a.fmu, {wiring}}}}}"
    return case(text, a_fmu={"modelDescription.xml": description} | libraries)


def arrays(count, causality, inside='<Dimension start="600000"/>'):
    array = f'<Float64 name="U#" valueReference="#" causality="{causality}">{inside}</Float64>'
    return numbered(count, array)


def mesh(extension, content):
    text = f"{IMU}world: {{scene: [{{mesh: a.{extension}}}]}}"
    return {"rig.yaml": text, f"a.{extension}": content}


def gltf(nodes, corners=4, primitives=1):
    asset = Asset(corners=[(i, i % 2, 0) for i in range(corners)])
    asset.update(nodes=nodes, meshes=[{"primitives": [asset.primitive] * primitives}])
    return mesh("gltf", json.dumps(asset))


def nested(depth, copies=1):
    return [{"children": [i + 1] * copies} for i in range(depth)] + [{"mesh": 0}]


def dae(scene, library=""):
    return mesh(
        "dae",
        f'<COLLADA version="1.4.1"><library_nodes>{library}</library_nodes><library_visual_scenes>'
        f'<visual_scene id="s"><node>{scene}</node></visual_scene></library_visual_scenes>'
        '<scene><instance_visual_scene url="#s"/></scene></COLLADA>',
    )


def instances(name, count=1):
    return f'<instance_node url="#n{name}"/>' * count


def texture(content):
    return case(IMU + "world: {scene: [{ground: 1, texture: a.png}]}", a_png=content)


def png(edge):
    header = b"IHDR" + struct.pack(">IIBBBBB", edge, edge, 8, 0, 0, 0, 0)
    checked = header + struct.pack(">I", zlib.crc32(header))
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + checked + b"\0\0\0\0IDAT"


def wav(size):
    form = struct.pack("<IHHIIHH", 16, 1, 1, 8000, 8000, 1, 8)
    start = struct.pack("<4sI8s20s4sI", b"RIFF", 36 + size, b"WAVEfmt ", form, b"data", size)
    text = "sensors: {a: {type: analog, rate: 1, signal: [{recording: {file: a.wav}}]}}"
    return case(text, a_wav=(start, 44 + size))


CAMERA = "sensors: {c: {type: camera, rate: 1, width: 4000, height: 3000, samples: 4096}}"
CAN = "bridges: {b: {protocol: can, to: 'slcan:pty', dbc: a.dbc, send: {M: {}}}}"
RECEIVER = "sensors: {g: {type: gnss, rate: 1, constellations: [gps], navigation: a.rnx}}"
ORIGIN = "world: {origin: {latitude: 47, longitude: 8}}\n"
WIDE_SCRIPT = f"[[0, [{'1,' * 5000}]], {'[1, 1],' * 5000}]"

EXCESSES = {
    "variables": (lambda: case("variables:\n" + numbered(10_001, "  v#:")), "over 10000 variables"),
    "elements": (
        lambda: case("variables:\n" + numbered(11, "  v#: {count: 1e6}")),
        "over 10000000 elements",
    ),
    "scripts": (
        lambda: case("variables:\n" + numbered(5, f"  v#: {{count: 5000, points: {WIDE_SCRIPT}}}")),
        "with 'v3', the scripts hold over 100000000 values",
    ),
    "scripts from a table": (
        lambda: case(
            "variables:\n" + numbered(2001, "  v#: {file: a.csv}"),
            a_csv="time,a\n" + numbered(50_000, "#,1"),
        ),
        "with 'v2000', the scripts hold over 100000000 values",
    ),
    "faults on variables": (
        lambda: case(
            "variables: {v: {count: 2000}}\nfaults:\n"
            + numbered(1001, "- {variable: 'v[#]', kind: offset, value: 1}")
        ),
        "over 1000 faults",
    ),
    "judged elements": (
        lambda: case("variables: {v: {count: 1e6}}\nexpect:\n" + "- {value: v, max: 1}\n" * 99),
        "with 'expect.16', the expectations judge over 16000000 elements",
    ),
    "plants": (
        lambda: case("plants:\n" + numbered(20_000, "  p#: {type: drive}")),
        "with 'p64', there are over 64 plants",
    ),
    "rotors": (
        lambda: case("plants:\n p:\n  type: multirotor\n  rotors:\n" + "  - {}\n" * 65),
        "with 'plants.p.rotors.64', there are over 64 rotors",
    ),
    "history": (
        lambda: case(
            "platforms: {q: {}}\nplants: {p: {type: multirotor, platform: q, step: 1 us}}\n"
            "sensors: {imu: {type: imu, rate: 1, block: 1000, platform: q}}"
        ),
        "and the limit is 1 GB",
    ),
    "parameters": (
        lambda: fmu(arrays(500, "parameter"), "parameters: {U*: 1}"),
        "over 1000000 values are wired",
    ),
    "inputs": (
        lambda: fmu(arrays(2, "input"), "inputs: {U0: 'v[0]', U1: 'v[1]'}"),
        "inputs.U1: with it, over 1000000 values are wired",
    ),
    "dimensions": (
        lambda: fmu(arrays(1, "input", '<Dimension start="1"/>' * 33), ""),
        "over 32 dimensions",
    ),
    "entries": (
        lambda: fmu("", "outputs: {" + numbered(10_001, "  u#: v,") + "  }"),
        "10001 entries, and the limit is 10000",
    ),
    "bridges": (
        lambda: case(
            "sensors: {g: {type: gnss, rate: 1}}\nbridges:\n"
            + numbered(65, "  b#: {protocol: nmea, to: pty}")
        ),
        "over 64 bridges",
    ),
    "vehicle": (
        lambda: case(
            "bridges: {b: {protocol: mavlink, to: pty}}\nsensors:\n"
            + numbered(257, "  s#: {type: imu, rate: 10}")
        ),
        "256 sensors at most",
    ),
    "ROS topics": (
        lambda: case(IMU.replace("}}", ", count: 2001}}") + "bridges: {b: {protocol: ros2}}"),
        "2000 ROS topics at most",
    ),
    "DBC": (lambda: case(IMU + CAN, a_dbc=("", 64_000_001)), "over the limit of 64 MB"),
    "RINEX": (lambda: case(ORIGIN + RECEIVER, a_rnx=("", 200_000_001)), "over the limit of 200 MB"),
    "WAV": (lambda: wav(500_000_002), "over 500000000 values"),
    "samples": (lambda: case(CAMERA), "10 billion rays at most"),
    "lamps": (
        lambda: case(
            IMU + "platforms: {p: {count: 1001}}\nworld: {lamps: [{brightness: 1, platform: p}]}"
        ),
        "with 'world.lamps.0', there may be 1000 lamps at most",
    ),
    "pixels": (lambda: texture(png(17_400)), "over 300000000 pixels"),
    "far more pixels": (lambda: texture(png(100_000)), "over 300000000 pixels"),
    "claimed pixels": (
        lambda: texture(struct.pack("<2xB9xHHB31x", 2, 10_000, 10_000, 24)),
        "it is not a whole PNG, JPEG, BMP or TGA image",
    ),
    "claimed PLY rows": (
        lambda: mesh("ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nend_header\n1\n"),
        "less than its header says",
    ),
    "claimed DAE values": (lambda: dae('<p count="2000000000"/>'), "less than the count of its"),
    "glTF depth": (lambda: gltf(nested(30_000)), "nested over 1000 deep"),
    "glTF nodes": (lambda: gltf(nested(40, copies=2)), "over 2000000 nodes"),
    "glTF triangles": (
        lambda: gltf([{"children": [1] * 9000}, {"mesh": 0}], corners=9000),
        "its nodes repeat over 50000000 triangles",
    ),
    "glTF vertices": (
        lambda: gltf(nested(0), corners=20_000, primitives=9000),
        "its primitives repeat over 150000000 vertices",
    ),
    "DAE circle": (lambda: dae(instances(0), f'<node id="n0">{instances(0)}</node>'), "a circle"),
    "DAE depth": (lambda: dae("<node>" * 50_000 + "</node>" * 50_000), "nested over 1000 deep"),
    "DAE nodes": (
        lambda: dae(
            instances(0),
            "".join(f'<node id="n{i}">{instances(i + 1, 2)}</node>' for i in range(40)),
        ),
        "over 2000000 nodes",
    ),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_past_a_limit_there_is_one_message(tmp_path, excess):
    files, cause = EXCESSES[excess]
    write(tmp_path, files())
    [message] = capped("check", tmp_path / "rig.yaml", status=2).stderr.splitlines()
    assert "rig.yaml:" in message and cause in message


@pytest.mark.parametrize(
    ("form", "count", "cause"), [("mf4", 100_001, "limit is 100000"), ("wav", 1025, "takes 1024")]
)
def test_a_recording_has_only_so_many_channels(rig, tmp_path, form, count, cause):
    file = rig(f"sensors: {{a: {{type: analog, rate: 1000, count: {count}}}}}")
    options = ("--duration=1ms", "--backend=cpu", f"--format={form}", "--out", tmp_path / "out")
    assert cause in capped("export", file, *options, status=2).stderr


def sdf(text):
    return f"<sdf><model name='m'>{text}</model></sdf>"


def tenfold(leaf, name="n"):
    """Ten thousand of the leaf."""
    entry = "<include><uri>{}.sdf</uri><name>{}#</name></include>"
    files = {f"{i}.sdf": sdf(numbered(10, entry.format(i + 1, name))) for i in range(4)}
    return files | {"4.sdf": sdf(leaf)}


IMPORTS = {
    "text": (lambda: tenfold(f"<link name='l'><a>{'x' * 100_000}</a></link>"), "limit of 200 MB"),
    "names": (lambda: tenfold("<link name='l'/>", "x" * 50_000), "limit of 200 MB"),
    "URDF": (
        lambda: {"0.sdf": f"<robot><link name='l'>{'<visual/>' * 200_000}</link></robot>"},
        "over 200000 parts",
    ),
}


@pytest.mark.parametrize("excess", IMPORTS)
def test_an_import_is_measured_with_its_includes(tmp_path, excess):
    files, cause = IMPORTS[excess]
    write(tmp_path, files())
    assert cause in capped("import", tmp_path / "0.sdf", status=2).stderr


def test_a_buffer_is_read_once_however_often_it_is_named(tmp_path):
    asset = Asset()
    asset["buffers"] += [{"uri": "a.bin", "byteLength": 1}] * 1000
    write(tmp_path, mesh("gltf", json.dumps(asset)) | {"a.bin": ("", 2_000_000)})
    assert "2 triangles" in capped("check", tmp_path / "rig.yaml").stdout


def test_an_accessor_is_checked_before_it_takes_memory(tmp_path):
    asset = Asset(kind="i2")
    asset["accessors"][0]["count"] = 99_000_000
    write(tmp_path, mesh("gltf", json.dumps(asset)))
    assert "beyond its buffer view" in capped("check", tmp_path / "rig.yaml", status=2).stderr


def test_materials_share_a_mask(tmp_path):
    faces = numbered(300, "usemtl m#\nf 1/1 2/1 3/1")
    files = mesh("obj", "mtllib a.mtl\nvt 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces)
    grey = (struct.pack("<2xB9xHHBx", 3, 1024, 1024, 8), 18 + 1024**2)
    write(tmp_path, files | {"a.mtl": numbered(300, "newmtl m#\nmap_d a.tga"), "a.tga": grey})
    assert "300 triangles" in capped("check", tmp_path / "rig.yaml").stdout


def test_each_submesh_comes_from_its_own_file_and_axis(tmp_path):
    def parts(size):
        return f"v 0 0 0\nv {size} 0 0\nv 0 {size} 0\no one\nf 1 2 3\no two\nf 1 2 3\nf 3 2 1\n"

    entries = [("a", "one", "z"), ("a", "two", "z"), ("a", "two", "y"), ("b", "one", "y")]
    scene = [{"mesh": f"{file}.obj", "submesh": name, "up": up} for file, name, up in entries]
    text = f"{IMU}world: {json.dumps({'scene': scene})}"
    write(tmp_path, case(text, a_obj=parts(1), b_obj=parts(2)))
    notes = hilsense("check", tmp_path / "rig.yaml").stdout.replace("-0.000", "0.000")
    for count, corner in [(1, (1, 1, 0)), (2, (1, 1, 0)), (2, (1, 0, 1)), (1, (2, 0, 2))]:
        far = ", ".join(f"{value:.3f}" for value in corner)
        assert f"{count} triangles from [0.000, 0.000, 0.000] to [{far}]" in notes
