"""Writes a few sound inputs for each fuzz target into FOLDER/TARGET/."""

import sys
from pathlib import Path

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
        ],
        "mcap": [(ROOT / "tests/end_to_end/version_1.mcap").read_bytes()],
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
