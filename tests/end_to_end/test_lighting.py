"""Shadows, lamps and sky light, against their closed forms."""

import numpy as np
import pytest
from pytest import approx
from stage import DARK, DOWN, linear

FLOOR = {"ground": 200, "colour": 1}
# A row of pixels that each cover 10 cm of the floor, from x = -5 m to 5 m.
ABOVE = {"width": 101, "height": 1, "intrinsics": {"fx": 1000}, "output": "mono"}
ABOVE |= {"mount": DOWN | {"position": [0, 0, 100]}, "lighting": "shadows"}
X = np.linspace(-5, 5, 101)
FURNACE = {"sun": {"brightness": 0}, "sky": 0.8}


@pytest.mark.parametrize("rides", [{}, {"platform": "p"}])
def test_a_post_casts_a_shadow_as_long_as_it_is_high_at_45_degrees(stage, rides):
    post = {"box": [0.1, 1, 3], "position": [0, 0, 1.5]} | rides
    sun = {"azimuth": "180 deg", "elevation": "45 deg", "ambient": 0.2}
    light = stage.light({"scene": [FLOOR, post], "sun": sun}, ABOVE, platforms={"p": {}})[0]
    expected = np.where((X > 0) & (X < 3.05), 0.2, 0.2 + 0.8 * np.sqrt(0.5))
    assert light[X != 0] == approx(expected[X != 0], abs=0.005)


def test_a_lamp_falls_off_with_the_square_and_the_cosine_and_in_fog(stage):
    world = DARK | {"scene": [FLOOR], "lamps": [{"position": [0, 0, 2], "brightness": 3}]}
    distance = np.hypot(X, 2)
    expected = 3 * 2 / distance**3
    assert stage.light(world, ABOVE)[0] == approx(expected, abs=0.005)
    left = 0.05 ** ((distance + np.hypot(X, 100)) / 300)
    assert stage.light(world | {"visibility": 300}, ABOVE)[0] == approx(expected * left, abs=0.004)


def test_a_spotlight_rides_on_each_member_of_a_fleet(stage):
    spot = {"position": [0, 0, 2], "rpy": [0, "90 deg", 0], "cone": "20 deg", "soft_edge": 0}
    world = DARK | {"scene": [FLOOR], "lamps": [spot | {"brightness": 3, "platform": "p"}]}
    fleet = {"count": 2, "spread": {"distance": 3, "time": 0}, "position": [-3, 0, 0]}
    fleet["trajectory"] = {"line": {"velocity": [10, 0, 0]}}
    frames = stage.film(world, ABOVE, "0.3 s", platforms={"p": fleet})
    for moved, frame in enumerate(frames):
        in_beam = np.minimum(abs(X + 3 - moved), abs(X - moved)) < 2 * np.tan(np.radians(10))
        assert list(frame[0] > 0) == list(in_beam)


@pytest.mark.parametrize("radius, brightness", [(0.05, 0), (0.3, 0.75 * 2**3 / 13**1.5)])
def test_a_lamp_shines_out_of_a_housing_within_its_radius(stage, radius, brightness):
    lamp = {"position": [0, 0, 2], "brightness": 3, "radius": radius}
    world = DARK | {"scene": [FLOOR, {"sphere": 0.2, "position": [0, 0, 2]}], "lamps": [lamp]}
    assert stage.light(world, ABOVE)[0, 80] == approx(brightness, abs=0.003)


@pytest.mark.parametrize(
    "finish, tolerance",
    [({}, 0.003), ({"metallic": 1, "roughness": 0}, 0.003), ({"roughness": 0.5}, 0.03)],
)
def test_a_white_sphere_vanishes_in_a_white_furnace(stage, finish, tolerance):
    scene = [{"sphere": 1, "position": [2, 0, 0], "colour": 1} | finish]
    camera = {"lighting": "bounce", "samples": 64, "fov": "40 deg", "width": 16, "height": 16}
    light = stage.light(FURNACE | {"scene": scene}, camera)
    assert light.mean() == approx(float(linear(0.8)), rel=tolerance)
    assert light == approx(float(linear(0.8)), rel=4 * tolerance)


def test_a_wall_hides_its_share_of_the_sky_and_throws_back_the_sun(stage):
    """An endless wall of height h fills (1 - x / hypot(x, h)) / 2 of the view from x away."""
    wall = {"box": [0.1, 2000, 4], "position": [-5.1, 0, 2], "colour": 0}
    camera = ABOVE | {"lighting": "bounce", "samples": 2048, "width": 91}
    away = X[5:-5] + 5.05
    share = (1 - away / np.hypot(away, 4)) / 2
    light = stage.light(FURNACE | {"scene": [FLOOR, wall]}, camera)[0]
    assert light == approx(float(linear(0.8)) * (1 - share), rel=0.03)
    level_sun = {"sun": {"azimuth": 0, "elevation": 0, "brightness": 1}, "sky": 0}
    light = stage.light(level_sun | {"scene": [FLOOR, wall | {"colour": 1}]}, camera)[0]
    assert light == approx(share, abs=0.008)


def test_a_mirror_shows_what_is_behind_the_camera(stage):
    mirror = {"box": [1, 9, 9], "position": [3, 0, 0], "colour": 1, "metallic": 1, "roughness": 0}
    sign = {"box": [1, 90, 90], "position": [-3, 45, 0], "emissive": [0.2, 0.4, 0.8]}
    pixels = stage.pixels(DARK | {"scene": [mirror, sign]}, {"lighting": "bounce", "samples": 4})
    assert np.median(pixels[:, :30], (0, 1)) == approx([51, 102, 204], abs=1)
    assert np.median(pixels[:, 34:]) == 0
