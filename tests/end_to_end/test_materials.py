"""What a surface's material does to every sensor that casts rays."""

import json

import numpy as np
import pytest
from harness import read_csv
from pytest import approx
from stage import DARK, EVEN, linear, srgb
from test_gltf import PLACES, QUARTERS, Asset

WALL = {"box": [1, 100, 100], "position": [9.5, 0, 0], "label": 2}
SHEET = {"ground": 40, "position": [5, 0, 0], "rpy": [0, "-90 deg", 0], "label": 1}
SCAN = {"beams": {"elevations": [f"{e} deg" for e in range(-20, 21)]}, "columns": 2000}


@pytest.fixture
def fence(stage):
    """Its mesh is 73% holes, of 10 cm."""
    texels = np.full((10, 10, 4), 255)
    texels[..., 3] = np.arange(100).reshape(10, 10) < 27
    texels = np.kron(texels * (1, 1, 1, 255), np.ones((20, 20, 1)))
    return SHEET | {"texture": stage.picture("fence.png", texels), "texture_repeat": 137}


def gltf(stage, asset):
    (stage.folder / "a.gltf").write_text(json.dumps(asset))
    return [{"mesh": "a.gltf"}]


@pytest.mark.parametrize("cutoff, stopped", [({}, 0.27), ({"alpha_cutoff": 0}, 1)])
def test_a_fence_stops_its_share_of_a_lidars_rays(stage, fence, cutoff, stopped):
    points = stage.cloud({"scene": [fence | cutoff, WALL]}, SCAN)
    ahead = points[points["x"] > abs(points["y"])]
    assert len(ahead) > 20_000
    assert np.mean(ahead["label"] == 1) == approx(stopped, abs=0.01)
    assert np.where(ahead["label"] == 1, 5, 9) == approx(ahead["x"], abs=1e-3)


def test_cameras_and_shadows_pass_through_holes(stage, fence):
    labels = stage.pixels({"scene": [fence, WALL]}, {"output": "labels", "width": 300})
    assert np.mean(labels == 1) == approx(0.27, abs=0.02)
    sun = {"azimuth": "180 deg", "elevation": 0, "ambient": 0}
    camera = {"lighting": "shadows", "samples": 16, "mount": {"position": [6, 0, 0]}, "height": 200}
    light = stage.light({"scene": [fence, WALL | {"colour": 1}], "sun": sun}, camera)
    assert light.mean() == approx(0.73, abs=0.02)


@pytest.mark.parametrize("alpha, nearest", [(0, 9), (255, 5)])
def test_a_range_finder_and_a_radar_pass_through_holes(stage, alpha, nearest):
    world = {"scene": [SHEET | {"texture": stage.picture("t.png", [[[9, 9, 9, alpha]]])}, WALL]}
    for sensor in ({"type": "range"}, {"type": "radar", "min_range": 0}):
        rows = read_csv(stage.export(world, sensor | {"rate": 1}).with_suffix(".csv"))
        assert rows["range"].min() == approx(nearest, abs=0.02)


def test_a_decal_that_lies_in_a_wall_makes_no_hole_in_it(stage, fence):
    labels = stage.pixels({"scene": [fence, SHEET | {"label": 2}]}, {"output": "labels"})
    assert labels.min() > 0


@pytest.mark.parametrize(
    "mode, factor, holes",
    [
        ({}, 1, [0, 0, 0, 0]),
        ({"alphaMode": "MASK"}, 1, [1, 1, 0, 0]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.2}, 1, [1, 0, 0, 0]),
        ({"alphaMode": "MASK"}, 0.6, [1, 1, 1, 0]),
        ({"alphaMode": "MASK"}, 0, [1, 1, 1, 1]),
        ({"alphaMode": "BLEND"}, 1, [1, 1, 0, 0]),
    ],
)
def test_gltf_says_where_the_holes_are(stage, mode, factor, holes):
    asset = Asset()
    asset.attributes["TEXCOORD_0"] = asset.add(PLACES)
    asset.paint(stage.picture("t.png", np.dstack([QUARTERS, [[0, 80], [160, 255]]])))
    asset["materials"][0] |= mode
    asset["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 1, 1, factor]
    camera = {"output": "labels", "width": 2, "height": 2, "intrinsics": {"fx": 5}}
    assert list(1 - stage.pixels({"scene": gltf(stage, asset)}, camera).flatten()) == holes


def test_an_obj_file_has_its_holes_in_a_picture_of_their_own(stage):
    stage.picture("mask.png", [[255, 0]])
    (stage.folder / "a.mtl").write_text("newmtl m\nKd 1 1 1\nmap_d mask.png\n")
    corners = "v 5 1 -1\nv 5 -1 -1\nv 5 -1 1\nv 5 1 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    (stage.folder / "a.obj").write_text(f"mtllib a.mtl\n{corners}usemtl m\nf 1/1 2/2 3/3 4/4\n")
    camera = {"output": "labels", "width": 2, "height": 1, "intrinsics": {"fx": 5}}
    assert list(stage.pixels({"scene": [{"mesh": "a.obj"}]}, camera)[0]) == [1, 0]


@pytest.mark.parametrize(
    "wrap, seen", [(10497, [0, 1, 0, 1]), (33071, [0, 1, 1, 1]), (33648, [0, 1, 1, 0])]
)
def test_a_texture_repeats_or_is_clamped_or_mirrored(stage, wrap, seen):
    asset = Asset()
    asset.attributes["TEXCOORD_0"] = asset.add(2 * PLACES)
    asset.paint(stage.picture("t.png", [[0] * 8 + [255] * 8]))
    asset.update(samplers=[{"wrapS": wrap}], textures=[{"source": 0, "sampler": 0}])
    camera = {"width": 80, "height": 1, "intrinsics": {"fx": 200}, "output": "mono"}
    assert list(stage.light(EVEN | {"scene": gltf(stage, asset)}, camera)[0, 10::20]) == seen


@pytest.mark.parametrize("kind, full", [("f4", 1), ("u1", 255), ("u2", 65535)])
def test_gltfs_vertex_colours_are_linear_and_blend(stage, kind, full):
    asset = Asset()
    colours = [(full, 0, 0), (0, 0, full)] * 2
    asset.attributes["COLOR_0"] = asset.add(colours, kind, normalized=kind != "f4")
    camera = {"width": 4, "height": 1, "intrinsics": {"fx": 10}}
    light = stage.light(EVEN | {"scene": gltf(stage, asset)}, camera)[0]
    share = (np.arange(4) + 0.5) / 4
    assert light == approx(np.transpose([1 - share, 0 * share, share]), abs=0.005)


def test_a_ply_files_vertex_colours_are_srgb_unless_the_entry_has_its_own(stage):
    properties = [f"float {axis}" for axis in "xyz"] + ["uchar red", "uchar green", "uchar blue"]
    (stage.folder / "a.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 3\n"
        + "".join(f"property {one}\n" for one in properties)
        + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        + "".join(f"5 {place} 200 100 30\n" for place in ("90 -50", "-90 -50", "0 90"))
        + "3 0 1 2\n"
    )
    for own, seen in (({}, [200, 100, 30]), ({"colour": [0.2, 0.4, 0.6]}, [51, 102, 153])):
        assert list(stage.pixels(EVEN | {"scene": [{"mesh": "a.ply"} | own]}, {})[9, 9]) == seen


@pytest.mark.parametrize("copies", [1, 2])
def test_vertex_normals_shade_a_stretched_sphere_smoothly(stage, copies):
    """Two are instances. The normal of x^2 + (y / 2)^2 + z^2 = 1 is along (x, y / 4, z)."""
    egg = {"sphere": 1, "scale": [1, 2, 1], "colour": 1}
    scene = [egg | {"position": [500 * (1 - 2 * i), 0, 0]} for i in range(copies)]
    sun = {"azimuth": "90 deg", "elevation": 0, "ambient": 0}
    camera = {"width": 400, "height": 1, "intrinsics": {"fx": 100_000}, "output": "mono"}
    light = stage.light({"scene": scene, "sun": sun}, camera)[0]
    y = (199.5 - np.arange(200)) * 499 / 100_000
    assert light[:200] == approx(y / 4 / np.hypot(y / 4, np.sqrt(1 - y**2 / 4)), abs=0.003)


def test_a_far_chequerboard_is_an_even_grey_of_half_the_light(stage):
    board = stage.picture("t.png", 255 * (np.indices((64, 64)).sum(0) % 2))
    scene = [{"ground": 1000, "texture": board, "texture_repeat": 1000, "position": [0, 0, -2]}]
    assert stage.pixels(EVEN | {"scene": scene}, {})[25:] == approx(255 * srgb(0.5), abs=1)


def test_stripes_along_a_road_stay_sharp_at_a_grazing_angle(stage):
    """At 10 m a pixel covers 2 cm across and 13 cm along, and the stripes are 6.25 cm wide."""
    stripes = stage.picture("t.png", 255 * (np.indices((256, 256))[0] // 16 % 2))
    scene = [{"ground": 100, "texture": stripes, "texture_repeat": 100, "position": [0, 0, -1.5]}]
    camera = {"width": 60, "height": 1, "intrinsics": {"fx": 500, "cy": -75}}
    light = stage.light(EVEN | {"scene": scene}, camera)
    assert light.min() < 0.05 and light.max() > 0.95


def test_markings_show_in_a_lidars_intensity(stage):
    """A tenth of the road is painted, and `reflectivity` is the mean."""
    road = stage.picture("t.png", np.where(np.indices((80, 80))[1] < 8, 230, 70))
    points = stage.cloud(
        {"scene": [SHEET | {"texture": road, "reflectivity": 0.15, "texture_repeat": 10}]},
        SCAN | {"full_intensity_range": 100},
    )
    points = points[points["x"] > abs(points["y"])]
    cosines = points["x"] / np.linalg.norm([points[axis] for axis in "xyz"], axis=0)
    paint, asphalt = linear([230 / 255, 70 / 255])
    expected = 0.15 * np.array([asphalt, paint]) / (0.1 * paint + 0.9 * asphalt)
    assert np.quantile(points["intensity"] / cosines, [0.5, 0.98]) == approx(expected, rel=0.02)


def test_gltfs_maps_and_strength_give_the_light_that_a_surface_gives_off(stage):
    asset = Asset("KHR_materials_emissive_strength")
    asset.attributes["TEXCOORD_0"] = asset.add(PLACES)
    asset.paint(stage.picture("t.png", [[[255, 188, 0]]]))
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    glow = {"emissiveFactor": [0.1, 0.2, 0.2], "emissiveTexture": {"index": 0}}
    asset["materials"] = [glow | {"extensions": strength}]
    light = stage.light(DARK | {"scene": gltf(stage, asset)}, {"fov": "10 deg"})
    assert light[9, 9] == approx([0.4, 0.8 * linear(188 / 255), 0], abs=0.005)


def test_gltfs_finish_map_equals_the_same_factors(stage):
    asset = Asset()
    asset.attributes["TEXCOORD_0"] = asset.add(PLACES)
    asset.paint(stage.picture("t.png", [[[0, 102, 204]]]))
    asset["materials"] = [{"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}}]
    world = {"sun": {"azimuth": "170 deg", "elevation": 0, "ambient": 0, "brightness": 0.05}}
    camera = {"lighting": "shadows", "fov": "20 deg"}
    mapped = stage.light(world | {"scene": gltf(stage, asset)}, camera)
    plain = SHEET | {"colour": 1, "roughness": 0.4, "metallic": 0.8}
    assert mapped.max() > 0.3
    assert mapped == approx(stage.light(world | {"scene": [plain]}, camera), abs=0.008)
