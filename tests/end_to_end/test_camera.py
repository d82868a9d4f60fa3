"""A camera's samples, shutter, lens and electronics."""

import numpy as np
import pytest
from pytest import approx
from stage import EVEN, linear

WALL = {"box": [1, 400, 400], "position": [5.5, 0, 0], "colour": [0.8, 0.6, 0.2]}


def left_of(edge):
    """White, at 5 m, where a pixel of `LINE` covers 5 cm."""
    return {"ground": 100, "position": [5, 50 + edge, 0], "rpy": [0, "90 deg", 0], "colour": 1}


LINE = {"width": 41, "height": 1, "intrinsics": {"fx": 100}, "output": "mono"}
SIDEWAYS = {"platforms": {"p": {"trajectory": {"line": {"velocity": [0, 50, 0]}}}}}


@pytest.mark.parametrize("samples", [4, 7, 48, 64])
@pytest.mark.parametrize("lens", [{}, {"lens": "radtan"}])
def test_a_pixel_on_an_edge_is_as_bright_as_it_is_covered(stage, samples, lens):
    light = stage.light(EVEN | {"scene": [left_of(0.01)]}, LINE | lens | {"samples": samples})[0]
    assert light[19:22] == approx([1, 0.3, 0], abs=0.5 / samples + 0.003)


@pytest.mark.parametrize("mover", ["camera", "wall"])
def test_the_shutter_blurs_an_edge_over_the_way_that_it_travels(stage, mover):
    """0.5 m in 10 ms is ten pixels, from the frame's time on."""
    rides = {"platform": "p"}
    camera = LINE | {"samples": 256, "shutter": "10 ms"} | (rides if mover == "camera" else {})
    world = EVEN | {"scene": [left_of(0) | (rides if mover == "wall" else {})]}
    edge = 25 if mover == "camera" else 15
    expected = np.clip(0.5 + (edge - np.arange(41)) / 10, 0, 1)
    assert stage.light(world, camera, **SIDEWAYS)[0] == approx(expected, abs=0.02)


def test_each_row_of_a_rolling_shutter_has_its_own_blur(stage):
    camera = LINE | {"height": 3, "samples": 64, "shutter": "4 ms", "readout": "10 ms"}
    light = stage.light(EVEN | {"scene": [left_of(0)]}, camera | {"platform": "p"}, **SIDEWAYS)
    assert light.sum(1) == approx(20.5 + np.array([2, 7, 12]), abs=0.1)
    assert list(((light > 0.1) & (light < 0.9)).sum(1)) == [3, 3, 3]


def test_vignetting_can_be_the_fourth_power_of_the_cosine(stage):
    row, column = np.indices((48, 64))
    expected = (1 + ((column - 31.5) ** 2 + (row - 23.5) ** 2) / 32**2) ** -2.0
    camera = {"vignetting": 1 - expected.min(), "output": "mono"}
    assert stage.light(EVEN | {"scene": [WALL | {"colour": 1}]}, camera) == approx(
        expected, abs=0.005
    )


def test_auto_exposure_follows_a_step_of_light_with_its_time_constant(stage):
    """A wall that is ten times as bright comes into view between two frames."""
    bright = {"box": [1, 400, 400], "position": [5.5, 350, 0], "colour": 0, "emissive": 1}
    scene = [bright | {"emissive_strength": 0.5}, bright | {"emissive_strength": 0.05}]
    scene[1] |= {"position": [5.5, -50, 0]}
    jump = {"platforms": {"p": {"trajectory": {"line": {"velocity": [0, 590, 0]}}}}}
    camera = {
        "rate": 10,
        "platform": "p",
        "output": "mono",
        "fov": "20 deg",
        "width": 200,
        "height": 100,
    }
    settings = {"auto_exposure": {"target": 0.08, "time_constant": "0.2 s"}}
    frames = stage.film({"scene": scene}, camera | settings, "0.9 s", **jump)
    expected = [0.08] * 3 + [0.08 * 10 ** np.exp(-k / 2) for k in range(1, 7)]
    assert [linear(frame / 255).mean() for frame in frames] == approx(expected, rel=0.015)
    capped = stage.light({"scene": scene}, camera | {"auto_exposure": {"max": 2}}, **jump)
    assert capped == approx(0.1, rel=0.015)


@pytest.mark.parametrize("mosaic", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_bayer_image_has_one_colour_in_each_pixel(stage, mosaic):
    pixels = stage.pixels(EVEN | {"scene": [WALL]}, {"output": "bayer", "mosaic": mosaic})
    cell = np.reshape([{"r": 204, "g": 153, "b": 51}[letter] for letter in mosaic], (2, 2))
    assert (pixels == np.tile(cell, (24, 32))).all()


@pytest.mark.parametrize(
    "colour, codes",
    [([1, 0, 0], [81, 90, 81, 240]), ([0, 0, 1], [41, 240, 41, 110]), (1, [235, 128] * 2)],
)
def test_yuyv_has_the_codes_of_bt_601(stage, colour, codes):
    camera = {"type": "camera", "rate": 1, "width": 4, "height": 2, "output": "yuyv"}
    folder = stage.export(EVEN | {"scene": [WALL | {"colour": colour}]}, camera)
    assert list((folder / "000000.yuyv").read_bytes()) == codes * 4


@pytest.mark.parametrize("toward", [(3, 1, 0.5), (1.5, -3, 1), (-0.4, 2, -2)])
def test_a_double_sphere_lens_projects_as_its_authors_define(stage, toward):
    xi, alpha, f = -0.2, 0.55, 64
    camera = {"lens": "double_sphere", "distortion": {"xi": xi, "alpha": alpha}}
    camera |= {"intrinsics": {"fx": f}, "width": 280, "height": 280, "output": "labels"}
    labels = stage.pixels({"scene": [{"sphere": 0.08, "position": toward}]}, camera)
    x, y, z = -toward[1], -toward[2], toward[0]
    shifted = xi * np.linalg.norm(toward) + z
    scale = f / (alpha * np.linalg.norm([x, y, shifted]) + (1 - alpha) * shifted)
    assert np.argwhere(labels).mean(0) == approx([139.5 + scale * y, 139.5 + scale * x], abs=0.3)


def test_stereo_depth_has_the_noise_and_the_steps_of_its_disparity(stage):
    def depths(stereo):
        camera = {"output": "depth", "width": 200, "intrinsics": {"fx": 400}, "stereo": stereo}
        return stage.pixels({"scene": [WALL]}, camera) / 1000

    # z^2 / (f b) for each pixel of disparity
    noisy = depths({"baseline": "12 cm", "disparity_noise": 0.1})
    assert (noisy.mean(), noisy.std()) == approx((5, 25 / 48 * 0.1), abs=0.002)
    stepped = depths({"baseline": "12 cm", "disparity_noise": 0.3, "disparity_step": 0.5})
    assert {5.333, 5.053, 4.8} <= set(stepped.flat) <= {round(96 / k, 3) for k in range(15, 24)}


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"output": "depth", "samples": 4}, "samples: it has no effect without 'output: rgb'"),
        ({"output": "labels", "lighting": "shadows"}, "lighting: it has no effect"),
        ({"output": "yuyv", "width": 5}, "width: it must be even"),
        ({"exposure": 2, "auto_exposure": {}}, "give either 'auto_exposure' or 'exposure'"),
        ({"shutter": "0.2 s"}, "shutter"),
        ({"stereo": {"baseline": 0.1}}, "stereo: it has no effect without 'output: depth'"),
        ({"lens": "double_sphere", "fov": "200 deg"}, "does not see so wide"),
    ],
)
def test_settings_that_cannot_work_together_are_refused(stage, settings, cause):
    assert cause in stage.export({}, {"type": "camera", "rate": 10} | settings, status=2)
