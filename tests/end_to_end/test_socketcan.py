"""The CAN bridge on a vcan interface, in a user-mode Linux that sees this machine's files.

That kernel runs this file again as a script, which is the bridge's peer.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import can
import pytest
from can_peer import DBC, decoded, encoded
from harness import HILSENSE

RIG = """
variables:
  heat: {unit: K, points: [[0, 300]]}
  speed: {unit: rpm}
platforms: {car: {trajectory: {turntable: {rate: -30 deg/s}}}}
sensors: {esp: {type: imu, rate: 10, platform: car}}
bridges:
  body:
    protocol: can
    to: vcan0
    dbc: car.dbc
    data_bitrate: 2 Mbit/s
    send:
      Yaw: {every: 100 ms, signals: {YawRate: esp.gyro.z}, counter: Alive, on_dropout: hold}
      Floats: {every: 100 ms, signals: {Double: heat}, on_dropout: hold}
    receive: {Command.Speed: speed}
expect: [{value: speed, equals: -600, within: 3 s}]
"""
INIT = """#!/bin/sh
export PATH=/usr/sbin:/usr/bin:/sbin:/bin PYTHONDONTWRITEBYTECODE=1
mount -t proc proc /proc
mount -t hostfs -o {folder} none {folder}
cd {folder}
export TMPDIR={folder} HILSENSE={hilsense}
for name in can can-raw can-dev vcan; do insmod "$(find /usr/lib/uml/modules -name $name.ko)"; done
ip link set lo up
ip link add vcan0 type vcan
{hilsense} run rig.yaml 2>down.log
ip link set vcan0 mtu 72 up
{hilsense} test rig.yaml --duration 3s --wait-for 1 --timeout 120s --grace 60s \\
  -- {python} {peer} >test.log 2>&1
echo $? >status
echo o >/proc/sysrq-trigger
sleep 9
"""


@pytest.mark.skipif("HILSENSE_TEST_SOCKETCAN" not in os.environ, reason="see scripts/prove-buses")
def test_classic_and_fd_frames_go_both_ways(tmp_path):
    (tmp_path / "car.dbc").write_text(DBC)
    (tmp_path / "rig.yaml").write_text(RIG)
    paths = {"folder": tmp_path, "hilsense": HILSENSE, "python": sys.executable, "peer": __file__}
    init = tmp_path / "init"
    init.write_text(INIT.format(**{name: shlex.quote(str(path)) for name, path in paths.items()}))
    init.chmod(0o755)
    options = ["mem=1G", "rootfstype=hostfs", "rw", "con=null", f"uml_dir={tmp_path}"]
    # It switches between two of our processes at each system call, which is slow across cores.
    kernel = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), "linux.uml"]
    subprocess.run([*kernel, *options, f"init={init}"], timeout=300, start_new_session=True)

    assert (tmp_path / "status").read_text() == "0\n", (tmp_path / "test.log").read_text()
    assert "cannot use the CAN interface 'vcan0': it is down" in (tmp_path / "down.log").read_text()
    heard = json.loads((tmp_path / "heard.json").read_text())
    assert [one["Alive"] for one in heard["yaw"]] == [i % 16 for i in range(30)]
    assert (heard["yaw"][-1]["YawRate"], heard["floats"][-1]["Double"]) == (-30, 300)
    assert heard["kinds"] == [[False, False, False], [True, True, True]]


def be_the_peer():
    with can.Bus(interface="socketcan", channel="vcan0", fd=True) as bus:
        # Its subscription starts the run.
        echo = [HILSENSE, "echo", "variables/heat/", "--connect", os.environ["HILSENSE_ENDPOINT"]]
        subprocess.Popen(echo, stdout=subprocess.DEVNULL)
        frames = [bus.recv(100)]
        bus.send(encoded("Command", Which=0, Speed=-600))
        frames += [bus.recv(100) for _ in range(59)]
    kinds = sorted({(frame.is_extended_id, frame.is_fd, frame.bitrate_switch) for frame in frames})
    heard = {"yaw": decoded(frames, "Yaw"), "floats": decoded(frames, "Floats"), "kinds": kinds}
    Path("heard.json").write_text(json.dumps(heard))


if __name__ == "__main__":
    be_the_peer()
