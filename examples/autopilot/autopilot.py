"""A small autopilot for the Iris. It takes off, flies two circles and lands. It needs pymavlink."""

import math
import os
import socket
from typing import Any

from estimator import GRAVITY, Estimator, Vector, cross, dot, plus, unit
from pymavlink.dialects.v20 import common as mavlink

INERTIAL, MAGNETIC, BAROMETRIC = 0x3F, 0x1C0, 0x1A00  # of HIL_SENSOR's fields_updated
LOCKSTEP = 1

MASS = 1.5
INERTIA = (0.029, 0.029, 0.055)
THRUST_PER_SQUARE_SPEED = 5.84e-6
# Each rotor's thrust for a newton metre of roll, of pitch and of yaw.
MIXER: list[Vector] = [(-1.2, 1.9, 4.2), (1.2, -1.9, 4.2), (1.2, 1.9, -4.2), (-1.2, -1.9, -4.2)]

ARM_S, CIRCLE_S, DESCENT_S, DISARM_S = 2, 15, 66, 88
HEIGHT, RADIUS, LAP_S = 10, 10, 25


def mission(time_s: float) -> tuple[Vector, Vector]:
    """Where to be, and at what velocity."""
    if time_s < CIRCLE_S:
        height = min(time_s - ARM_S, HEIGHT)
        return (0, 0, -height), (0, 0, -1 if height < HEIGHT else 0)
    if time_s < CIRCLE_S + 2 * LAP_S:
        angle, speed = math.tau * (time_s - CIRCLE_S) / LAP_S, math.tau * RADIUS / LAP_S
        place = (RADIUS * (1 - math.cos(angle)), RADIUS * math.sin(angle), -HEIGHT)
        return place, (speed * math.sin(angle), speed * math.cos(angle), 0)
    sinking = 0.6 if time_s > DESCENT_S else 0
    return (0, 0, sinking * (time_s - DESCENT_S) - HEIGHT), (0, 0, sinking)


class Autopilot:
    def __init__(self) -> None:
        self.state = Estimator()
        self.time_us = 0
        self.spare: Any = None  # the second IMU's sample of this tick
        self.heading: Vector = (1, 0, 0)
        self.drift: Vector = (0, 0, 0)  # the integral term, which learns the wind

    def take_sensors(self, message: Any) -> list[float] | None:
        """The HIL_SENSOR of id 0 ends a tick, and gets the motors' commands in reply."""
        if message.id != 0:
            self.spare = message
            return None
        step_s, self.time_us = (message.time_usec - self.time_us) / 1e6, message.time_usec
        imu = message if message.fields_updated & INERTIAL == INERTIAL else self.spare
        self.spare = None
        if imu is not None and imu.fields_updated & INERTIAL == INERTIAL:
            gyro = (imu.xgyro, imu.ygyro, imu.zgyro)
            self.state.predict((imu.xacc, imu.yacc, imu.zacc), gyro, step_s)
        if message.fields_updated & MAGNETIC:
            self.state.take_field((message.xmag, message.ymag, message.zmag))
        if message.fields_updated & BAROMETRIC:
            self.state.take_altitude(message.pressure_alt)
        if ARM_S <= self.time_us / 1e6 < DISARM_S:
            return self.steer(self.wanted_force(step_s))
        self.heading = self.state.forward
        return [0.0] * len(MIXER)

    def wanted_force(self, step_s: float) -> Vector:
        place, velocity = mission(self.time_us / 1e6)
        velocity = plus(velocity, plus(place, self.state.position, -1), 0.8)
        error = plus(velocity, self.state.velocity, -1)
        self.drift = plus(self.drift, error, 0.5 * step_s)
        north, east, down = plus(self.drift, error, 2)
        lift = max(GRAVITY - down, 1)
        lean = min(1, 0.3 * lift / math.hypot(north, east, 1e-9))
        return (MASS * lean * north, MASS * lean * east, -MASS * lift)

    def steer(self, force: Vector) -> list[float]:
        state = self.state
        tilt = state.to_body(cross(unit(force), state.down))
        yaw = cross(state.forward, self.heading)[2]
        errors = plus((7 * tilt[0], 7 * tilt[1], 2 * yaw), state.rates, -1)
        roll, pitch, yaw = (25 * i * error for i, error in zip(INERTIA, errors, strict=True))
        share = -dot(force, state.down) / len(MIXER)
        thrusts = (max(share + dot(row, (roll, pitch, yaw / 4)), 0) for row in MIXER)
        speeds = (math.sqrt(thrust / THRUST_PER_SQUARE_SPEED) for thrust in thrusts)
        return [min(max((speed - 100) / 1000, 0.01), 1) for speed in speeds]


def main() -> None:
    address = os.environ.get("HILSENSE_BRIDGE_AUTOPILOT", "tcp://127.0.0.1:4560")
    host, port = address.removeprefix("tcp://").split(":")
    autopilot = Autopilot()
    with socket.create_connection((host, int(port))) as peer:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link = mavlink.MAVLink(peer.makefile("wb", buffering=0), srcSystem=1, srcComponent=1)
        while data := peer.recv(4096):
            for one in link.parse_buffer(data) or []:
                if one.get_type() == "HIL_GPS" and one.fix_type >= 3:
                    velocity = (one.vn / 100, one.ve / 100, one.vd / 100)
                    autopilot.state.take_fix(one.lat / 1e7, one.lon / 1e7, velocity)
                if one.get_type() == "HIL_SENSOR" and (motors := autopilot.take_sensors(one)):
                    mode = mavlink.MAV_MODE_FLAG_SAFETY_ARMED if any(motors) else 0
                    controls = motors + [0] * (16 - len(motors))
                    link.hil_actuator_controls_send(one.time_usec, controls, mode, LOCKSTEP)


if __name__ == "__main__":
    main()
