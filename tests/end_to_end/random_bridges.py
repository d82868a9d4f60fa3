"""Draws bridges for a random rig, and plays peers that only listen."""

import re
from concurrent.futures import ThreadPoolExecutor

from harness import ANY_PORT
from peers import connect, read_all

DBC = """BO_ 1 Level: 8 A
 SG_ Value : 0|32@1- (0.001,0) [0|0] "" B
 SG_ Motor : 32|16@1+ (0.1,0) [0|0] "" B
 SG_ Alive : 48|4@1+ (1,0) [0|15] "" B
"""
LISTENS = {"to": ANY_PORT, "wait_for_peer": True}


def draw_bridges(draw, sensors, folder):
    (folder / "bus.dbc").write_text(DBC)
    signals = {"Value": "level", "Motor": "quad/speeds[3]"}
    level = {"every": "10 ms", "signals": signals, "counter": "Alive"}
    possible = {
        "ros": {"protocol": "ros2"},
        "bus": LISTENS
        | {
            "protocol": "can",
            "to": "slcan:" + ANY_PORT,
            "dbc": "bus.dbc",
            "send": {"Level": level},
        },
    }
    for name, sensor in sensors.items():
        if sensor["type"] == "gnss":
            protocol = draw.choice(["nmea", "ubx"])
            possible[name] = LISTENS | {"protocol": protocol, "sensor": name, "baud": 4_000_000}
        elif sensor["type"] == "imu":
            possible[name] = LISTENS | {"protocol": "mavlink", "imu": name, "no_step": True}
        elif sensor.get("preset") == "vlp16":
            file = {"pcap": f"{name}.pcap", "force": True}
            possible[name] = {"protocol": "velodyne", "sensor": name} | file
    return {name: bridge for name, bridge in possible.items() if draw.random() < 0.6}


class Listeners:
    """A peer on each port that a run's bridges announce."""

    def __init__(self, run, bridges, folder):
        self.bridges, self.folder = bridges, folder
        self.pool = ThreadPoolExecutor(len(bridges) + 1)
        self.streams = {}
        while len(self.streams) < sum("to" in bridge for bridge in bridges.values()):
            assert (line := run.stderr.readline()), "the run ended"
            if port := re.match(r"(\w+): (nmea|ubx|mavlink|can) on \S*(tcp://\S+)", line):
                peer = connect(port[3])
                if port[2] == "can":
                    peer.write(b"O\r")
                self.streams[port[1]] = self.pool.submit(read_all, peer)

    def heard(self):
        """Each bridge's bytes, once the run is over."""
        self.pool.shutdown()
        files = {name: bridge["pcap"] for name, bridge in self.bridges.items() if "pcap" in bridge}
        return {name: stream.result() for name, stream in self.streams.items()} | {
            name: (self.folder / file).read_bytes() for name, file in files.items()
        }
