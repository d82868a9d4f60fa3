"""A fault reaches the CAN bridge by the control endpoint, and the frames of a step by another."""

import contextlib
import select
import socket
import socketserver
import threading
import time
from pathlib import Path

import pytest
from can_peer import DBC, decoded, open_slcan, until_closed
from harness import eventually

from hilsense import Control


@pytest.fixture
def slow_down():
    """Takes the place of a Unix socket, and delays what its owner says to new clients."""
    servers = []

    def start(path):
        moved = path.rename(path.with_suffix(".moved"))

        def carry(client, *_):
            with socket.socket(socket.AF_UNIX) as owner, contextlib.suppress(ConnectionError):
                owner.connect(str(moved))
                while True:
                    source = select.select([client, owner], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    time.sleep(0.05 if source is owner else 0)
                    (client if source is owner else owner).sendall(data)

        servers.append(socketserver.ThreadingUnixStreamServer(str(path), carry))
        servers[-1].daemon_threads = True
        threading.Thread(target=servers[-1].serve_forever).start()

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("signals", ["{YawRate: esp.gyro.z}", "{}"])
@pytest.mark.parametrize("faulted_step", [0, 2, 4])
def test_a_fault_acts_from_its_own_step_though_its_news_is_slow(
    simulator, spawn, slow_down, tmp_path, socket_folder, faulted_step, signals
):
    (tmp_path / "car.dbc").write_text(DBC)
    options = ["--lockstep", "--wait-for=1", f"--control=ipc://{socket_folder}/control"]
    run = simulator("sensors: {esp: {type: imu, rate: 100}}", *options, "--duration=200ms")
    with Control(run.endpoint) as control:
        control.status()
        slow_down(Path(socket_folder) / "control")
        spawn(
            *["bridge", "can", f"--to=slcan:pty:{tmp_path}/can", "--wait-for-peer"],
            *["--dbc", tmp_path / "car.dbc", "--connect", run.endpoint],
            f"--send={{Yaw: {{signals: {signals}, counter: Alive}}}}",
        )
        eventually((tmp_path / "can").exists)
        bus = open_slcan(f"{tmp_path}/can")
        eventually(lambda: (status := control.status()).phase == status.PAUSED)
        for step in range(5):
            if step == faulted_step:
                control.inject(message="Yaw", kind="stuck_counter")
            control.step(0.04)
        frames = until_closed(bus)
    # There are two cycles in a step.
    stuck = max(2 * faulted_step - 1, 0)
    assert [one["Alive"] for one in decoded(frames, "Yaw")] == [min(i, stuck) for i in range(10)]
