"""Paths from logs as vehicles write them. Most of them head north at 2 m/s."""

import datetime
import shutil
import zipfile

import numpy as np
import pytest
from bags import METRES_PER_DEGREE, write_bag
from harness import hilsense, read_csv
from pynmeagps import GET, NMEAMessage

START = datetime.datetime(2026, 1, 31, 23, 59, 57)


def latitude(t):
    return 47 + 2 * t / METRES_PER_DEGREE


def clock(t, form):
    return f"{START + datetime.timedelta(seconds=t):{form}}"


def table(header, row, times=range(9)):
    return "".join(f"{line}\n" for line in [header, *map(row, times)])


class Drive:
    def __init__(self, folder):
        self.folder = folder

    def run(self, content, settings="", world="", status=0):
        if content is not None:
            data = content.encode() if isinstance(content, str) else content
            (self.folder / "log").write_bytes(data)
        (self.folder / "rig.yaml").write_text(
            f"world: {{{world}}}\nplatforms: {{p: {{trajectory: {{file: log, {settings}}}}}}}\n"
            "sensors:\n  t: {type: truth, rate: 1, platform: p}\n"
            "  g: {type: gnss, rate: 1, platform: p}\n  i: {type: imu, rate: 50, platform: p}\n"
        )
        options = ["--duration=5.5s", "--force", "--backend=cpu", "--out", self.folder]
        lines = hilsense("export", self.folder / "rig.yaml", *options, status=status).stderr
        self.said = "\n".join(x for x in lines.splitlines() if x.startswith(("warning", "error")))
        return self

    def refusal(self, content, settings=""):
        return self.run(content, settings, status=2).said

    def last(self, sensor, *names):
        row = read_csv(self.folder / f"{sensor}.csv")[-1]
        return [row[name] for name in names]

    @property
    def position(self):
        """At 5 s."""
        return self.last("t", "position_x", "position_y", "position_z")

    @property
    def yaw_deg(self):
        z, w = self.last("t", "orientation_z", "orientation_w")
        return np.degrees(2 * np.arctan2(z, w)) % 360

    @property
    def shake(self):
        imu = read_csv(self.folder / "i.csv")
        return np.sqrt(np.mean(imu["accel_x"] ** 2 + imu["accel_y"] ** 2))

    def assert_north(self, up=0, warning=None):
        assert self.position == pytest.approx([0, 10, up], abs=0.02)
        assert warning in self.said if warning else self.said == ""


@pytest.fixture
def drive(tmp_path):
    return Drive(tmp_path)


TIMES = {
    "microseconds from boot": ("timestamp", lambda t: 20_000_000 + 1_000_000 * t),
    "milliseconds from boot": ("time", lambda t: 523_412 + 1000 * t),
    "too fast for microseconds": ("time", lambda t: 20_000_000 + 1000 * t),
    "a unit in the title": ("TimeUS", lambda t: 1_200_000_000 + 1_000_000 * t),
    "a unit as a word": ("time(millisecond)", lambda t: 1000 * t),
    "serial dates": ("date", lambda t: f"{46000.5 + t / 86400:.10f}"),
    "date and time": ("Date,Time", lambda t: clock(t, "%Y/%m/%d,%H:%M:%S")),
    "day first": ("Time,Date", lambda t: clock(t, "%H:%M:%S,%d.%m.%Y")),
    "month first": ("utc_d,utc_t", lambda t: clock(t, "%m/%d/%y,%I:%M:%S %p")),
    "a month's name": ("datetime", lambda t: clock(t, "%d-%b-%Y %H:%M:%S.%f UTC")),
    "a bag's dates": ("time", lambda t: clock(t, "%Y/%m/%d/%H:%M:%S.%f")),
    "through midnight": ("Time", lambda t: clock(t, "%H:%M:%S")),
    "digits of a clock": ("DATE,TIME", lambda t: clock(t, "%y%m%d,%H%M%S")),
    "three columns": ("Hour,Minute,Second", lambda t: clock(t, "%H,%M,%S")),
    "the finer of two": ("date,GPS millis", lambda t: f"{1_700_000_000 + t // 5},{1000 * t}"),
}


@pytest.mark.parametrize("kind", TIMES)
def test_times(drive, kind):
    titles, stamp = TIMES[kind]
    drive.run(table(f"{titles},x,y", lambda t: f"{stamp(t)},0,{2 * t}")).assert_north()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("%time,field.pose.position.x,field.pose.position.y", "{ns},0,{y}"),
        ("rosbagTimestamp,position,x,y,linear,x,y", "{ns},,0,{y},,7,7"),
        ("#timestamp, p_RS_R_x [m], p_RS_R_y [m]", "{ns},0,{y}"),
        ("header.stamp.sec,header.stamp.nanosec,position.x,position.y", "{s},{part},0,{y}"),
    ],
)
def test_nanoseconds_from_the_start_of_a_simulation(drive, header, row):
    def line(i):
        ns = 300_000_000_000 + i * 100_000_000
        return row.format(ns=ns, s=ns // 10**9, part=ns % 10**9, y=i / 5)

    drive.run(table(header, line, range(70))).assert_north()


def test_a_path_that_would_crawl_in_seconds_is_in_milliseconds(drive):
    log = table("time,x,y", lambda i: f"{100 * i},0,{i / 5}", range(70))
    drive.run(log).assert_north(warning="taken to be in ms (10 Hz), but may be in s (0.01 Hz)")


def test_an_open_time_is_refused_until_its_key_is_set(drive):
    log = table("time,x,y", lambda t: f"{20_000_000 + 1000 * t},0,{t / 10}")
    assert "in ms (1 Hz) or in us (1000 Hz); set 'time_unit'" in drive.refusal(log)
    assert drive.run(log, "time_unit: ms").position[1] == pytest.approx(0.5, abs=1e-3)
    log = "date,x,y\n01/02/2026,0,0\n02/02/2026,0,172800\n"
    assert "log:3: in '02/02/2026' the day or the month may come first" in drive.refusal(log)
    drive.run(log, "date_order: dmy").assert_north()
    log = table("tick,x,y", lambda t: f"{t},0,{2 * t}")
    assert "'time_column'" in drive.refusal(log)
    drive.run(log, "time_column: tick").assert_north()


def minutes(degrees):
    return f"{100 * int(degrees) + 60 * (degrees % 1):.7f}"


PLACES = {
    "hemisphere columns": ("lat,N/S,lon,E/W", lambda d: f"{d},S,70.6,W"),
    "hemisphere letters": ("LATITUDE N/S,LONGITUDE E/W", lambda d: f"{d}S,70.6W"),
    "degrees and minutes": ("lat,lat_dir,lng,lng_dir", lambda d: f"{minutes(d)},S,7036.0,W"),
    "seconds of arc": ("Lat,Lon", lambda d: f"33°54'{(d - 33.9) * 3600:.4f}\"S,70°36'0\"W"),
    "degrees x 1e7": ("GPS.Lat,GPS.Lng", lambda d: f"{round(-d * 1e7)},-706000000"),
    "semicircles": ("position_lat,position_long", lambda d: f"{-d * 2**31 / 180:.0f},-842290809"),
    "one cell": ("GPS", lambda d: f"{-d} -70.6"),
    "beside look-alikes": (
        "home_lat,lat_err,OSD.latitude,OSD.longitude",
        lambda d: f"1,2,{-d},-70.6",
    ),
}


@pytest.mark.parametrize("kind", PLACES)
def test_coordinates(drive, kind):
    titles, cells = PLACES[kind]
    drive.run(table(f"time,{titles}", lambda t: f"{t},{cells(33.9 + t / 1e4)}"))
    assert drive.last("g", "latitude", "longitude") == pytest.approx([-33.9005, -70.6], abs=2e-7)
    assert drive.said == ""


@pytest.mark.parametrize(
    ("above", "titles", "cells", "settings"),
    [
        ("", "altitude_msl_m", "304.8", ""),
        ("", "ALTFT", "1000", ""),
        ("", "altitude(feet)", "1000", ""),
        ("", "height_above_takeoff(feet),altitude_above_seaLevel(feet)", "3,1000", ""),
        ("#s,degrees,degrees,ft Baro,ft msl\n", "AltB,AltMSL", "990,1000", ""),
        ("", "alt,other", "5,304.8", "columns: {alt: other}"),
    ],
)
def test_heights(drive, above, titles, cells, settings):
    log = table(f"{above}time,lat,lon,{titles}", lambda t: f"{t},{latitude(t)},8,{cells}")
    drive.run(log, settings).assert_north()
    assert drive.last("g", "altitude") == pytest.approx([304.8], abs=0.01)


def test_millimetres_beside_scaled_degrees_are_named(drive):
    log = table("time,lat,lon,alt", lambda t: f"{t},{latitude(t) * 1e7:.0f},80000000,400000")
    drive.run(log).assert_north(warning="taken to be in millimetres; set 'length_unit'")
    assert drive.last("g", "altitude") == pytest.approx([400], abs=0.01)


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("TimeStamp,POS_X,POS_Y,POS_Z,Q_W,Q_X,Q_Y,Q_Z", "1,0,0,0"),
        ("time,x,y,z,xy_valid,heading", "1,0.001"),
        ("time,pos_n,pos_e,pos_d,psi_deg", "0"),
    ],
)
def test_north_east_down_by_its_titles(drive, titles, cells):
    drive.run(table(titles, lambda t: f"{t},{2 * t},0,{-t},{cells}")).assert_north(up=5)
    assert drive.yaw_deg == pytest.approx(90, abs=0.1)


def test_a_flight_below_ground_is_warned_of(drive):
    log = table("time,x,y,z", lambda t: f"{t},{2 * t},0,{-t}")
    assert "stays below ground, by up to 8 m; set 'axes'" in drive.run(log).said
    drive.run(log, "axes: ned").assert_north(up=5)


@pytest.mark.parametrize(
    ("titles", "cells", "yaw_deg", "warning"),
    [
        ("yaw_deg", "90", 90, None),
        ("yaw_deg", "10", 80, None),
        ("yaw_deg", "200", 200, "set 'axes'"),
        ("compass_heading(degrees),gimbal_heading(degrees)", "10,50", 80, None),
        ("q0,q1,q2,q3", "0.8,0,0,0.6", 73.74, None),
        ("theta_rad", "1.5", 85.94, None),
        ("track", "0.5", 90, None),
        ("motionYaw", "1", 90, "'motionYaw' looks like an attitude, but is not used"),
        ("q1,q2,q3,q4", "1,0,0,0", 90, "looks like an attitude, but is not used"),
        ("q0,q1,q2,q3", "1,2,3,4", 90, "column 'q0' is not used"),
    ],
)
def test_attitudes_on_the_map(drive, titles, cells, yaw_deg, warning):
    def line(t):
        return f"{t},{latitude(t)},8,{cells}{t if titles == 'track' else ''}"

    drive.run(table(f"time,lat,lon,{titles}", line)).assert_north(warning=warning)
    assert drive.yaw_deg == pytest.approx(yaw_deg, abs=0.1)


def test_empty_cells_and_rows_before_the_first_fix(drive):
    def line(i):
        place = "0,0,0" if i < 0 else f"{latitude(i / 2)},8,{'400' * (i > 0)}"
        return f"{i / 2},{',,' if i % 2 else place},{10 if i % 2 else 'nan'}"

    drive.run(table("time,lat,lon,alt,heading [deg]", line, range(-4, 17))).assert_north()
    assert drive.yaw_deg == pytest.approx(80, abs=0.1)


@pytest.mark.parametrize("first_row", [0, 7])
def test_fixes_that_a_faster_log_repeats(drive, first_row):
    def line(i):
        return f"{i / 50},{latitude(i // 10 / 5)},8,{(i - first_row) / 5}"

    drive.run(table("time,lat,lon,heading [deg]", line, range(first_row, 400)))
    assert drive.shake < 0.01 and drive.said == ""
    assert drive.position[1] == pytest.approx(10, abs=0.3)
    assert drive.yaw_deg == pytest.approx(40, abs=0.1)


def test_a_stop_among_repeated_fixes_stays_a_stop(drive):
    def line(i):
        t = i // 10 / 5
        return f"{i / 50},0,{min(t, 3) + max(t - 7, 0)}"

    assert drive.run(table("time,x,y", line, range(600))).position[1] == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("stray", [1.75, 900, 0])
def test_a_stray_stamp_is_dropped_and_named(drive, stray):
    log = table("time,x,y", lambda t: f"{1.7e9 + stray if t == 3 else 1.7e9 + t},0,{2 * t}")
    drive.run(log).assert_north(warning="log:5: this stamp is out of order, and is dropped")


@pytest.mark.parametrize(
    ("unstamped", "warning"),
    [
        ([-2, -1], "log:2: this row has no stamp, and is dropped with 1 more"),
        ([-2, -1, 3, 9], "log:2: this row has no stamp, and is dropped with 2 more"),
    ],
)
def test_the_ends_of_a_path_without_stamps_are_dropped_and_named(drive, unstamped, warning):
    log = table("time,x,y", lambda t: f"{'' if t in unstamped else t},0,{2 * t}", range(-2, 10))
    drive.run(log).assert_north(warning=warning)


def test_a_garbled_fix_is_dropped_and_named(drive):
    log = table("t,lat,lon", lambda t: f"{t},{381.4 if t == 4 else latitude(t)},8", range(200))
    drive.run(log).assert_north(warning="log:6: 1 fix(es) that are not on the Earth")


def test_a_log_that_starts_again_is_refused(drive):
    log = table("time,x,y", lambda t: f"{t % 20},0,{2 * t}", range(40))
    assert "log:22: time runs backward here, by 19 s" in drive.refusal(log)


def test_a_last_row_that_was_cut_short_is_left_out(drive):
    log = table("time,x,y,z", lambda t: f"{t},0,{2 * t},0") + "9,0,1"
    drive.run(log).assert_north(warning="log:11: the table ends before '9,0,1'")


def test_noise_is_smoothed_as_far_as_the_motion_allows(drive):
    noise = np.random.default_rng(1).normal(0, 0.02, (300, 2))
    straight = table("t,x,y", lambda i: f"{i / 10},{i + noise[i, 0]},{noise[i, 1]}", range(300))
    assert drive.run(straight).shake < 0.25
    assert drive.run(straight, "bandwidth: 11 Hz").shake > 5

    def slalom(i):
        return f"{i / 10},{i + noise[i, 0]},{0.3 * np.cos(1.6 * np.pi * i / 10) + noise[i, 1]}"

    assert drive.run(table("t,x,y", slalom, range(300))).position[1] == pytest.approx(0.3, abs=0.06)


def test_speed_retimes_a_track_and_leaves_out_its_stop(drive):
    jitter = np.random.default_rng(2).normal(0, 0.05, 40)
    ys = [0, 3, 6, *(6 + jitter), 9, 12, 15, 18]
    drive.run(table("time,x,y", lambda i: f"{i},0,{ys[i]}", range(len(ys))), "speed: 2 m/s")
    drive.assert_north()
    assert drive.shake < 0.01


def nmea_log(kinds):
    lines = []
    for t in range(9):
        now = START + datetime.timedelta(seconds=t)
        fix = {"time": now.time(), "lat": -latitude(-t), "lon": -8.0, "hpnmeamode": True}
        extra = {
            "GGA": {"quality": int(t != 2), "alt": 400.0},
            "RMC": {"status": "V" if t == 2 else "A", "date": now.date()},
            "GLL": {"status": "A"},
        }
        wrong = {"lat": 1.0} if t == 2 else {}
        for kind in kinds:
            fields = fix | extra[kind] | (wrong if kind != "GLL" else {})
            lines.append(NMEAMessage("GN", kind, GET, **fields).serialize())
    return lines


@pytest.mark.parametrize("kinds", [["GGA"], ["RMC"], ["GLL"], ["RMC", "GGA"]])
def test_nmea_between_binary_messages(drive, kinds):
    drive.run(b"\xb5b\x01\x07\0\0$\xff".join(nmea_log(kinds))).assert_north()
    place = [-latitude(-5), -8, 400 * ("GGA" in kinds)]
    assert drive.last("g", "latitude", "longitude", "altitude") == pytest.approx(place, abs=1e-3)


def test_a_damaged_sentence_is_left_out_and_named(drive):
    lines = nmea_log(["GGA"])
    lines[5] = lines[5].replace(b",S,", b",N,")
    drive.run(b"".join(lines)).assert_north(warning="log:6: 1 sentence(s) with a wrong checksum")


def kml(*placemarks):
    body = "".join(f"<Placemark>{placemark}</Placemark>" for placemark in placemarks)
    return f"<kml><Document>{body}</Document></kml>"


WHEN = [f"<when>{clock(t, '%Y-%m-%dT%H:%M:%SZ')}</when>" for t in range(9)]
COORDS = [f"<gx:coord>8 {latitude(t)} 400</gx:coord>" for t in range(9)]
TRACK = f"<gx:Track>{''.join(WHEN + COORDS)}</gx:Track>"
ENDS = f"<coordinates>8,47,0<!-- on -->\n8,{latitude(9)},0</coordinates>"
LINE = f"<name>plan</name><LineString>{ENDS}</LineString>"
POINTS = [
    f"<TimeStamp>{WHEN[t]}</TimeStamp><Point><coordinates>8,{latitude(t)}</coordinates></Point>"
    for t in range(9)
]


def test_kml(drive, tmp_path):
    drive.run(kml(LINE, TRACK)).assert_north()
    drive.run(kml(LINE, *POINTS)).assert_north()
    origin = "origin: {latitude: 47, longitude: 8, altitude: 400}"
    drive.run(kml(LINE, TRACK), "track: plan, speed: 2", origin).assert_north()
    assert "it has no times" in drive.refusal(kml(LINE))
    assert "it holds 2 track(s); set 'track'" in drive.refusal(kml(TRACK, TRACK))
    assert "8 times and 9 places" in drive.refusal(kml(TRACK.replace(WHEN[0], "")))
    with zipfile.ZipFile(tmp_path / "log", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", kml(TRACK))
    drive.run(None).assert_north()


def test_each_type_of_topic_in_a_bag(drive, tmp_path):
    kinds = ["Odometry", "PoseStamped", "PoseWithCovarianceStamped", "TransformStamped"]
    topics = {f"/{kind}": kind for kind in [*kinds, "PointStamped", "NavSatFix", "String"]}
    write_bag(tmp_path / "log", topics, range(9), lag=0.3)
    for kind in [*kinds, "PointStamped"]:
        drive.run(None, f"topic: /{kind}").assert_north(up=1)
        assert drive.yaw_deg == pytest.approx(90, abs=0.1)
    # A fix's altitude is above the ellipsoid.
    origin = "origin: {latitude: 47, longitude: 8, altitude: 350, geoid_separation: 48}"
    drive.run(None, "topic: NavSatFix", origin).assert_north(up=2)
    assert "set 'topic' to the number or the name of one: 1 '/NavSatFix'" in drive.refusal(None)


def test_a_bag_in_several_files_without_stamps(drive, tmp_path):
    write_bag(tmp_path / "log", {"/pose": "Pose"}, range(4, 9), is_stamped=False)
    write_bag(tmp_path / "more", {"/pose": "Pose", "/talk": "String"}, range(4), is_stamped=False)
    shutil.move(next(tmp_path.glob("more/*.mcap")), tmp_path / "log/z.mcap")
    drive.run(None).assert_north(up=1)


def test_a_vbox_counts_minutes_with_west_positive(drive):
    def log(header, north):
        return table(header, lambda t: f"010 1401{10 + t}.00 {60 * latitude(t) + north:.6f} 5123.4")

    drive.run(log("[column names]\nsats time lat long\n\n[data]", 0))
    assert drive.last("g", "latitude", "longitude") == pytest.approx(
        [latitude(5), -85.39], abs=1e-6
    )
    assert "over 60 minutes" in drive.refusal(log("n time lat lon", 60), "coordinate_unit: ddmm")


@pytest.mark.parametrize("words", [("No fix", "SPS"), ("0", "3")])
def test_rows_without_a_fix_give_no_position(drive, words):
    def row(t):
        return f"{t},{words[0]},46.9,8" if t in (2, 3) else f"{t},{words[1]},{latitude(t):.9f},8"

    assert drive.run(table("time,valid,lat,lon", row)).position == pytest.approx(
        [0, 10, 0], abs=0.01
    )
