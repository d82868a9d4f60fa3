"""The satellites in NMEA and UBX, under pynmeagps, pyubx2 and RTKLIB's converter."""

import shutil
import subprocess

import numpy as np
import pytest
from harness import hilsense, read_csv
from pytest import approx
from test_bridge_gnss import RIG, capture, messages, sentences
from test_satellites import channels

SKY = RIG.replace("platform: car}", "platform: car, constellations: [gps, galileo], raw: true}")
SKY = SKY.replace("world:", "world:\n  scene: [{box: [900, 1, 30], position: [0, 20, 15]}]")


@pytest.fixture
def exported_sky(rig, tmp_path):
    hilsense("export", rig(SKY), "--duration=2s", "--out", tmp_path / "out")
    return tmp_path / "out/gnss"


@pytest.fixture
def sky(exported_sky):
    """The first sample, and the elevation, azimuth and strength of each satellite by its id."""
    row = read_csv(exported_sky.with_suffix(".csv"))[0]
    angles = np.degrees([channels(row, "elevation"), channels(row, "azimuth")])
    values = np.transpose([*angles, channels(row, "carrier_to_noise")]).round().tolist()
    found = {
        int(id): own for id, own in zip(channels(row, "satellite_id"), values, strict=True) if id
    }
    assert 4 < row["satellites"] < len(found)
    return row, found


def test_nmea_lists_the_satellites_in_view_and_in_use(simulator, spawn, sky):
    row, expected = sky
    data = capture(simulator, spawn, "nmea", rig=SKY)
    assert max(map(len, data.splitlines(True))) <= 82
    first = data[: data.index(b"$GNRMC", 1)]
    listed = {}
    for one in sentences(first, "GSV"):
        for i in range(1, 5):
            if number := getattr(one, f"svid_0{i}", None):
                values = [getattr(one, f"{name}_0{i}") or 0 for name in ("elv", "az", "cno")]
                listed[number + 300 * (one.talker == "GA")] = values
    assert listed == expected
    used = {
        number + 300 * (int(one.systemId) == 3)
        for one in sentences(first, "GSA")
        for i in range(1, 13)
        if (number := getattr(one, f"svid_{i:02}"))
    }
    assert used == {id for id, own in expected.items() if own[2] > 0}
    fix = sentences(first, "GGA")[0]
    hdop = np.hypot(row["dilution_x"], row["dilution_y"])
    assert (fix.numSV, fix.HDOP) == (len(used), approx(hdop, abs=0.005))


def test_a_slow_line_gets_the_satellites_in_view_once_a_second(simulator, spawn):
    data = capture(simulator, spawn, "nmea", rig=SKY, options=["--baud=57600"])
    assert sum(one.msgNum == 1 and one.talker == "GP" for one in sentences(data, "GSV")) == 2
    assert len(sentences(data, "GGA")) == 20


def test_ubx_lists_the_satellites(simulator, spawn, sky):
    row, expected = sky
    data = capture(simulator, spawn, "ubx", rig=SKY)
    report = messages(data, "NAV-SAT")[0]
    listed = {}
    for i in range(1, report.numSvs + 1):
        system, number, is_used, *values = (
            getattr(report, f"{name}_{i:02}")
            for name in ("gnssId", "svId", "svUsed", "elev", "azim", "cno")
        )
        listed[number + 150 * system] = values
        assert is_used == (values[2] > 0)
    assert listed == expected
    assert messages(data, "NAV-DOP")[0].vDOP == approx(row["dilution_z"], abs=0.005)


def test_rtklib_converts_rxm_rawx_to_the_rinex_that_export_writes(simulator, spawn, exported_sky):
    if not shutil.which("convbin"):
        pytest.skip("there is no RTKLIB")
    log = exported_sky.with_name("log.ubx")
    log.write_bytes(capture(simulator, spawn, "ubx", "clock.offset=3ms", rig=SKY))
    subprocess.run(["convbin", "-od", "-os", log], check=True, capture_output=True)

    def observations(path):
        found = {}
        for epoch in path.read_text().split("\n>")[1:]:
            head, *lines = epoch.splitlines()
            for line in lines:
                time = tuple(map(float, head.split()[:6]))
                found[time, line[:3]] = [float(line[3 + 16 * i : 17 + 16 * i]) for i in range(3)]
        return found

    ours = observations(exported_sky.with_suffix(".obs"))
    assert len(ours) > 100
    assert observations(log.with_suffix(".obs")) == ours
