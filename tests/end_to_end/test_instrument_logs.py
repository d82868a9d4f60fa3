"""Signals, variables and beams from files as instruments write them."""

import json
import os
import threading

import numpy as np
import pytest
from harness import hilsense, read_csv
from plyfile import PlyData

VOLTS = [3.0, 3.5, 2.5, 4.0, 1.0, 3.25]


def rows(form, separator="\n"):
    return separator.join(form.format(i=i, t=i / 100, v=v) for i, v in enumerate(VOLTS)) + "\n"


def export(folder, rig, duration="60ms", status=0):
    (folder / "rig.yaml").write_text(rig)
    options = ["--duration", duration, "--force", "--backend=cpu", "--out", folder]
    lines = hilsense("export", folder / "rig.yaml", *options, status=status).stderr.splitlines()
    return "\n".join(line for line in lines if line.startswith(("warning", "error")))


def play(folder, log, settings="", status=0):
    """The values at 100 Hz, and the warnings or errors."""
    (folder / "log").write_text(log)
    signal = f"{{recording: {{file: log, {settings}}}}}"
    rig = f"sensors: {{a: {{type: analog, rate: 100, signal: {signal}}}}}"
    said = export(folder, rig, status=status)
    return said if status else (read_csv(folder / "a.csv")["values"].tolist(), said)


LAB_VIEW = (
    "LabVIEW Measurement\t\nSeparator\tTab\nTime\t09:18:09,7\n***End_of_Header***\t\n\n"
    "Samples\t6\t6\t\nY_Unit_Label\tmV\tmV\t\nDelta_X\t0,01\t0,01\t\n***End_of_Header***\t\t\t\n"
)
EXPORTS = {
    "a row of units": "X,CH1,\nSecond,Volt,\n" + rows("{t},{v},"),
    "an index and its increment": "X,CH1,Start,Increment,\nSequence,Volt,-2e-2,1e-2,\n"
    + rows("{i},{v},"),
    "numbered channels": "x-axis,1,2\nsecond,Volt,Volt\n" + rows("{t},{v},+0.5E+00"),
    "a preamble of numbers": "Model,bench\nRecord Length,6\nScale,0.5\nOffset,0\nGain,1\nProbe,10\n"
    "Delay,0\nAverages,4\n\nTIME,CH1\n" + rows("{t},{v}"),
    "units in brackets": "Time;Channel A\n(ms);(V)\n\n" + rows("{i}0;{v}").replace(".", ","),
    "settings beside the rows": "Record Length,6,,-0.02,3.0,\nSource,CH1,,-0.01,3.5,\n,,,0,2.5,\n"
    ",,,0.01,4,\n,,,0.02,1,\n,,,0.03,3.25,\n",
    "units in the cells": "t,u\n" + rows("{t},{v} V"),
    "numbers as titles": "time,1000,2000\n" + rows("{t},{v},0"),
    "no titles": rows("{t},{v}"),
    "times left empty": LAB_VIEW
    + "X_Value\tLoad\tStrain\tComment\n"
    + rows("\t{v}e3\t1").replace(".", ","),
    "a rate in a comment": "#Sample rate: 0.1kHz\nChannel 1 (V)\n" + rows("{v}"),
    "three lines of heading": '"TOA5","site"\n"TIMESTAMP","RECORD","U"\n'
    '"TS","RN","Volts"\n"","","Avg"\n' + rows('"2026-01-01 00:00:00.0{i}",{i},{v}'),
    "a second clock and a footer": "seq,time,seconds_elapsed,u\n"
    + rows("{i},17000000000{i}0,{t},{v}")
    + "End of data\n",
    "a coarse clock": "t,u\n0,3\n0,3.5\n0.02,2.5\n0.02,4\n0.04,1\n0.04,3.25\n0.06,0\n",
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_plays_its_first_channel_at_its_own_rate(tmp_path, kind):
    assert play(tmp_path, EXPORTS[kind]) == (pytest.approx(VOLTS), "")


def test_a_rate_from_the_user_does_not_make_the_time_a_signal(tmp_path):
    for kind in ("a row of units", "an index and its increment", "no titles"):
        assert play(tmp_path, EXPORTS[kind], "rate: 100") == (pytest.approx(VOLTS), "")
    _, said = play(tmp_path, "tick,u\n" + rows("{t},{v}"), "rate: 100")
    assert "column 'tick' rises evenly, as a time or an index does" in said


def test_a_column_is_found_by_its_exact_title(tmp_path):
    log = "time,f[0],f[1],f[2] (V),F[1]\n" + rows("{t},0,1,{v},7")
    assert play(tmp_path, log, "column: 'f[2]'")[0] == pytest.approx(VOLTS)
    assert play(tmp_path, log, "column: 'f[1]'")[0] == [1] * 6
    assert play(tmp_path, log, "column: 'F[1]'")[0] == [7] * 6
    assert "no column 'f[3]'" in play(tmp_path, log, "column: 'f[3]'", 2)
    assert "'f' fits both column 2" in play(tmp_path, log, "column: f", 2)
    assert play(tmp_path, EXPORTS["numbered channels"], "column: 2")[0] == [0.5] * 6


def test_volts_may_be_scaled_to_another_quantity(tmp_path):
    log = "t,u [m]\n" + rows("{t},{v}")
    assert "set 'scale' or 'column'" in play(tmp_path, log, "", 2)
    assert play(tmp_path, log, "scale: 2")[0] == pytest.approx(2 * np.array(VOLTS))


def test_skip_lines_says_where_the_table_starts(tmp_path):
    log = "6,100\n" + rows("{t},{v}")
    assert play(tmp_path, log, "skip_lines: 1") == (pytest.approx(VOLTS), "")


@pytest.mark.parametrize(
    "times",
    [
        [0, 0.01, 0.02, 0.04, 0.05, 0.06],
        [0, 0.015, 0.02, 0.045, 0.055, 0.07],
        [0, 0.0131, 0.0177, 0.0419, 0.0533, 0.0617],
    ],
    ids=["missed", "typed", "uneven"],
)
def test_a_signal_follows_its_stamps(tmp_path, times):
    log = "time,u\n" + "".join(f"{t},{v}\n" for t, v in zip(times, VOLTS, strict=True))
    expected = np.interp(np.arange(6) / 100, times, VOLTS)
    assert play(tmp_path, log) == (pytest.approx(expected, abs=1e-5), "")


@pytest.mark.parametrize(("missing", "row"), [("", 0), ("NaN", 0), ("n/a", 2)])
def test_a_value_without_a_stamp_is_dropped_and_named(tmp_path, missing, row):
    log = "time,u\n" + rows("{t},{v}").replace(f"{row / 100},", f"{missing},")
    values, said = play(tmp_path, log)
    assert VOLTS[row] not in values
    assert f"log:{row + 2}: this row has no stamp, and is dropped" in said


def test_one_pipe_feeds_a_path_signals_and_variables(tmp_path):
    """A pipe can be read only once."""
    log = (
        "time,x,y,gear\n0,0,0,1\n0.01,,,\n0.02,0.02,0,\n0.005,9,9,9\n0.03,0.03,0,4\n0.04,0.04,0,4\n"
    )
    os.mkfifo(tmp_path / "log")
    threading.Thread(target=(tmp_path / "log").write_text, args=[log], daemon=True).start()
    said = export(
        tmp_path,
        """
variables:
  held: {file: log, column: gear, interpolation: hold}
  joined: {file: log, column: gear}
platforms: {p: {trajectory: {file: log}, truth_rate: 100}}
sensors:
  a: {type: analog, rate: 100, signal: {recording: {file: log, column: x}}}
  b: {type: analog, rate: 100, signal: {recording: {file: log, column: gear}}}
""",
        "40ms",
    )
    assert said.endswith("log:5: this stamp is out of order, and is dropped") and "\n" not in said
    steps = [0, 0.01, 0.02, 0.03]
    assert read_csv(tmp_path / "truth/p.csv")["position_x"] == pytest.approx(steps, abs=1e-6)
    assert read_csv(tmp_path / "a.csv")["values"] == pytest.approx(steps)
    assert read_csv(tmp_path / "b.csv")["values"] == pytest.approx([1, 2, 3, 4])
    assert read_csv(tmp_path / "variables/joined.csv")["values"] == pytest.approx([1, 2, 3, 4])
    assert read_csv(tmp_path / "variables/held.csv")["values"] == pytest.approx([1, 1, 1, 4])


def test_allan_gives_each_column_its_own_rate(tmp_path):
    noise = np.random.default_rng(1).normal(0, 0.5, (20_000, 2))
    lines = (
        f"{20_000_000 + 4000 * i},{a},{b if i % 5 == 0 else ''}\n" for i, (a, b) in enumerate(noise)
    )
    (tmp_path / "log").write_text("stamp,gyro_rad[0],gyro_rad[1]\n" + "".join(lines))
    result = hilsense("allan", tmp_path / "log", "--json=-")
    densities = {k: v["noise_density"] for k, v in json.loads(result.stdout)["curves"].items()}
    expected = {"gyro_rad[0]": 0.5 / np.sqrt(250), "gyro_rad[1]": 0.5 / np.sqrt(50)}
    assert densities == pytest.approx(expected, rel=0.1) and "warning" not in result.stderr


def test_allan_names_its_own_options(tmp_path):
    log = tmp_path / "log"
    log.write_text("time,a\n" + "".join(f"{20 * i},{i % 3}\n" for i in range(99)))
    assert "but may be in ms (50 Hz); set --time-unit" in hilsense("allan", log).stderr
    result = hilsense("allan", log, "--time-unit=ms")
    assert "; 50 Hz" in result.stdout and result.stderr == ""
    log.write_text("time,a\n" + "".join(f"{i % 40},{i % 3}\n" for i in range(99)))
    assert "log:42: time runs backward" in hilsense("allan", log, status=2).stderr
    assert list(json.loads(hilsense("allan", log, "--rate=5", "--json=-").stdout)["curves"]) == [
        "a"
    ]


def directions(folder, beams, settings=""):
    """Each point's azimuth and elevation in degrees, and its time, in firing order."""
    (folder / "beams").write_text(beams)
    lidar = f"{{type: lidar, rate: 10, beams: {{file: beams}}, {settings}}}"
    assert export(folder, f"world: {{scene: [{{box: [9, 9, 9]}}]}}\nsensors: {{l: {lidar}}}") == ""
    p = PlyData.read(folder / "l/000000.ply")["vertex"]
    elevations = np.arctan2(p["z"], np.hypot(p["x"], p["y"]))
    return np.degrees(np.arctan2(p["y"], p["x"])), np.degrees(elevations), np.array(p["time"])


def ouster(elevations, azimuths, **more):
    beams = {"beam_altitude_angles": elevations, "beam_azimuth_angles": azimuths}
    return json.dumps({"lidar_mode": "512x10"} | beams | more)


@pytest.mark.parametrize(
    ("window", "columns"),
    [
        ({"data_format": {"column_window": [128, 255]}}, range(128, 256)),
        ({"data_format": {"column_window": [500, 11]}}, range(500, 524)),
        ({"config_params": {"azimuth_window": [90_000, 270_000]}}, range(128, 385)),
        ({"azimuth_window": [0, 36_000]}, range(512)),
    ],
)
def test_an_ouster_fires_only_within_its_window(tmp_path, window, columns):
    azimuths, _, times = directions(tmp_path, ouster([5], [0], **window))
    expected = 180 - np.array(columns) * 360 / 512
    assert (azimuths - expected + 180) % 360 - 180 == pytest.approx(0 * expected, abs=1e-3)
    assert np.diff(times) == pytest.approx(0.1 / 512, rel=1e-3)
    assert len(directions(tmp_path, ouster([5], [0], **window), "fov: 360 deg")[0]) == 512


def test_an_ousters_unused_rows_are_no_beams(tmp_path):
    _, elevations, _ = directions(tmp_path, ouster([0, 0, 6, 0, 0, -6], [0, 0, 3, 0, 0, 3]))
    assert elevations == pytest.approx([6, -6] * 512, abs=1e-3)


@pytest.mark.parametrize(
    "beams",
    [
        "Laser id,Elevation,Azimuth\n1,7.5,-1\n2,-7.5,2\n",
        "7.5,-1\n-7.5,2\n",
        "horizontal_angle_mdeg;vertical angle [deg]\n-1000;7,5\n2000;-7,5\n",
    ],
)
def test_a_table_of_angles_counts_its_azimuths_clockwise(tmp_path, beams):
    azimuths, elevations, _ = directions(tmp_path, beams, "columns: 4")
    assert azimuths[:4] == pytest.approx([1, -2, -89, -92], abs=1e-3)
    assert elevations[:4] == pytest.approx([7.5, -7.5] * 2, abs=1e-3)


def test_a_unit_that_is_not_known_gets_a_warning_and_can_be_stated(tmp_path):
    (tmp_path / "log").write_text("time,battery(f)\n0,212\n1,212\n")
    rig = "variables: {v: {unit: degC, file: log%s}}\nsensors:\n"
    rig += "  a: {type: analog, rate: 9, unit: degC, signal: {recording: {file: log%s}}}\n"
    rig += "  b: {type: analog, rate: 9, unit: degC, signal: {variable: v}}"
    stated = ", value_unit: degF"
    for settings in ((stated, ""), ("", stated)):
        assert "not a known unit" in export(tmp_path, rig % settings)
    assert export(tmp_path, rig % (stated, stated)) == ""
    for name in "ab":
        assert read_csv(tmp_path / f"{name}.csv")["values"] == pytest.approx(373.15)


@pytest.mark.parametrize("column", ["Load", "Load (Trigger)"])
def test_a_remark_in_a_title_does_not_hide_the_row_of_units(tmp_path, column):
    log = LAB_VIEW + "X_Value\tLoad (Trigger)\tStrain\n" + rows("\t{v}e3\t1").replace(".", ",")
    assert play(tmp_path, log, f"column: {column}") == (pytest.approx(VOLTS), "")


def test_a_list_of_edges_is_not_played_as_ramps_in_silence(tmp_path):
    log = "Time [s],Channel 2\n0,0\n0.01,1\n0.02,0\n0.06,1\n0.07,0\n"
    assert "'interpolation: hold'" in play(tmp_path, log)[1]
    assert play(tmp_path, log, "interpolation: linear")[1] == ""


def test_a_nul_byte_is_refused_with_its_line(tmp_path):
    assert "NUL byte in line 3" in play(tmp_path, "time,voltage\n0,1\n1,2\0\n2,3\n", status=2)
