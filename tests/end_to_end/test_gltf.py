"""The extensions of glTF, as their specifications have them. Its y is up, and its z is south."""

import base64
import json
import math

import numpy as np
import pytest
from harness import hilsense, read_csv
from PIL import Image

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}
SQUARE = np.array([(0, 1, -1), (0, 1, 1), (0, -1, -1), (0, -1, 1)])  # as seen from the west
PLACES = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
QUARTERS = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [90, 90, 90]]])


class Asset(dict):
    """One square, 5 m to the east. Each accessor has a buffer of its own."""

    def __init__(self, *required, corners=SQUARE, kind="f4", normalized=False):
        super().__init__(buffers=[], bufferViews=[], accessors=[], scenes=[{"nodes": [0]}], scene=0)
        self.attributes = {"POSITION": self.add(corners, kind, normalized)}
        self.primitive = {"attributes": self.attributes, "mode": 5}
        self.node = {"mesh": 0, "translation": [5, 0, 0]}
        self.update(asset={"version": "2.0"}, nodes=[self.node])
        self.update(meshes=[{"primitives": [self.primitive]}])
        self.update(extensionsUsed=required, extensionsRequired=required)

    def view(self, data, **more):
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        self["buffers"].append({"uri": uri, "byteLength": len(data)})
        index = len(self["bufferViews"])
        self["bufferViews"].append({"buffer": index, "byteLength": len(data), **more})
        return index

    def add(self, rows, kind="f4", normalized=False):
        count, width = np.shape(rows)
        padded = np.pad(np.array(rows, kind), [(0, 0), (0, 4 - width)])
        view = self.view(padded.tobytes(), byteStride=padded[0].nbytes)
        accessor = {"bufferView": view, "componentType": COMPONENT_TYPES[kind], "count": count}
        self["accessors"].append(accessor | {"type": f"VEC{width}", "normalized": normalized})
        return len(self["accessors"]) - 1

    def instance(self, **attributes):
        self.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        return self

    def paint(self, uri="t.png", **texture):
        self.primitive["material"] = 0
        self.update(images=[{"uri": uri}], textures=[{"source": 0}])
        self["materials"] = [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, **texture}}}
        ]


@pytest.fixture
def export(rig, tmp_path):
    def run(asset, sensors, status=0):
        (tmp_path / "a.gltf").write_text(json.dumps(asset))
        text = f"world: {{scene: [{{mesh: a.gltf}}], sun: {{ambient: 1}}}}\nsensors: {sensors}"
        options = ("--duration=1ns", "--out", tmp_path / "out")
        return hilsense("export", rig(text), *options, status=status).stderr

    return run


@pytest.fixture
def ranges(export, tmp_path):
    """Eastward, from each pair of north and up."""

    def measure(asset, *places):
        sensors = {
            f"s{i}": {"type": "range", "rate": 1, "mount": {"position": [0, *place]}}
            for i, place in enumerate(places)
        }
        export(asset, json.dumps(sensors))
        return [float(read_csv(tmp_path / f"out/{name}.csv")["range"]) for name in sensors]

    return measure


@pytest.fixture
def quarters(export, tmp_path):
    """The colours in the middles of the square's four quarters."""

    def look(asset, file="t.png"):
        Image.fromarray(QUARTERS).resize((64, 64), Image.NEAREST).save(tmp_path / file)
        fov = 2 * math.atan(1 / 5)
        log = export(
            asset, f"{{c: {{type: camera, rate: 1, width: 2, height: 2, fov: {fov} rad}}}}"
        )
        assert "warning" not in log
        return np.array(Image.open(tmp_path / "out/c/000000.png"))

    return look


def test_an_instance_is_scaled_turned_and_moved_within_its_node(ranges):
    asset = Asset("EXT_mesh_gpu_instancing")
    half = math.radians(45) / 2
    turn = np.round(32767 * np.array([0, math.sin(half), 0, math.cos(half)]))
    asset.instance(
        TRANSLATION=asset.add([(1, 0, -10), (2, 0, -20)]),
        ROTATION=asset.add([(0, 0, 0, 32767), turn], "i2", normalized=True),
        SCALE=asset.add([(1, 3, 1), (1, 1, 2)]),
    )
    asset.node["scale"] = [2, 2, 2]
    # Turned left about the vertical, the second comes a metre nearer for each metre to the north.
    found = ranges(asset, (0, 0), (20, 5.9), (20, 6.1), (42.7, 0), (42.9, 0))
    assert found == pytest.approx([math.inf, 7, math.inf, 9 - 2.7, math.inf], abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "normalized", "factor", "scale"),
    [("i1", False, 100, 0.01), ("i2", False, 1000, 0.001), ("i2", True, 32767, 1)],
)
def test_quantised_corners_are_the_numbers_that_they_stand_for(
    ranges, kind, normalized, factor, scale
):
    corners = factor * np.add(SQUARE, [-1, 0, 0])
    asset = Asset("KHR_mesh_quantization", corners=corners, kind=kind, normalized=normalized)
    asset.node["scale"] = [scale] * 3
    assert ranges(asset, (0.99, -0.99), (1.01, 0)) == pytest.approx([4, math.inf])


def test_sparse_values_replace_quantised_ones(ranges):
    asset = Asset("KHR_mesh_quantization", kind="i1")
    asset["accessors"][0]["sparse"] = {
        "count": 2,
        "indices": {"bufferView": asset.view(bytes([0, 1])), "componentType": 5121},
        "values": {"bufferView": asset.view(np.int8([(2, 1, -1), (2, 1, 1)]).tobytes())},
    }
    assert ranges(asset, (0.2, 0.5)) == pytest.approx([6.5])


def test_a_texture_takes_its_own_set_of_quantised_coordinates(quarters):
    asset = Asset()
    asset.attributes["TEXCOORD_0"] = asset.add(0 * PLACES)
    asset.attributes["TEXCOORD_1"] = asset.add(255 * PLACES, "u1", normalized=True)
    asset.paint(texCoord=1)
    assert np.array_equal(quarters(asset), QUARTERS)


@pytest.mark.parametrize(
    ("transform", "wanted"),
    [
        ({"offset": [0.5, 0]}, QUARTERS[:, ::-1]),
        ({"offset": [0, 1], "rotation": math.pi / 2}, np.rot90(QUARTERS, -1)),
        # The specification's example, which shows only the lower left quarter.
        ({"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.5]}, QUARTERS[1, 0]),
    ],
)
def test_a_texture_transform_moves_the_picture(quarters, transform, wanted):
    asset = Asset("KHR_texture_transform")
    asset.attributes["TEXCOORD_0"] = asset.add(PLACES)
    asset.paint(extensions={"KHR_texture_transform": transform})
    assert (quarters(asset) == wanted).all()


@pytest.mark.parametrize(
    ("uri", "file"), [("gr%C3%BCn%201", "grün 1"), ("a%20b", "a%20b"), ("100% ", "100% ")]
)
def test_names_are_percent_encoded_unless_the_file_has_them_so(quarters, tmp_path, uri, file):
    asset = Asset()
    asset.attributes["TEXCOORD_0"] = asset.add(PLACES)
    asset.paint(uri + ".png")
    buffer = asset["buffers"][0]
    (tmp_path / f"{file}.bin").write_bytes(base64.b64decode(buffer["uri"].split(",")[1]))
    buffer["uri"] = uri + ".bin"
    assert np.array_equal(quarters(asset, file + ".png"), QUARTERS)


def edited(part, **values):
    asset = Asset(kind="i2")
    asset[part][0] |= values
    return asset


def crowd(count):
    asset = Asset().instance(SCALE=1)
    asset["accessors"].append({"componentType": 5126, "count": count, "type": "VEC3"})
    return asset


@pytest.mark.parametrize(
    ("asset", "cause"),
    [
        (Asset("EXT_meshopt_compression"), "requires the extension 'EXT_meshopt_compression'"),
        (edited("accessors", count=5), "an accessor reaches beyond its buffer view"),
        (edited("accessors", byteOffset=-8), "a byteOffset of -8 is out of range"),
        (edited("accessors", type="VEC2"), "must be of type VEC3"),
        (edited("bufferViews", byteOffset=4), "an accessor reaches beyond its buffer view"),
        (edited("bufferViews", buffer=1), "a buffer view names no buffer"),
        (edited("buffers", byteLength=99), "it may be cut short"),
        (edited("buffers", uri="data:,??"), "not valid base64"),
        (edited("buffers", uri="gone%20away.bin"), "gone away.bin: cannot read it"),
        (edited("nodes", extras=json.loads("[" * 200 + "]" * 200)), "nested too deep"),
        (Asset().instance(SCALE=7), "it is not a valid mesh"),
        (crowd(10**9), "over 200000 instances"),
    ],
)
def test_what_cannot_be_read_is_refused(export, asset, cause):
    log = export(asset, "{s: {type: range, rate: 1}}", status=2)
    assert "a.gltf: " in log and cause in log
