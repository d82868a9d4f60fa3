"""A live, faulted car in traffic, with clients that come and go. It fails if a frame is lost or
memory grows.

    PYTHONPATH=python python bench/soak.py [SECONDS [KEY=VALUE...]]
"""

import itertools
import math
import multiprocessing
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from hilsense import Control, Simulator, State, Subscriber
from hilsense.simulator import find_program

BENCH = Path(__file__).parent
STATE_PERIOD_S = 0.002
FAULTS: list[dict[str, Any]] = [
    {"sensor": "imu", "kind": "offset", "field": "gyro", "value": 0.1},
    {"sensor": "imu", "kind": "dropout"},
    {"sensor": "imu", "kind": "delay", "delay": "20 ms"},
    {"sensor": "lidar", "kind": "spikes", "value": 3, "probability": 0.01},
    {"sensor": "lidar", "kind": "dropout"},
    {"sensor": "front", "kind": "stuck"},
    {"sensor": "back", "kind": "garbage", "probability": 0.001},
]
CAR = {"box": [4.4, 1.8, 1.4], "position": [0, 0, 0.7], "platform": "traffic"}
CHANGES = {
    "platforms.car.trajectory": "live",
    "platforms.traffic": {
        "count": 900,
        "spread": {"distance": "12 m"},
        "trajectory": {"circle": {"radius": 20, "speed": 8}},
        "position": [-185, -180, 0],
    },
    "faults": [
        {"sensor": "imu", "kind": "noise", "field": "accel", "deviation": 0.1},
        {"sensor": "lidar", "kind": "noise", "deviation": 0.02},
        {"sensor": "front", "kind": "noise", "deviation": 2},
    ],
}


def drive(endpoint: str, seconds: float) -> int:
    """Up and down a street, with a new fault every second. Gives their number."""
    faults = itertools.cycle(FAULTS)
    injected = 0
    with Control(endpoint, timeout=60) as control:
        while control.status().time_ns == 0:
            time.sleep(STATE_PERIOD_S)
        began = time.monotonic()
        while (t := time.monotonic() - began) < seconds - 1:
            x, speed = -150 * math.cos(t / 15), 10 * math.sin(t / 15)
            control.send_state(State("car", (x, 0, 1.8), velocity=(speed, 0, 0)))
            if t > injected:
                control.inject(**next(faults), duration="300 ms")
                injected += 1
            time.sleep(STATE_PERIOD_S)
    return injected


def stay(endpoint: str, topics: list[str], transport: str) -> tuple[int, int, Any]:
    """Gives how many frames it received and lost, and the end message's counts."""
    with Subscriber(endpoint, topics, transport=transport, timeout=60) as frames:
        for _ in frames:
            pass
        assert frames.end is not None
        totals = [
            (it.sent, it.late, it.produced - it.sent - it.dropped_injected, it.dropped_injected)
            for it in frames.end.topics
        ]
        counts = frames.counts.values()
        return sum(it.received for it in counts), sum(it.lost for it in counts), np.sum(totals, 0)


def come_and_go(endpoint: str, seconds: float, folder: Path) -> int:
    """Each visitor leaves in order, is killed, or is stopped and then killed."""
    draw = random.Random(1)
    commands = [["monitor"], ["echo", "imu"], ["record", "--force", str(folder / "visit.mcap")]]
    visits, until = 0, time.monotonic() + seconds - 5
    while time.monotonic() < until:
        transport = draw.choice(["shared", "socket"])
        words = [*draw.choice(commands), f"--connect={endpoint}", f"--transport={transport}"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen([find_program(None), *words], stdout=quiet, stderr=quiet) as visitor:
            time.sleep(draw.uniform(0.05, 1))
            visitor.send_signal(
                way := draw.choice([signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP])
            )
            if way == signal.SIGSTOP:
                time.sleep(draw.uniform(0, 1))
                visitor.kill()
        visits += 1
    return visits


def usage_of(pid: int) -> list[float]:
    """Private, shared and GPU memory in MB, and file descriptors."""
    lines = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    status = {words[0]: words[1] for words in lines if len(words) > 1}
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits"]
    apps = subprocess.check_output(query, text=True) if shutil.which(query[0]) else ""
    return [
        int(status["RssAnon:"]) * 1.024e-3,
        int(status["RssShmem:"]) * 1.024e-3,
        sum(int(app.split(",")[1]) for app in apps.splitlines() if app.startswith(f"{pid},"))
        * 1.049,
        len(list(Path(f"/proc/{pid}/fd").iterdir())),
    ]


def is_flat(samples: list[list[float]]) -> bool:
    """Visitors make it go up and down, so it compares the least of each fifth, after the first."""
    least = np.array([part.min(axis=0) for part in np.array_split(np.array(samples), 5)])
    names = ["private memory, MB", "shared memory, MB", "GPU memory, MB", "file descriptors"]
    for name, fifths in zip(names, least.T, strict=True):
        print(f"{name}, in each fifth: {', '.join(f'{value:.0f}' for value in fifths)}")
    return bool(np.all(least[-1] <= 1.05 * least[1] + 5))


def soak(simulator: Simulator, seconds: int, folder: Path) -> bool:
    endpoint, samples = simulator.endpoint, []
    with ProcessPoolExecutor(4, multiprocessing.get_context("spawn")) as pool:
        driver = pool.submit(drive, endpoint, seconds)
        steady = {
            "shared": pool.submit(stay, endpoint, [], "shared"),
            "socket": pool.submit(stay, endpoint, ["imu", "lidar"], "socket"),
        }
        while simulator.control.status().time_ns == 0:
            time.sleep(0.1)
        visitors = pool.submit(come_and_go, endpoint, seconds, folder)
        until = time.monotonic() + seconds - 2
        while time.monotonic() < until:
            samples.append(usage_of(simulator.process.pid))
            time.sleep(0.5)
        print(f"{driver.result()} faults were injected, and {visitors.result()} clients visited")
        missing = 0
        for transport, client in steady.items():
            received, lost, (sent, late, dropped, removed) = client.result()
            print(f"the steady {transport} client received {received} frames, and lost {lost}")
            missing += lost + dropped
    print(f"{sent} were sent, {late} of them late; {dropped} dropped, {removed} removed by faults")
    return is_flat(samples) and missing == 0


def main(seconds: int, changes: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, BENCH / "make_town.py", folder / "town.stl"], check=True)
        rig = shutil.copy(BENCH / "workloads/car.yaml", folder)
        scene = {"world.scene": [{"mesh": str(folder / "town.stl")}, CAR]}
        overrides = CHANGES | scene | dict(change.split("=", 1) for change in changes)
        with Simulator(rig, overrides=overrides, duration=seconds, wait_for=2) as simulator:
            return 0 if soak(simulator, seconds, folder) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 600, sys.argv[2:]))
