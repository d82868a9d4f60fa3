"""Whether the Python package keeps up on one core, beside a bare pyzmq loop on the same rig.

Each reader is a process of its own, pinned to one core. Exits with 1 if the package does not
keep up: if it loses a frame, needs the whole core, ends behind, or never got the full rate.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import numpy as np
import zmq

import hilsense

END = b"hilsense/end/"
BEHIND_US = 100_000
LIDAR = {
    "type": "lidar",
    "rate": "20 Hz",
    "beams": {"count": 128, "lowest": "-22.5 deg", "highest": "22.5 deg"},
    "columns": 2048,
    "output": "organised",
}
CASES: dict[str, dict[str, Any]] = {
    "imu": {"sensors": {"sensor": {"type": "imu", "rate": "10 kHz"}}},
    # An organised cloud has all 262,144 points even in a scene that is cheap to trace.
    "lidar": {
        "world": {"scene": [{"box": [1, 4, 4], "position": [20, 0, 0]}]},
        "sensors": {"sensor": LIDAR},
    },
}


@dataclass
class Reading:
    frames: int
    cpu_s: float
    wall_s: float
    delays_us: list[float]


def bare(endpoint: str) -> Iterator[int]:
    """Receives, and parses nothing but `sent_ns`."""
    description = hilsense.discover(endpoint)
    envelope = description.message_class("Envelope")
    is_small = description.topics["sensor"].message_bytes < 65536
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.rcvhwm = description.endpoints[0].queue_messages
        socket.connect(endpoint)
        socket.subscribe(END)
        socket.subscribe("sensor/")
        while socket.recv() != END:
            body = socket.recv() if is_small else socket.recv(copy=False).buffer
            yield envelope.FromString(bytes(body[: 2 + body[1]])).header.sent_ns


def package(endpoint: str) -> Iterator[int]:
    """Gets each frame's arrays, and reads every point's x."""
    with hilsense.Subscriber(endpoint, timeout=60) as frames:
        is_cloud = frames.description.topics["sensor"].type == "lidar"
        for frame in frames:
            _ = (
                np.fmax.reduce(frame.points["x"], axis=None)
                if is_cloud
                else (frame.accel, frame.gyro)
            )
            yield frame.header.sent_ns


def measure(reader: Callable[[str], Iterator[int]], endpoint: str, core: int) -> Reading:
    os.sched_setaffinity(0, {core})  # ZeroMQ's thread inherits it
    stamps = reader(endpoint)
    next(stamps)
    cpu_s, wall_s = time.process_time(), time.monotonic()
    delays_us = [(time.monotonic_ns() - sent_ns) / 1e3 for sent_ns in stamps]
    cpu_s, wall_s = time.process_time() - cpu_s, time.monotonic() - wall_s
    return Reading(len(delays_us) + 1, cpu_s, wall_s, delays_us)


def run_case(name: str, reader: Callable[[str], Iterator[int]], seconds: int) -> bool:
    with (
        hilsense.Simulator(CASES[name], duration=seconds, wait_for=1) as simulator,
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        due = round(hilsense.discover(simulator.endpoint).topics["sensor"].rate_hz * seconds)
        core = max(os.sched_getaffinity(0))
        reading = pool.submit(measure, reader, simulator.endpoint, core).result()
    p50, p99 = np.percentile(reading.delays_us, [50, 99])
    cost_s = reading.cpu_s / len(reading.delays_us)
    load = cost_s * due / seconds
    print(
        f"{name:6}{reader.__name__:8}{reading.frames / reading.wall_s:10.1f}"
        f"{due - reading.frames:6}{cost_s * 1e6:14.1f}{load:9.0%}{p50:10.0f}{p99:10.0f}"
    )
    is_on_time = reading.wall_s < 1.02 * seconds  # or the simulator itself was too slow
    return is_on_time and reading.frames == due and load < 1 and reading.delays_us[-1] < BEHIND_US


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--seconds", type=int, default=10)
    arguments = parser.parse_args()
    print("case  reader    frames/s  lost  CPU us/frame  of core    p50 us    p99 us")
    keeps_up = True
    for name in arguments.case or CASES:
        run_case(name, bare, arguments.seconds)
        keeps_up &= run_case(name, package, arguments.seconds)
    return 0 if keeps_up else 1


if __name__ == "__main__":
    sys.exit(main())
