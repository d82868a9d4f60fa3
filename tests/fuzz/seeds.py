"""Writes a few sound inputs for each fuzz target into FOLDER/TARGET/."""

import sys
import tempfile
from pathlib import Path

from bags import write_bag
from can_peer import DBC
from harness import ROOT, message_class
from pymavlink.dialects.v20 import common
from pyubx2 import POLL, UBXMessage

STATE = {
    "platform": "p",
    "time_ns": 1000,
    "position": [1, 2, 3],
    "orientation": [0, 0, 0, 1],
    "velocity": [1, 0, 0],
    "angular_velocity": [0, 0, 1],
}
FAULTS = [
    "{sensor: imu, kind: spikes, field: gyro, value: [1 deg/s, 0, 0], instances: [0, 1-2]}",
    "{sensor: gnss, kind: spoofing, platform: ghost, velocity: [1, 2, 3], until: 3 ms}",
    "{sensor: gnss, kind: jamming, deviation: 5, from: 1 ms, name: a}",
    "{sensor: wheel, kind: drift, rate: 1e9, duration: 1 s}~~{sensor: wheel, kind: garbage}",
    "{sensor: eye, kind: scale, factor: 3}~~{sensor: eye, kind: stuck}",
    "{sensor: lidar, kind: noise, deviation: 1}~~{sensor: imu, kind: slow, one_in: 3}",
    "{sensor: imu, kind: sync_loss, jump: 1, drift: 1%}~~{sensor: imu, kind: delay, delay: 1}",
    "{variable: v, kind: stuck, duration: 1 ms, every: 2 ms}",
    "{sensor: daq, kind: stuck, value: 1, before_adc: true}",
]


def request(**action):
    return message_class("Request")(**action).SerializeToString()


def bag():
    with tempfile.TemporaryDirectory() as folder:
        write_bag(Path(folder) / "bag", {"/odom": "Odometry", "/fix": "NavSatFix"}, range(3))
        return next(Path(folder).glob("bag/*.mcap")).read_bytes()


def seeds():
    autopilot = common.MAVLink(None)
    return {
        "quantities": [
            "30000/1001 Hz",
            "0.66 deg/sqrt(h)",
            "1e-3 µs",
            "25 degC",
            "50 ppm",
            "2 MiB",
        ],
        "trajectories": [
            "# t x y z\n0.0 0 0 0 0 0 0 1\n0.1 1 0 0 0 0 0 1\n",
            "Title\ntime [ms];x;y;z;yaw [deg]\n0;0,5;0;0;10\n100;1,5;0;0;20\n",
            "time,lat,lon,alt\n2026-01-01T00:00:00Z,47,8,400\n"
            "2026-01-01T00:00:01.5+01:00,47.1,8,401\n",
            "1 0 0 0 0 1 0 0 0 0 1 0\n1 0 0 1 0 1 0 0 0 0 1 0\n",
            '<gpx><trk><trkseg><trkpt lat="47" lon="8"><ele>1</ele>'
            "<time>2026-01-01T00:00:00Z</time></trkpt>"
            '<trkpt lat="47.1" lon="8"/></trkseg></trk></gpx>',
            "Date,Time,Lat,N/S,Lon,E/W,AltMSL (ft),HDG\n"
            + "".join(f"31/01/26,11:59:5{i} PM,4700.{i // 2},S,800.1,W,9,\n" for i in range(9)),
            "timestamp,lat,lon,alt,q[0],q[1],q[2],q[3]\n20000000,0,0,0,0,0,0,0\n"
            "20200000,470000000,80000000,400000,1,0,0,0\n20400000,470001000,80000000,,1,0,0,0\n",
            "$GPGGA,235959.5,4700.0,N,00800.0,E,1,9,1,400,M,,M,,\n$GPHDT,90,T\n"
            "$GNRMC,000000,A,4700.1,N,00800.0,E,1,0,010126,,\n$GPGLL,4700.2,N,00800.0,E,000001,A\n",
            "<kml><Placemark><gx:Track><when>2026-01-01T00:00:00Z</when><gx:coord>8 47 1</gx:coord>"
            "<when>2026-01-01T00:00:01Z</when><gx:coord>8 47.1 1</gx:coord></gx:Track></Placemark>"
            "<Placemark><MultiGeometry><LineString><coordinates>8,47 8,48,1</coordinates>"
            "</LineString></MultiGeometry></Placemark></kml>",
        ],
        "tables": [
            "X,CH1,Start,Increment,\nSequence,Volt,-1e-2,1e-3,\n0,1,\n1,2,\n2,3,\n3,4,\n",
            "Model;a\nSample rate: 1 kHz\n\nt;a\n(ms);(V)\n0;1,5\n1;\n1;2\n5;3\n4;3\n6;1\nEnd\n",
            "sec,nanosec,a[0]\n1,5,1\n1,900000000,2\n2,0,nan\n",
            "hour minute second v\n23 59 59 1\n0 0 0 2\n0 0 1 3\n",
            "date,time,a\n1-Jan-2026,10:00:00.5+01:00,1\n2-Jan-2026,10:00:01,2\n",
            "Channel,Elevation,Azimuth\n1,7.5,-1\n2,0,1\n",
            '{"lidar_mode": "512x10", "beam_altitude_angles": [1, 0, 0], '
            '"beam_azimuth_angles": [1, 0, 0], "data_format": {"column_window": [500, 9]}}',
        ],
        "mcap": [(ROOT / "tests/end_to_end/version_1.mcap").read_bytes(), bag()],
        "mavlink": [
            autopilot.heartbeat_encode(2, 12, 0, 0, 0).pack(autopilot),
            autopilot.hil_actuator_controls_encode(1, [0.5] * 16, 128, 1).pack(autopilot),
            UBXMessage("MON", "MON-VER", POLL).serialize(),
            UBXMessage.config_set(1, 0, [("CFG_UART1_BAUDRATE", 9600)]).serialize(),
        ],
        "dbc": [DBC, "t1232ABCD\rO\rB1234567890102030405060708090A0B0C\r"],
        "fmu": [(ROOT / "examples/battery/modelDescription.xml").read_bytes()],
        "rinex": [(ROOT / "tests/end_to_end/version_1/one.nav").read_bytes()],
        "control": [
            request(set={"writes": [{"variable": "v[1-2]", "values": [1], "unit": "mV"}]}),
            *FAULTS,
            request(state=STATE) + b"~~" + request(state=STATE | {"time_ns": 3_000_000}),
            request(step={"duration_ns": 5, "states": [STATE]}) + b"~~" + request(status={}),
            request(inject=FAULTS[2]) + b"~~" + request(clear="a"),
        ],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(inputs):
            (folder / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
