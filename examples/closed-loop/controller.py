"""Follows the road from GNSS, a gyro and a wheel encoder. It never sees the true state."""

import argparse
import cmath
import math

import zmq
from common import COMMAND, COMMAND_ENDPOINT, PATIENCE_S, WHEELBASE_M, north_of_road

import hilsense

CRUISE_M_S = 10.0
BLIND_M_S = 4.0
OLDEST_FIX_S = 0.5
LOOK_AHEAD_M = 6.0
FULL_LOCK_RAD = 0.5
METRES_PER_COUNT = math.tau * 0.3 / 2048
# WGS84 at the origin of rig.yaml.
ORIGIN = (47.0, 8.5)
METRES_PER_DEGREE = (111_171, 76_056)


class Navigator:
    """Dead reckoning that each fix pulls toward itself. A place is east + north x i."""

    def __init__(self) -> None:
        self.place = 0j
        self.heading = 0.0
        self.time = 0.0
        self.fix_time = -math.inf
        self.counts = 0

    def on_wheel(self, frame: hilsense.Frame) -> None:
        counts = frame.counts.item()
        self.place += cmath.rect((counts - self.counts) * METRES_PER_COUNT, self.heading)
        self.counts = counts

    def on_imu(self, frame: hilsense.Frame) -> None:
        self.heading += float(frame.gyro[0, 0, 2]) * (frame.timestamp - self.time)
        self.time = frame.timestamp

    def on_gnss(self, frame: hilsense.Frame) -> None:
        if not frame.fix_type.item():
            return
        north = (frame.latitude.item() - ORIGIN[0]) * METRES_PER_DEGREE[0]
        east = (frame.longitude.item() - ORIGIN[1]) * METRES_PER_DEGREE[1]
        trust = 0.15 if math.isfinite(self.fix_time) else 1
        self.place += trust * (complex(east, north) - self.place)
        velocity = complex(*frame.velocity[0, 0, :2])
        if abs(velocity) > 2:  # or its direction is noise
            self.heading += 0.1 * math.remainder(cmath.phase(velocity) - self.heading, math.tau)
        self.fix_time = frame.timestamp


def decide(navigator: Navigator) -> tuple[float, float]:
    """Pure pursuit of a point on the road ahead, and slowly without a recent fix."""
    east = navigator.place.real + LOOK_AHEAD_M
    aim = (complex(east, north_of_road(east)) - navigator.place) / cmath.rect(1, navigator.heading)
    steering = math.atan(2 * WHEELBASE_M * aim.imag / abs(aim) ** 2)
    is_blind = navigator.time - navigator.fix_time > OLDEST_FIX_S
    return max(-FULL_LOCK_RAD, min(steering, FULL_LOCK_RAD)), BLIND_M_S if is_blind else CRUISE_M_S


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connect", default=hilsense.DEFAULT_ENDPOINT)
    parser.add_argument("--commands", default=COMMAND_ENDPOINT)
    arguments = parser.parse_args()
    navigator = Navigator()
    handlers = {
        "car/wheel": navigator.on_wheel,
        "car/gnss": navigator.on_gnss,
        "car/imu": navigator.on_imu,
    }
    with (
        zmq.Context().socket(zmq.PUSH) as commands,
        hilsense.Subscriber(arguments.connect, handlers, timeout=PATIENCE_S) as frames,
    ):
        commands.linger = commands.sndhwm = 0  # never wait for a vehicle that has gone
        commands.connect(arguments.commands)
        for frame in frames:
            handlers[frame.name](frame)
            if frame.name == "car/imu":
                commands.send(COMMAND.pack(*decide(navigator)))


if __name__ == "__main__":
    main()
