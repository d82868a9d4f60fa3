"""Where a run's threads go, and what it does to keep them awake."""

import os
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from harness import END, HILSENSE, hilsense, json_lines

pytestmark = pytest.mark.alone

IMU = "sensors: {imu: {type: imu, rate: 1 kHz}}"
CORES = sorted(os.sched_getaffinity(0))

needs_spare_cores = pytest.mark.skipif(len(CORES) < 8, reason="it takes eight cores")


def places_of(process):
    """By the threads' names, the cores of each, in the order in which they were started."""
    places = defaultdict(list)
    for thread in sorted(Path(f"/proc/{process.pid}/task").iterdir(), key=lambda t: int(t.name)):
        places[(thread / "comm").read_text().strip()].append(os.sched_getaffinity(int(thread.name)))
    return places


def test_tuning_that_the_system_refuses_is_only_a_warning(rig):
    tuning = "tuning: {cores: [1000, 1001], priority: 10, lock_memory: true, spin: 1 ms}\n"
    unprivileged = ["unshare", "--user"] if os.geteuid() == 0 else []
    command = ["prlimit", "--rtprio=0", "--memlock=0", *unprivileged, HILSENSE, "run"]
    if subprocess.run([*unprivileged, "true"]).returncode != 0:
        pytest.skip("it cannot shed its privileges")
    result = subprocess.run(
        [*command, rig(tuning + IMU), "--duration=0.1s", "--backend=cpu"],
        capture_output=True,
        text=True,
    )
    for message in (
        "core 1000 is not",
        "priority stays normal",
        "memory stays unlocked",
        "100 frames sent",
    ):
        assert message in result.stderr
    assert result.returncode == 0


def test_cores_are_given_to_the_threads_that_release_and_carry(simulator, subscribe):
    run = simulator(f"tuning: {{cores: [{CORES[0]}, {CORES[-1]}], spin: 200 us}}\n{IMU}")
    subscribe(run.endpoint, "imu/").receive()
    places = places_of(run)
    assert places["release"] == [{CORES[0]}]
    assert places["ZMQbg/IO/0"] == places["awake"] == [{CORES[-1]}]
    assert len(places["produce"][0]) > 1


def test_work_that_is_done_ahead_gives_way(simulator, subscribe):
    run = simulator(IMU)
    subscribe(run.endpoint, "imu/").receive()
    threads = {
        (thread / "comm").read_text().strip(): int(thread.name)
        for thread in Path(f"/proc/{run.pid}/task").iterdir()
    }
    assert os.sched_getscheduler(threads["produce"]) == os.SCHED_BATCH
    assert os.sched_getscheduler(threads["release"]) == os.sched_getscheduler(0)


def test_one_core_can_both_release_and_carry(simulator, subscribe):
    tuning = f"tuning: {{cores: [{CORES[-1]}, {CORES[-1]}], spin: 1 s}}\n"
    run = simulator(tuning + IMU, "--duration=0.2s", "--wait-for=1")
    assert len(subscribe(run.endpoint, END, "imu/").until_end()[0]["imu/"]) == 200


@needs_spare_cores
def test_large_frames_keep_off_the_core_of_small_ones(simulator, subscribe, socket_folder):
    run = simulator(
        f"""
sensors:
  imu: {{type: imu, rate: 1 kHz}}
  bulk: {{type: analog, rate: 100, count: 100000, publish: 'ipc://{socket_folder}/bulk'}}
"""
    )
    subscribe(run.endpoint, "imu/").receive()
    places = places_of(run)
    own_core = places["release"][0]
    assert len(own_core) == 1
    lower_cores = places["release"][1]
    assert len(lower_cores) <= len(CORES) * 3 // 4 and not own_core & lower_cores
    assert places["produce"] == [lower_cores] * 2
    (io_core, bulk_io_cores) = places["ZMQbg/IO/0"]
    assert len(io_core) == 1 and io_core != own_core and bulk_io_cores == lower_cores
    assert places["relay"] == [io_core, lower_cores]


@needs_spare_cores
def test_a_flood_of_small_frames_is_relayed_from_a_third_core(simulator, subscribe):
    run = simulator("sensors: {imu: {type: imu, rate: 100 kHz}}")
    subscribe(run.endpoint, "imu/").receive()
    places = places_of(run)
    cores = [places[name][0] for name in ("release", "relay", "ZMQbg/IO/0")]
    assert list(map(len, cores)) == [1, 1, 1] and len(set.union(*cores)) == 3


def test_wake_messages_go_only_to_a_run_that_was_asked_for_them(simulator, subscribe):
    run = simulator("tuning: {spin: 20 ms}\nsensors: {imu: {type: imu, rate: 20}}")
    everything = subscribe(run.endpoint, "")
    assert "hilsense/wake/" not in {everything.receive()[0] for _ in range(10)}
    assert subscribe(run.endpoint, "hilsense/wake/").receive() == ("hilsense/wake/", b"")
    echoed = json_lines(hilsense("echo", "", "--count=5", "--connect", run.endpoint).stdout)
    assert "hilsense/wake/" not in {frame["topic"] for frame in echoed}
