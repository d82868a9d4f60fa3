"""A kinematic bicycle. It takes commands, sends its state, and prints its true track as CSV."""

import argparse
import math
import time
from dataclasses import dataclass

import zmq
from common import COMMAND, COMMAND_ENDPOINT, PATIENCE_S, WHEELBASE_M

import hilsense

CYCLE_NS = 20_000_000
CYCLE_S = CYCLE_NS / 1e9
STEERING_LAG_S = 0.15
SPEED_LAG_S = 1.0


@dataclass
class Car:
    east: float = 0.0
    north: float = -3.0  # beside the road, so that the controller has to find it
    heading: float = 0.0
    speed: float = 0.0
    steering: float = 0.0

    @property
    def yaw_rate(self) -> float:
        return self.speed * math.tan(self.steering) / WHEELBASE_M

    def drive(self, steering: float, speed: float) -> None:
        midway = self.heading + self.yaw_rate * CYCLE_S / 2
        self.east += self.speed * math.cos(midway) * CYCLE_S
        self.north += self.speed * math.sin(midway) * CYCLE_S
        self.heading += self.yaw_rate * CYCLE_S
        self.steering += (steering - self.steering) * CYCLE_S / STEERING_LAG_S
        self.speed += (speed - self.speed) * CYCLE_S / SPEED_LAG_S

    def state(self, time_ns: int) -> hilsense.State:
        return hilsense.State(
            "car",
            position=(self.east, self.north, 0),
            orientation=(0, 0, math.sin(self.heading / 2), math.cos(self.heading / 2)),
            velocity=(self.speed * math.cos(self.heading), self.speed * math.sin(self.heading), 0),
            angular_velocity=(0, 0, self.yaw_rate),
            time_ns=time_ns,
        )


def await_time_zero(control: hilsense.Control) -> float:
    """Gives it on this host's monotonic clock."""
    while (status := control.status()).phase == status.WAITING:
        time.sleep(0.002)
    return time.monotonic() - float(status.time_ns) / 1e9


def drive(control: hilsense.Control, commands: "zmq.Socket[bytes]", seconds: float) -> None:
    car = Car()
    command = (0.0, 0.0)
    time_zero = await_time_zero(control)
    print("time,east,north,speed")
    for time_ns in range(0, round(seconds * 1e9), CYCLE_NS):
        print(f"{time_ns / 1e9:.2f},{car.east:.4f},{car.north:.4f},{car.speed:.4f}")
        if control.description.is_lockstep:
            control.step(CYCLE_S, car.state(time_ns))
            command = COMMAND.unpack(commands.recv())
        else:
            control.send_state(car.state(time_ns))
            time.sleep(max(time_zero + (time_ns + CYCLE_NS) / 1e9 - time.monotonic(), 0))
            while commands.poll(0):
                command = COMMAND.unpack(commands.recv())
        car.drive(*command)
    control.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connect", default=hilsense.DEFAULT_ENDPOINT)
    parser.add_argument("--commands", default=COMMAND_ENDPOINT)
    parser.add_argument("--seconds", type=float, default=40)
    arguments = parser.parse_args()
    with (
        hilsense.Control(arguments.connect, timeout=PATIENCE_S) as control,
        zmq.Context().socket(zmq.PULL) as commands,
    ):
        commands.rcvtimeo = PATIENCE_S * 1000
        commands.bind(arguments.commands)
        drive(control, commands, arguments.seconds)


if __name__ == "__main__":
    main()
