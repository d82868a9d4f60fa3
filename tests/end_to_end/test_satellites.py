"""GNSS with satellites, against RTKLIB and the geometry of walls."""

import shutil
import subprocess

import numpy as np
import pytest
from harness import hilsense, read_csv
from pytest import approx

ORIGIN = {"origin": {"latitude": 47, "longitude": 8.5, "altitude": 488}}
RECEIVER = {"type": "gnss", "rate": 1, "constellations": ["gps", "galileo"], "platform": "car"}
RAW = RECEIVER | {"raw": True}
CIRCLE = {"car": {"position": [0, 0, 1.5], "trajectory": {"circle": {"radius": 300, "speed": 25}}}}
PARKED = {"car": {"position": [0, 0, 1.5]}}
CANYON = [{"box": [2000, 10, 40], "position": [0, y, 20]} for y in (17, -13)]
WAVELENGTH = 299792458 / 1575.42e6


def earth_fixed(rows):
    """WGS84."""
    latitude, longitude = np.radians([rows["latitude"], rows["longitude"]])
    normal = 6378137 / np.sqrt(1 - 6.69437999014e-3 * np.sin(latitude) ** 2)
    across = (normal + rows["ellipsoid_height"]) * np.cos(latitude)
    up = (normal * (1 - 6.69437999014e-3) + rows["ellipsoid_height"]) * np.sin(latitude)
    return np.transpose([across * np.cos(longitude), across * np.sin(longitude), up])


def channels(rows, name):
    return np.transpose([rows[f"{name}_{i}"] for i in range(32)])


def directions(rows):
    azimuth, elevation = channels(rows, "azimuth"), channels(rows, "elevation")
    level = np.cos(elevation)
    return np.stack([level * np.sin(azimuth), level * np.cos(azimuth), np.sin(elevation)], -1)


@pytest.fixture
def drive(stage):
    def run(sensor, duration="20 s", world=None, platforms=CIRCLE, **more):
        platforms = {name: own | {"truth_rate": "1/900"} for name, own in platforms.items()}
        path = stage.export(ORIGIN | (world or {}), sensor, duration, platforms=platforms, **more)
        return path, read_csv(path.with_suffix(".csv"))

    return run


def rtklib(path, *more, options=""):
    """Earth-fixed positions, qualities and velocities."""
    if not shutil.which("rnx2rtkp"):
        pytest.skip("there is no RTKLIB")
    settings = "pos1-navsys=9\npos1-ionoopt=brdc\npos1-tropopt=saas\npos1-elmask=10\n"
    path.with_suffix(".conf").write_text(
        f"{settings}pos1-posmode=single\nout-solformat=xyz\nout-outvel=on\n{options}"
    )
    files = [path.with_suffix(".obs"), *more, path.with_suffix(".nav")]
    command = ["rnx2rtkp", "-k", path.with_suffix(".conf"), *files]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    table = np.array([line.split()[2:] for line in lines if not line.startswith("%")], float)
    return table[:, :3], table[:, 3], table[:, 13:16]


@pytest.mark.parametrize(
    "settings, world, options",
    [
        ({}, {}, ""),
        ({"constellations": "gps"}, {"origin": {"latitude": -34, "longitude": -71}}, ""),
        (
            {"constellations": "galileo", "rate": "1/600"},
            {"start_time": "2026-06-06T22:00:00Z"},
            "",
        ),
        ({"ionosphere": False, "troposphere": False}, {}, "pos1-ionoopt=off\npos1-tropopt=off"),
    ],
)
def test_rtklib_solves_ideal_data_to_a_centimetre(drive, settings, world, options):
    """The third runs for over three hours, into the next GPS week."""
    path, rows = drive(RAW | settings, "12000 s" if "rate" in settings else "20 s", world)
    plain = {"type": "gnss", "rate": settings.get("rate", 1), "platform": "car"}
    truth = drive(plain, "12000 s" if "rate" in settings else "20 s", world)[1]
    positions, _, velocities = rtklib(path, options=options)
    assert len(positions) == 20
    assert np.linalg.norm(positions - earth_fixed(truth), axis=1).max() < 0.01
    assert np.linalg.norm(velocities, axis=1) == approx(25, abs=0.01)
    assert earth_fixed(rows) == approx(earth_fixed(truth), abs=1e-6, rel=0)


def test_rtklib_fixes_the_whole_cycles_between_two_noisy_receivers(drive):
    noisy = RAW | {"measurements": {"pseudorange_noise": 0.3, "carrier_phase_noise": "1 mm"}}
    base, _ = drive(noisy, platforms={"car": {}}, seed=1)
    rover, _ = drive(noisy | {"receiver_clock": {"offset": "-50 us"}}, seed=2)
    options = "pos1-posmode=kinematic\npos1-frequency=l1\nant2-postype=rinexhead"
    positions, qualities, _ = rtklib(rover, base.with_suffix(".obs"), options=options)
    truth = earth_fixed(drive(RECEIVER)[1])
    assert list(qualities[10:]) == [1] * 10
    assert np.linalg.norm(positions - truth, axis=1)[10:].max() < 0.02


def test_a_wall_adds_twice_its_distance_times_the_cosine(drive):
    """The walls are 12 m to the north and 8 m to the south, and rise 38.5 m above the antenna."""
    sensor = RAW | {"rate": "1/900", "true_bias": True, "platform": "car"}
    _, rows = drive(sensor, "20000 s", {"scene": CANYON}, PARKED)
    _, free = drive(sensor, "20000 s", platforms=PARKED)
    exists = channels(rows, "satellite_id") > 0
    _, north, up = directions(rows)[exists].T
    toward, behind = np.where(north > 0, 12, 8), np.where(north > 0, 8, 12)
    slope = up / abs(north)
    is_direct = toward * slope > 38.5
    is_reflected = ~is_direct & (behind * slope < 38.5) & ((behind + 20) * slope > 38.5)
    assert min(is_direct.sum(), is_reflected.sum(), (~is_direct & ~is_reflected).sum()) > 30
    extra = np.where(is_reflected, 2 * behind * abs(north), 0)
    assert channels(rows, "extra_path")[exists] == approx(extra, abs=1e-3)
    longer = (channels(rows, "pseudorange") - channels(free, "pseudorange"))[exists]
    assert longer[is_direct | is_reflected] == approx(extra[is_direct | is_reflected], abs=1e-3)
    strength = channels(free, "carrier_to_noise")[exists]
    expected = np.select([is_direct, is_reflected], [strength, strength - 10])
    assert channels(rows, "carrier_to_noise")[exists] == approx(expected, abs=1e-3)


def test_the_fix_and_its_dilution_are_the_least_squares_solution(drive):
    sensor = RECEIVER | {"rate": "1/900", "true_bias": True}
    _, rows = drive(sensor, "20000 s", {"scene": CANYON}, PARKED)
    truth = earth_fixed(drive(sensor, "1 s", platforms=PARKED)[1])
    rows = rows[rows["fix_type"] > 0]
    assert len(rows) > 15
    for row in rows:
        strength = channels(row, "carrier_to_noise")
        design = np.c_[-directions(row), np.ones(32)][strength > 0]
        assert row["satellites"] == len(design)
        dilution = np.sqrt(np.diag(np.linalg.inv(design.T @ design)))
        assert [row[f"dilution_{axis}"] for axis in "xyzw"] == approx(dilution, rel=1e-3)
        weights = 10 ** (strength[strength > 0] / 20)
        errors = channels(row, "extra_path")[strength > 0]
        shift = np.linalg.lstsq(design * weights[:, None], errors * weights)[0][:3]
        assert np.linalg.norm(earth_fixed(row) - truth) == approx(np.linalg.norm(shift), abs=0.01)
        assert row["altitude"] - 489.5 == approx(shift[2], abs=0.01)


def test_the_doppler_of_a_reflection_is_the_rate_of_its_phase(drive):
    slanting = {"car": {"position": [0, -4, 1.5], "trajectory": {"line": {"velocity": [9, 3, 0]}}}}
    _, rows = drive(RAW | {"rate": 10, "true_bias": True}, "3 s", {"scene": CANYON}, slanting)
    is_held = channels(rows, "lock_time")[1:] > 0
    assert (is_held & (channels(rows, "extra_path")[1:] > 0)).sum() > 30
    rate = np.diff(channels(rows, "carrier_phase"), axis=0)[is_held] * 10 * WAVELENGTH
    assert -WAVELENGTH * channels(rows, "doppler")[1:][is_held] == approx(rate, abs=0.02)


def test_a_tunnel_takes_the_fix_and_the_carrier_and_gives_them_back(drive):
    roof = {"box": [1000, 4000, 1], "position": [1000, 0, 5]}
    through = {"car": {"trajectory": {"line": {"velocity": [200, 0, 0]}}}}
    path, rows = drive(RAW, "11 s", {"scene": [roof]}, through)
    assert list(rows["fix_type"]) == [3] * 3 + [0] * 5 + [3] * 3
    assert list(rows["satellites"][3:8]) == [0] * 5 and np.isnan(rows["latitude"][3:8]).all()
    assert list(channels(rows, "lock_time").max(1)) == [0, 1, 2, 0, 0, 0, 0, 0, 0, 1, 2]
    epochs = path.with_suffix(".obs").read_text().split(">")[1:]
    assert [epoch.splitlines()[1][33] for epoch in epochs] == list("1  1  ")


def test_a_passing_lorry_hides_the_sky_but_the_cars_own_roof_does_not(drive):
    box = {"box": [30, 30, 1], "position": [0, 0, 3]}
    lorry = {"position": [-80, 0, 0], "trajectory": {"line": {"velocity": [40, 0, 0]}}}
    scene = [box | {"platform": "lorry"}, box | {"platform": "car"}]
    _, rows = drive(RECEIVER, "5 s", {"scene": scene}, {"lorry": lorry, "car": {}})
    assert list(rows["fix_type"]) == [3, 3, 0, 3, 3]


def test_a_preset_keeps_its_accuracy_under_an_open_sky_and_reports_it(drive):
    sensor = {"preset": "ublox-f9p", "constellations": ["gps", "galileo"], "rate": "1/3600"}
    _, rows = drive(sensor | {"count": 100}, "86400 s", platforms={})
    east = (rows["longitude"] - 8.5) * 76_062
    north = (rows["latitude"] - 47) * 111_180
    assert np.sqrt(np.mean(east**2 + north**2) / 2) == approx(1.27, rel=0.04)
    for errors, axis in ((east, "x"), (north, "y"), (rows["altitude"] - 488, "z")):
        assert np.std(errors / rows[f"position_accuracy_{axis}"]) == approx(1, rel=0.05)


def test_rtk_needs_five_direct_signals(drive):
    sensor = RECEIVER | {"fix": "rtk_fixed", "rate": "1/900", "true_bias": True}
    _, rows = drive(sensor, "40000 s", {"scene": CANYON}, PARKED)
    direct = ((channels(rows, "carrier_to_noise") > 0) & (channels(rows, "extra_path") == 0)).sum(1)
    fixed = rows[rows["fix_type"] == 6]
    assert {4, 6} <= set(rows["fix_type"]) and direct[rows["fix_type"] == 6].min() >= 5
    assert fixed["altitude"] == approx(489.5, abs=1e-6)


def test_satellites_come_in_one_by_one_and_only_above_the_mask(drive):
    _, rows = drive(RECEIVER | {"time_to_first_fix": "4 s", "elevation_mask": "25 deg"}, "6 s")
    assert (
        list(rows["satellites"][:4]) == [0, 1, 2, 3] and list(rows["fix_type"]) == [0] * 4 + [3] * 2
    )
    elevations = np.degrees(channels(rows, "elevation"))
    assert 25 <= elevations[elevations != 0].min() < 35


def test_spoofing_moves_the_raw_data_and_jamming_thins_it(drive):
    faults = [
        {
            "sensor": "s",
            "kind": "spoofing",
            "from": 2,
            "duration": 4,
            "offset": [300, -200, 0],
            "velocity": [5, 0, 0],
        },
        {"sensor": "s", "kind": "jamming", "from": 6, "duration": 2, "deviation": 9},
        {"sensor": "s", "kind": "jamming", "from": 8, "duration": 2},
    ]
    path, rows = drive(RAW, "11 s", platforms=PARKED, faults=faults)
    positions, _, velocities = rtklib(path)
    assert positions[:6] == approx(earth_fixed(rows[:6]), abs=0.03, rel=0)
    assert np.linalg.norm(positions[2] - positions[0]) == approx(np.hypot(300, 200), abs=0.03)
    # Seen from 360 m aside, a satellite's 3 km/s adds up to 5 cm/s, which spoofing leaves out.
    assert np.linalg.norm(velocities[:6], axis=1) == approx([0, 0, 5, 5, 5, 5], abs=0.05)
    tracked = (channels(rows, "carrier_to_noise") > 0).sum(1)
    assert list(tracked[6:10]) == list(rows["satellites"][6:10]) == [4, 4, 0, 0]
    assert path.with_suffix(".obs").read_text().count(">") == 9


@pytest.fixture
def navigation(drive, stage):
    """Our own file, with the perturbations and the group delay of a real orbit in each record."""
    lines = drive(RAW | {"rate": "1/900"}, "9000 s")[0].with_suffix(".nav").read_text().splitlines()
    terms = {(1, 1): -52.2, (1, 2): 4e-9, (2, 0): -2.7e-6, (2, 1): 0.012, (2, 2): 4.2e-6}
    terms |= {(3, 1): 1e-7, (3, 3): -9e-8, (4, 1): 309.4, (4, 2): -1.65, (4, 3): -7.9e-9}
    terms |= {(5, 0): -8.6e-12, (0, 3): 1e-18}
    for first in (i for i, line in enumerate(lines) if line[0] in "GE" and line[1].isdigit()):
        delay = {(6, 3 if lines[first][0] == "E" else 2): -9e-9}
        for (row, place), value in (terms | delay).items():
            line = lines[first + row]
            lines[first + row] = f"{line[: 4 + 19 * place]}{value:19.12E}{line[23 + 19 * place :]}"
    (stage.folder / "real.nav").write_text("\n".join(lines) + "\n")
    return stage.folder / "real.nav"


def as_version_2(text):
    header, body = text.split("END OF HEADER")
    lines = [f"{'     2.11           N: GPS NAV DATA':60}RINEX VERSION / TYPE"]
    for old, new in (("GPSA", "ION ALPHA"), ("GPSB", "ION BETA")):
        lines.append(f"  {header.split(old)[1][1:49]:58}{new}")
    lines.append(f"{'':60}END OF HEADER")
    for line in body.split("\nE01")[0].splitlines()[1:]:
        if line[0] == "G":
            number, year, *date, second = map(int, line[1:23].split())
            time = f"{year % 100:02}{''.join(f'{n:3}' for n in date)}{second:5.1f}"
            line = f" {number:2} {time}{line[23:]}"
        lines.append(line[1:].replace("E", "D"))
    return "\r\n".join(lines)


@pytest.mark.parametrize("version", [2, 3])
def test_rtklib_solves_what_a_navigation_file_gave_with_that_file(drive, navigation, version):
    if version == 2:
        navigation.write_text(as_version_2(navigation.read_text()))
    sensor = RAW | {"navigation": "real.nav", "rate": "1/700"}
    path, rows = drive(sensor | ({"constellations": "gps"} if version == 2 else {}), "7000 s")
    for source in (path.with_suffix(".nav"), navigation):
        path.with_suffix(".nav").write_bytes(source.read_bytes())
        assert rtklib(path)[0] == approx(earth_fixed(rows), abs=0.01, rel=0)


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: text[: text.rindex("\n", 0, -200)], "the record ends here"),
        (
            lambda text: text.replace("3.094000000000E+02", "3.094000000000x+02", 1),
            "nav:11: columns 24 to 42",
        ),
        (
            lambda text: text.replace("\n     ", "\n    ").replace(
                "\n" + 59 * " ", "\n" + 60 * " "
            ),
            "nav:8: columns 5 to 23",
        ),
        (lambda text: text.replace("3.04", "4.01", 1), "nav:1: it is RINEX 4.01"),
        (
            lambda text: text.replace("N: GNSS NAV DATA", "OBSERVATION DATA"),
            "not a RINEX navigation",
        ),
        (lambda text: text.split("E01")[0], "has no healthy satellite of galileo"),
        (
            lambda text: text.replace(" 2026 01 01", " 2026 02 01").replace(
                "2025 12 31", "2026 01 31"
            ),
            "but not 2026-01-01T00:00:00Z; set 'world.start_time'",
        ),
    ],
)
def test_a_bad_navigation_file_is_refused_with_its_cause(stage, navigation, damage, cause):
    navigation.write_text(damage(navigation.read_text()))
    assert cause in stage.export({}, RAW | {"navigation": "real.nav"}, status=2, platforms=PARKED)


@pytest.mark.parametrize(
    "world, settings, cause",
    [
        ({"start_time": "now"}, RAW, "raw: it needs a date"),
        ({}, RECEIVER | {"constellations": ["glonass"]}, "there is no constellation 'glonass'"),
        ({}, RECEIVER | {"satellites": 9}, "their number follows from the sky"),
        ({}, {"type": "gnss", "rate": 1, "raw": True}, "no effect without 'constellations'"),
    ],
)
def test_settings_that_cannot_work_together_are_refused(stage, world, settings, cause):
    assert cause in stage.export(world, settings, status=2, platforms=PARKED)


def test_check_says_when_the_mask_leaves_too_few_satellites(rig):
    sensor = "type: gnss, rate: 1, constellations: gps, reflection_loss: 6 dB"
    low, high = (
        hilsense("check", rig(f"sensors: {{s: {{{sensor}, elevation_mask: {mask} deg}}}}")).stdout
        for mask in (5, 80)
    )
    assert "reflection_loss: 6 dB" in low
    assert "too few for a fix" in high and "too few" not in low
