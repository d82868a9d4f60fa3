"""The battery example in real time at its 1 ms step, and with no clock.

    PYTHONPATH=python python bench/battery_loop.py [SECONDS]

Run `make` in examples/battery first.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np

from hilsense import Simulator, run_test

BATTERY = Path(__file__).parents[1] / "examples/battery"


def spread(times_ns: list[int]) -> str:
    return " / ".join(f"{value / 1e3:.0f} us" for value in np.percentile(times_ns, [50, 99]))


def sleeping_loop(steps: int) -> list[int]:
    """How late a loop wakes that only sleeps until each step."""
    began_ns = time.monotonic_ns()
    late_ns = []
    for due_ns in range(began_ns, began_ns + steps * 10**6, 10**6):
        time.sleep(max(due_ns - time.monotonic_ns(), 0) / 1e9)
        late_ns.append(time.monotonic_ns() - due_ns)
    return late_ns


def main(seconds: int) -> None:
    late_ns: list[int] = []

    def watch(simulator: Simulator) -> None:
        for frame in simulator.subscribe("variables/cell_v"):
            late_ns.append(time.monotonic_ns() - frame.header.due_ns)
            assert frame.values.min() > 0

    command = [BATTERY / "build/controller"]
    verdict = run_test(
        BATTERY / "rig.yaml", duration=seconds, command=command, wait_for=1, during=watch
    )
    late = re.search(r"the plant pack: .*", verdict.log)
    print(f"with its controller: {verdict}; {late[0] if late else ''}")
    print(f"the cells' voltages arrive in Python, p50 / p99: {spread(late_ns)}")
    print(f"a loop that only sleeps wakes after: {spread(sleeping_loop(1000 * seconds))}")

    began = time.monotonic()
    run_test(BATTERY / "rig.yaml", duration=10 * seconds, speed="max")
    print(f"at --speed max: {10_000 * seconds / (time.monotonic() - began):.0f} steps a second")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
