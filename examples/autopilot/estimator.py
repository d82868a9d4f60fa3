"""A complementary filter. Axes are north, east, down, and forward, right, down on the body."""

import math

Vector = tuple[float, float, float]

GRAVITY = 9.80665
DECLINATION = math.radians(3.6)  # at the rig's origin
EARTH_RADIUS = 6_378_137.0


def plus(a: Vector, b: Vector, scale: float = 1.0) -> Vector:
    return (a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2])


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vector) -> Vector:
    return plus((0, 0, 0), a, 1 / math.hypot(*a))


class Estimator:
    """It starts level and at rest, and takes its first fix and its first pressure as home."""

    def __init__(self) -> None:
        # The body's axes, in the world.
        self.forward: Vector = (1, 0, 0)
        self.right: Vector = (0, 1, 0)
        self.down: Vector = (0, 0, 1)
        self.position: Vector = (0, 0, 0)
        self.velocity: Vector = (0, 0, 0)
        self.rates: Vector = (0, 0, 0)
        self.home: tuple[float, float] | None = None
        self.home_altitude: float | None = None
        self.has_heading = False

    def to_world(self, v: Vector) -> Vector:
        return plus(plus(plus((0, 0, 0), self.forward, v[0]), self.right, v[1]), self.down, v[2])

    def to_body(self, v: Vector) -> Vector:
        return (dot(v, self.forward), dot(v, self.right), dot(v, self.down))

    def turn(self, angle: Vector) -> None:
        """By a small angle about the world's axes."""
        self.down = unit(plus(self.down, cross(angle, self.down)))
        self.right = unit(cross(self.down, plus(self.forward, cross(angle, self.forward))))
        self.forward = cross(self.right, self.down)

    def predict(self, accel: Vector, gyro: Vector, step_s: float) -> None:
        self.rates = gyro
        self.turn(plus((0, 0, 0), self.to_world(gyro), step_s))
        self.velocity = plus(self.velocity, plus(self.to_world(accel), (0, 0, GRAVITY)), step_s)
        self.position = plus(self.position, self.velocity, step_s)

    def take_field(self, field: Vector) -> None:
        north, east, _ = self.to_world(field)
        error = math.remainder(DECLINATION - math.atan2(east, north), math.tau)
        if self.has_heading:
            self.turn((0, 0, 0.004 * error))
        else:
            self.forward = (math.cos(error), math.sin(error), 0)
            self.right = cross(self.down, self.forward)
            self.has_heading = True

    def take_altitude(self, altitude: float) -> None:
        if self.home_altitude is None:
            self.home_altitude = altitude
        error = (0, 0, self.home_altitude - altitude - self.position[2])
        self.position = plus(self.position, error, 0.03)
        self.velocity = plus(self.velocity, error, 0.015)

    def take_fix(self, latitude: float, longitude: float, velocity: Vector) -> None:
        self.home = self.home or (latitude, longitude)
        north = math.radians(latitude - self.home[0]) * EARTH_RADIUS
        east = math.radians(longitude - self.home[1]) * EARTH_RADIUS
        place = (north, east * math.cos(math.radians(latitude)), self.position[2])
        self.position = plus(self.position, plus(place, self.position, -1), 0.05)
        error = plus(velocity, self.velocity, -1)
        self.velocity = plus(self.velocity, error, 0.08)
        # A tilt that is wrong leaks gravity into the velocity.
        self.turn((0.02 * error[1] / GRAVITY, -0.02 * error[0] / GRAVITY, 0))
