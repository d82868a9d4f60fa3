"""Our pictures, judged by Mitsuba 3 and OpenCV. scripts/prove-pictures installs them."""

import os

import numpy as np
import pytest
from harness import ROOT
from pytest import approx
from scipy.ndimage import map_coordinates
from stage import EVEN, linear

if not os.environ.get("HILSENSE_TEST_PICTURES"):
    pytest.skip("scripts/prove-pictures runs it", allow_module_level=True)

import cv2
import mitsuba

mitsuba.set_variant("scalar_rgb")
Transform = mitsuba.ScalarTransform4f
WIDTH, HEIGHT, EYE = 48, 36, [-4, 0, 1.2]
FLOOR = {"box": [12, 12, 0.2], "position": [0, 0, -0.1], "colour": [0.7, 0.7, 0.7]}
WALLS = [
    {"box": [0.2, 6, 3], "position": [2, 0, 1.5], "colour": [0.8, 0.4, 0.3]},
    {"box": [4, 0.2, 2], "position": [0, 2, 1], "colour": [0.4, 0.75, 0.5]},
    {"box": [0.8, 0.8, 1.4], "position": [0.3, -1, 0.7], "colour": [0.85, 0.85, 0.85]},
]
BALL = {"sphere": 0.7, "position": [-0.5, 0.6, 0.7], "colour": [0.9, 0.75, 0.5]}
SUN = {"azimuth": "-2.3 rad", "elevation": "0.7 rad", "brightness": 0.8, "ambient": 0}
NIGHT = {"sun": SUN | {"brightness": 0}, "sky": [0, 0, 0]}
DAY = {"sun": SUN, "sky": [0.4, 0.5, 0.6]}
LAMPS = [{"position": [-1, -0.3, 2.5], "brightness": 3}, {"position": [-2, 1, 1], "brightness": 1}]
PANEL = {
    "box": [2, 2, 0.1],
    "position": [0, -0.5, 3.2],
    "colour": [0, 0, 0],
    "emissive": [1, 0.9, 0.8],
}


def rgb(values):
    return {"type": "rgb", "value": [float(value) for value in np.broadcast_to(values, 3)]}


def shape_of(entry):
    place = Transform().translate(entry["position"])
    if "sphere" in entry:
        shape = {"type": "sphere", "to_world": place.scale(entry["sphere"])}
    else:
        shape = {"type": "cube", "to_world": place.scale([edge / 2 for edge in entry["box"]])}
    colour = rgb(linear(entry["colour"]))
    shape["bsdf"] = {"type": "diffuse", "reflectance": colour}
    if "roughness" in entry:
        finish = {key: float(entry.get(key, 0)) for key in ("roughness", "metallic")}
        shape["bsdf"] = {"type": "principled", "base_color": colour} | finish
    if "emissive" in entry:
        radiance = entry["emissive_strength"] * linear(entry["emissive"])
        shape["emitter"] = {"type": "area", "radiance": rgb(radiance)}
    return shape


def mitsubas(world, depth):
    """A source that makes a white surface as bright as 1 gives it an irradiance of pi."""
    sun = world["sun"]
    azimuth, elevation = (float(sun[key].split()[0]) for key in ("azimuth", "elevation"))
    toward = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
    parts = [shape_of(entry) for entry in world["scene"]]
    if sun["brightness"]:
        irradiance = rgb(np.pi * sun["brightness"])
        direction = [-float(part) for part in toward]
        parts.append({"type": "directional", "direction": direction, "irradiance": irradiance})
    if any(world["sky"]):
        parts.append({"type": "constant", "radiance": rgb(linear(world["sky"]))})
    for lamp in world.get("lamps", []):
        intensity = rgb(np.pi * lamp["brightness"])
        parts.append({"type": "point", "position": lamp["position"], "intensity": intensity})
    film = {"type": "hdrfilm", "width": WIDTH, "height": HEIGHT, "rfilter": {"type": "box"}}
    view = Transform().look_at(EYE, [0, 0, EYE[2]], [0, 0, 1])
    parts.append({"type": "perspective", "fov": 70, "to_world": view, "film": film})
    parts.append({"type": "path", "max_depth": depth})
    scene = mitsuba.load_dict({"type": "scene"} | {f"p{i}": part for i, part in enumerate(parts)})
    return np.array(mitsuba.render(scene, spp=512))


def patches(image):
    return image.reshape(HEIGHT // 6, 6, WIDTH // 6, 6, 3).mean((1, 3))


@pytest.mark.parametrize(
    "lighting, world",
    [
        ("shadows", NIGHT | {"sun": SUN, "scene": [FLOOR, *WALLS, BALL], "lamps": LAMPS[1:]}),
        ("bounce", DAY | {"scene": [FLOOR, *WALLS, BALL]}),
        ("bounce", NIGHT | {"scene": [FLOOR, *WALLS, BALL], "lamps": LAMPS}),
        ("bounce", DAY | {"scene": [FLOOR, *WALLS, BALL | {"metallic": 1, "roughness": 0.6}]}),
        ("bounce", DAY | {"scene": [FLOOR | {"colour": [0, 0, 0], "roughness": 0.4}, *WALLS]}),
    ],
    ids=["shadows", "sun and sky", "lamps", "metal", "gloss"],
)
def test_radiance_is_within_3_percent_of_mitsubas(stage, lighting, world):
    camera = {"width": WIDTH, "height": HEIGHT, "fov": "70 deg", "mount": {"position": EYE}}
    ours = stage.light(world, camera | {"lighting": lighting, "samples": 256, "exposure": 0.5})
    theirs = np.minimum(0.5 * mitsubas(world, 2 if lighting == "shadows" else 3), 1)
    assert ours.mean() == approx(theirs.mean(), rel=0.01)
    assert patches(ours) == approx(patches(theirs), rel=0.03, abs=2e-4)


def test_a_glowing_panel_lights_a_floor_as_in_mitsuba(stage):
    """Its light is found by the bounce, so that it counts as direct light there."""
    world = NIGHT | {"scene": [FLOOR, PANEL | {"emissive_strength": 8}]}
    camera = {"width": WIDTH, "height": HEIGHT, "fov": "70 deg", "mount": {"position": EYE}}
    ours = stage.light(world, camera | {"lighting": "bounce", "samples": 512})
    assert patches(ours)[4:] == approx(patches(mitsubas(world, 2))[4:], rel=0.03)


def test_klt_tracks_features_down_the_street_within_0_15_pixels(stage):
    parts = ("grass", "road", "pavements", "houses", "trees", "furniture")
    world = {"scene": [{"mesh": str(ROOT / f"examples/street/{part}.glb")} for part in parts]}
    camera = {"width": 640, "height": 360, "rate": 30, "platform": "p", "output": "mono"}
    car = {"p": {"position": [0, -2, 1.5], "trajectory": {"line": {"velocity": [8, 0, 0]}}}}
    first, second = stage.film(world, camera | {"samples": 16}, "50 ms", platforms=car)
    depths = stage.pixels(world, camera | {"output": "depth"}, platforms=car) / 1000
    corners = cv2.goodFeaturesToTrack(first, 400, 0.01, 8, mask=np.uint8(depths > 0))
    tracked, is_found, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, None)
    corners, tracked = corners[is_found == 1], tracked[is_found == 1]
    depth = map_coordinates(depths, corners.T[::-1], order=0)[:, None]
    centre = (319.5, 179.5)
    errors = np.linalg.norm(
        centre + (corners - centre) * depth / (depth - 8 / 30) - tracked, axis=1
    )
    print(f"{len(errors)} features, median {np.median(errors):.3f} px")
    assert len(errors) > 200
    assert np.median(errors) < 0.15


def test_opencv_decodes_bayer_and_yuyv_to_the_colour_of_a_wall(stage):
    world = EVEN | {
        "scene": [{"box": [1, 99, 99], "position": [5, 0, 0], "colour": [0.8, 0.6, 0.2]}]
    }
    mosaic = stage.pixels(world, {"output": "bayer"})
    assert list(cv2.cvtColor(mosaic, cv2.COLOR_BayerRGGB2RGB)[9, 9]) == [204, 153, 51]
    folder = stage.export(world, {"type": "camera", "rate": 1, "output": "yuyv"})
    packed = np.fromfile(folder / "000000.yuyv", np.uint8).reshape(480, 640, 2)
    assert cv2.cvtColor(packed, cv2.COLOR_YUV2RGB_YUYV)[9, 9].tolist() == approx(
        [204, 153, 51], abs=1.1
    )
