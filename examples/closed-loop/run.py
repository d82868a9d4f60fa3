"""Starts the simulator, the vehicle and the controller, injects faults, and prints the track."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import FAULT_TIMES_S

import hilsense

HERE = Path(__file__).parent


def inject_faults(control: hilsense.Control) -> None:
    for kind, settings in {"dropout": {}, "spoofing": {"offset": [0, 3, 0]}}.items():
        start, end = FAULT_TIMES_S[kind]
        control.inject("car/gnss", kind, from_=start, until=end, **settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real-time", action="store_true", help="instead of lockstep")
    parser.add_argument("--no-faults", action="store_true")
    parser.add_argument("--seconds", default="40")
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        simulator = stack.enter_context(
            hilsense.Simulator(HERE / "rig.yaml", lockstep=not arguments.real_time, wait_for=1)
        )
        if not arguments.no_faults:
            inject_faults(simulator.control)

        def start(script: str, *options: str) -> "subprocess.Popen[bytes]":
            wiring = [f"--connect={simulator.endpoint}", f"--commands=ipc://{folder}/commands"]
            process = subprocess.Popen([sys.executable, HERE / script, *wiring, *options])
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        parts = [start("vehicle.py", f"--seconds={arguments.seconds}"), start("controller.py")]
        while (statuses := [part.poll() for part in parts]) != [0, 0]:
            if any(statuses):
                sys.exit("the vehicle or the controller failed")
            time.sleep(0.05)


if __name__ == "__main__":
    main()
