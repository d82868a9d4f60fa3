"""The Earth's field, judged by pygeomag, and paths that follow its curvature."""

import math
import random
from datetime import UTC, datetime

import numpy as np
import pytest
from harness import hilsense
from pygeomag import GeoMag
from pytest import approx

WMM = GeoMag(coefficients_file="wmm/WMM_2025.COF")
G = 9.80665
COMPASS = "sensors: {compass: {type: magnetometer, rate: 1}}"


def axes(table, name):
    return np.column_stack([table[f"{name}_{axis}"] for axis in "xyz"])


def east_north_up_nt(latitude, longitude, altitude, year=2026.0):
    field = WMM.calculate(latitude, longitude, altitude / 1e3, year)
    return [field.y, field.x, -field.z]


def test_the_default_field_is_wmm2025_at_any_place_height_and_date(exported):
    draw = random.Random(1)
    for _ in range(100):
        place = draw.uniform(-89.9, 89.9), draw.uniform(-180, 180), draw.uniform(-1e3, 100e3)
        year, share = draw.randrange(2025, 2030), draw.random()
        start, end = (datetime(one, 1, 1, tzinfo=UTC) for one in (year, year + 1))
        origin = "latitude: {}, longitude: {}, altitude: {}".format(*place)
        time = f"{start + share * (end - start):%Y-%m-%dT%H:%M:%SZ}"
        table = exported(f"world: {{origin: {{{origin}}}, start_time: {time}}}\n{COMPASS}", 1)
        expected = east_north_up_nt(*place, year + share)
        assert 1e9 * axes(table["compass"], "field")[0] == approx(expected, abs=0.1)


def test_without_a_start_time_the_field_is_that_of_a_fixed_date(exported):
    field = axes(exported(COMPASS, 1)["compass"], "field")[0]
    assert 1e9 * field == approx(east_north_up_nt(0, 0, 0, 2026.0), abs=0.1)


@pytest.mark.parametrize("date", ["2024-12-01", "2030-02-01"])
def test_a_date_outside_the_models_years_is_a_warning(rig, date):
    def warnings(field="", sensors=COMPASS):
        return hilsense("check", rig(f"world: {{start_time: {date}, {field}}}\n{sensors}")).stderr

    assert ":1: world.start_time: WMM2025 is valid from 2025.0 to 2030.0" in warnings()
    assert warnings("magnetic_field: {model: dipole}") == ""
    assert warnings(sensors="sensors: {imu: {type: imu, rate: 1}}") == ""


def test_a_field_has_one_source(rig):
    file = rig("world: {magnetic_field: {model: dipole, north: 20 uT}}\n" + COMPASS)
    assert "give only one of" in hilsense("check", file, status=2).stderr


@pytest.fixture
def drive(tmp_path, exported):
    """North along 8 E from 47 N, at about 25 m/s and 400 m up."""

    def run(times, world="", settings="", columns="", cells=""):
        rows = [f"{time},{47 + 0.000225 * time:.9f},8,400{cells}" for time in times]
        (tmp_path / "road.csv").write_text("\n".join([f"time,lat,lon,alt{columns}", *rows]))
        sensors = ", ".join(
            f"{name}: {{type: {name}, rate: {20 / times[-1]}, platform: p}}"
            for name in ("imu", "gnss", "barometer", "magnetometer")
        )
        return exported(
            f"world: {{{world}}}\n"
            f"platforms: {{p: {{truth_rate: 0.01, trajectory: {{file: road.csv, {settings}}}}}}}\n"
            f"sensors: {{{sensors}}}",
            times[-1],
        )

    return run


FIXES = range(0, 2001, 20)
FAR_AWAY = "origin: {latitude: -35, longitude: 149}"


@pytest.mark.parametrize(
    "case",
    [
        {"times": FIXES},
        {"times": FIXES, "settings": "attitude: level"},
        {"times": FIXES, "columns": ",heading_deg", "cells": ",0"},
        {"times": FIXES, "world": FAR_AWAY},
        {"times": FIXES, "world": FAR_AWAY, "settings": "attitude: level"},
        {"times": FIXES, "world": FAR_AWAY, "columns": ",heading_deg", "cells": ",0"},
        {"times": [0, 2000]},
        {"times": [0, *range(1900, 2001, 20)]},
        {"times": range(0, 40_001, 100)},
    ],
    ids=str,
)
def test_a_level_road_is_level_for_every_sensor(drive, case):
    tables = drive(**case)
    speed, radius = 25.01, 6.37e6
    accel = axes(tables["imu"], "accel")
    assert accel[:, :2] == approx(0, abs=1e-4)
    assert accel[1:, 2] == approx(G - speed**2 / radius, abs=3e-5)
    assert axes(tables["imu"], "gyro")[1:] - [0, speed / radius, 0] == approx(0, abs=5e-7)
    gnss = tables["gnss"]
    assert gnss["altitude"] == approx(400, abs=0.01)
    assert gnss["velocity_z"] == approx(0, abs=1e-3)
    assert tables["barometer"]["pressure"] == approx(96611, abs=1)  # the standard atmosphere
    expected = [east_north_up_nt(latitude, 8, 400) for latitude in gnss["latitude"]]
    forward_left_up = np.array(expected)[:, [1, 0, 2]] * [1, -1, 1]
    assert 1e9 * axes(tables["magnetometer"], "field") == approx(forward_left_up, abs=2)


def test_a_uniform_field_keeps_to_the_local_axes_on_the_map(drive):
    tables = drive(FIXES, FAR_AWAY + ", magnetic_field: {north: 20 uT, east: 5 uT, down: 45 uT}")
    assert 1e6 * axes(tables["magnetometer"], "field") - [20, -5, -45] == approx(0, abs=1e-3)


def test_a_path_in_metres_stays_on_the_flat_plane(exported):
    tables = exported(
        "platforms: {p: {position: [50 km, 0, 0]}}\n"
        "sensors: {imu: {type: imu, rate: 1, platform: p},"
        " gnss: {type: gnss, rate: 1, platform: p}}",
        1,
    )
    assert axes(tables["imu"], "accel")[0] == approx([0, 0, G], abs=1e-6)
    assert tables["gnss"]["altitude"] == approx(math.hypot(6378137, 50e3) - 6378137, abs=1e-3)
