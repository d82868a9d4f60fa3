"""What the parts of this example agree on."""

import math
import struct

COMMAND = struct.Struct("<dd")  # steering angle in radians, and speed in m/s
COMMAND_ENDPOINT = "tcp://127.0.0.1:5560"
FAULT_TIMES_S = {"dropout": (10, 16), "spoofing": (24, 32)}
PATIENCE_S = 60
WHEELBASE_M = 2.7


def north_of_road(east: float) -> float:
    """A slalom toward the east, 6 m to each side and 120 m long."""
    return 6 * math.sin(math.tau * east / 120)
