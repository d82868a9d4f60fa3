"""Receive, steer and start the hilsense sensor simulator."""

from .connection import DEFAULT_ENDPOINT
from .control import Control
from .counts import Counts
from .device import DeviceArray
from .discovery import Description, discover
from .errors import Error, NoAnswerError, RefusedError, RunFailedError
from .frame import Frame
from .keys import Keys
from .simulator import Simulator
from .state import State
from .subscriber import Subscriber
from .testing import Verdict, run_test

__all__ = [
    "DEFAULT_ENDPOINT",
    "Control",
    "Counts",
    "Description",
    "DeviceArray",
    "Error",
    "Frame",
    "Keys",
    "NoAnswerError",
    "RefusedError",
    "RunFailedError",
    "Simulator",
    "State",
    "Subscriber",
    "Verdict",
    "discover",
    "run_test",
]
