"""One run shared among several processes, started by mpirun or by hand."""

import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
import zmq
from harness import DESCRIBE, END, HILSENSE, PATIENCE_S, STATS, hilsense, message_class

from hilsense import Subscriber

RIG = """
seed: 5
world: {scene: [{box: [40, 40, 1], position: [0, 0, -2]}]}
platforms: {car: {trajectory: {circle: {radius: 5, speed: 2}}, truth_rate: 50}}
sensors:
  fleet:
    type: imu
    preset: adis16470
    rate: 500
    count: 301
    block: 2
    platform: car
    late_after: 30 s
    clock: {jitter: 2 us, drift: 50 ppm}
    link: {latency: 2 ms, jitter: 1 ms, loss: 5%, duplicate: 5%, reorder: 5%}
  gnss: {type: gnss, preset: ublox-m8, rate: 20, platform: car, late_after: 30 s}
  lidar:
    {type: lidar, rate: 10, count: 3, platform: car, beams: {count: 4}, columns: 90,
     range_noise: 2 cm, late_after: 30 s}
faults:
  - {sensor: fleet, kind: spikes, field: accel, value: 3, probability: 20%, from: 0.1 s}
  - {sensor: fleet, kind: stuck, instances: [7, 150, 300], from: 0.2 s, until: 0.3 s}
  - {sensor: fleet, kind: dropout, instances: [3, 299], from: 0.3 s}
  - {sensor: lidar, kind: dropout, instances: [1], from: 0.2 s, until: 0.3 s}
"""
PAIR = """
sensors:
  a: {type: imu, rate: 100, late_after: 30 s}
  b: {type: imu, rate: 100, late_after: 30 s}
"""


@pytest.fixture
def meet(socket_folder):
    return f"--meet=ipc://{socket_folder}/meet"


@pytest.fixture
def ranks(rig, spawn, meet):
    def start(count, text, *options):
        run = ["run", rig(text), "--print-endpoint", meet, *options]
        return [spawn(*run, f"--shard={rank}/{count}") for rank in range(count)]

    return start


@pytest.fixture
def mpirun(rig, meet):
    """Gives the launcher's process and the run's endpoint."""
    if not shutil.which("mpirun"):
        pytest.skip("there is no mpirun")
    launched = []

    def start(count, text, *options):
        launcher = ["mpirun", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]
        run = [HILSENSE, "run", rig(text), "--print-endpoint", meet, *options]
        process = subprocess.Popen([*launcher, "-n", str(count), *run], stdout=subprocess.PIPE)
        launched.append(process)
        return process, process.stdout.readline().decode().strip()

    yield start
    for process in launched:
        process.terminate()
        process.communicate()


def samples(endpoint):
    """The bytes and stamps of every instance's frames, whichever topic carried them."""
    found = {}
    with Subscriber(endpoint, timeout=PATIENCE_S) as subscriber:
        for frame in subscriber:
            header, kind = frame.message.header, frame.info.type
            for i in range(header.count):
                if kind == "lidar":
                    values = frame.message.data
                else:
                    arrays = [*frame.arrays.values(), frame.valid]
                    shape = (header.block, header.count, -1)
                    values = [np.reshape(array, shape)[:, i].tobytes() for array in arrays]
                found.setdefault((kind, header.first_instance + i), []).append(
                    (header.sample_index, header.stamp_ns, header.delay_ns, values)
                )
        return found, subscriber.description.message, subscriber.end


def describe(subscribe, endpoint):
    return subscribe(endpoint, DESCRIBE).next_of(DESCRIBE, "Describe")


def test_the_shards_samples_together_equal_the_single_runs(simulator, mpirun):
    options = ["--duration=0.4s", "--wait-for=1", "--backend=cpu"]
    single, _, _ = samples(simulator(RIG, *options, "--speed=max").endpoint)
    launcher, endpoint = mpirun(3, RIG, *options)
    shared, description, end = samples(endpoint)
    assert launcher.wait(PATIENCE_S) == 0
    assert len(single) == 301 + 1 + 3 + 1
    assert shared == single
    assert len({t.endpoint for t in description.topics if t.topic.startswith("fleet/")}) == 3
    assert end.reason == end.COMPLETED
    assert [counts.topic for counts in end.topics] == [t.topic for t in description.topics]


def test_timing_sees_the_whole_run_from_one_endpoint(mpirun):
    launcher, endpoint = mpirun(2, PAIR, "--duration=0.5s", "--wait-for=1")
    report = json.loads(hilsense("timing", "--connect", endpoint, "--floor=0", "--json=-").stdout)
    assert {name: topic["received"] for name, topic in report["topics"].items()} == dict(a=50, b=50)
    assert launcher.wait(PATIENCE_S) == 0


def test_every_endpoint_tells_of_one_whole_run_and_counts_for_wait_for(ranks, subscribe):
    processes = ranks(3, PAIR, "--duration=1.5s", "--wait-for=2")  # the third has nothing to do
    endpoints = [info.endpoint for info in describe(subscribe, processes[0].endpoint).endpoints]
    second = subscribe(endpoints[1], END, STATS, "b/")
    assert [counts.sent for counts in second.next_of(STATS, "Stats").topics] == [0, 0]
    idle = subscribe(endpoints[2], END, DESCRIBE)
    assert not idle.next_of(DESCRIBE, "Describe").HasField("time_zero_ns")
    first = subscribe(endpoints[0], END, STATS, "a/")

    started = idle.next_of(DESCRIBE, "Describe")
    assert [topic.endpoint for topic in started.topics] == endpoints[:2]
    for subscriber, topic in [(first, "a/"), (second, "b/")]:
        header = subscriber.next_of(topic, "Imu").header
        assert (header.sequence, header.due_ns) == (0, started.time_zero_ns)
        assert header.run_id == started.header.run_id
    for subscriber, endpoint in zip([first, second, idle], endpoints, strict=True):
        end = subscriber.until_end()[1]
        assert (end.endpoint, [counts.sent for counts in end.topics]) == (endpoint, [150, 150])
    assert "300 frames sent" in [process.finish()[1] for process in processes][0]


@pytest.mark.parametrize(
    ("victim", "blow"), [(0, signal.SIGKILL), (2, signal.SIGKILL), (1, signal.SIGSTOP)]
)
def test_a_dead_rank_is_reported(ranks, spawn, victim, blow):
    processes = ranks(3, PAIR + "  c: {type: imu, rate: 100}")
    client = spawn("echo", "", "--connect", processes[0].endpoint, "--timeout=60s")
    topics = set()
    while not {"a/", "b/", "c/"} <= topics:
        topics.add(json.loads(client.stdout.readline())["topic"])
    processes.pop(victim).send_signal(blow)
    assert f"the simulator failed: rank {victim} " in client.finish(1)[1]
    for process in processes:
        assert f"error: rank {victim} " in process.finish(1)[1]


def test_subscribers_hear_of_a_death_before_mpirun_ends_the_rest(mpirun, subscribe):
    launcher, endpoint = mpirun(2, PAIR)
    subscriber = subscribe(endpoint, END, "a/")
    subscriber.next_of("a/", "Imu")
    children = subprocess.check_output(["pgrep", "-P", str(launcher.pid)], text=True).split()
    for child in children:
        with open(f"/proc/{child}/environ") as environment:
            if "OMPI_COMM_WORLD_RANK=1" in environment.read().split("\0"):
                os.kill(int(child), signal.SIGKILL)
    end = subscriber.until_end()[1]
    assert (end.reason, end.error) == (end.FAILED, "rank 1 died, or its connection broke")
    assert launcher.wait(PATIENCE_S) != 0


def test_interrupting_one_rank_ends_all(ranks, subscribe):
    processes = ranks(2, PAIR)
    subscriber = subscribe(processes[0].endpoint, END, "a/")
    subscriber.next_of("a/", "Imu")
    processes[1].send_signal(signal.SIGINT)
    end = subscriber.until_end()[1]
    assert end.reason == end.INTERRUPTED
    for process in processes:
        process.finish()


def test_one_ranks_failure_fails_all(ranks):
    text = PAIR.replace("30 s}\n", "1 ns, overrun: abort}\n").replace("1 ns", "30 s", 1)
    for process in ranks(2, text):
        assert "error: rank 1: b: a frame was" in process.finish(1)[1]


def test_a_rank_on_another_host_takes_time_zero_from_utc(rig, spawn, meet, subscribe):
    with zmq.Context() as context, context.socket(zmq.ROUTER) as leader:
        leader.rcvtimeo = PATIENCE_S * 1000
        leader.bind(meet.removeprefix("--meet="))
        rank = spawn("run", rig(PAIR), meet, "--shard=1/2")
        route, _ = leader.recv_multipart()

        def order(**fields):
            leader.send_multipart([route, message_class("RankOrder")(**fields).SerializeToString()])

        unused = {name: f"{meet.removeprefix('--meet=')}.{name}" for name in ("orders", "reports")}
        order(welcome={"run_id": 7, "clock_ids": ["theirs", "ours"]} | unused)
        report = message_class("RankReport")()
        while not report.description.topics:
            report.ParseFromString(leader.recv_multipart()[1])
        endpoint = report.description.endpoints[0].endpoint
        roster = {
            "description": {"endpoints": [{"endpoint": endpoint}]},
            "topics": [0, 1],
            "endpoints": [0, 1],
        }
        order(roster=roster, stats={"topics": [{}]})
        subscriber = subscribe(endpoint, "b/")
        zero_ns, unix_ns = time.monotonic_ns(), time.time_ns()
        order(start={"host_ns": 1, "unix_ns": unix_ns}, sent_unix_ns=unix_ns + 3600 * 10**9)
        header = subscriber.next_of("b/", "Imu").header
    assert header.run_id == 7
    assert header.due_ns - header.time_ns == pytest.approx(zero_ns, abs=0.5e9)
    assert "the clock of rank 0 is at least" in rank.finish(1)[1]


def test_ranks_that_were_given_different_runs_say_how(rig, spawn, meet):
    run = ["run", rig(PAIR), meet]
    for process in spawn(*run, "--shard=0/2"), spawn(*run, "--shard=1/2", "--seed=3"):
        assert "rank 0 has 'seed: 0' where rank 1 has 'seed: 3'" in process.finish(2)[1]


def test_a_latecomer_is_turned_away_and_harms_nothing(rig, ranks, meet):
    processes = ranks(2, PAIR)
    assert processes[0].endpoint
    assert "another run meets" in hilsense("run", rig(PAIR), meet, "--shard=1/2", status=2).stderr
    processes[0].send_signal(signal.SIGINT)
    for process in processes:
        process.finish()


def test_only_the_runs_own_key_makes_a_rank(rig, spawn, meet, tmp_path):
    for name in "rig", "laptop":
        hilsense("keygen", tmp_path / name)
    run = ["run", rig(PAIR + "security: {key: rig.key, clients: [laptop.pub]}"), meet]
    leader = spawn(*run, "--shard=0/2", "--duration=0.1s")
    follower = [*run, "--shard=1/2", "--duration=0.1s"]
    hilsense(*follower, f"--set=security.key={tmp_path}/laptop.key", "--meet-timeout=1s", status=1)
    hilsense(*follower)
    assert "20 frames sent" in leader.finish()[1]


@pytest.mark.parametrize(
    ("environment", "missing"),
    [
        ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "3"}, "rank 1, 2 was not ready"),
        ({"PMI_RANK": "1", "PMI_SIZE": "2"}, "rank 0 was not ready"),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "3"}, None),  # a batch script, without srun
    ],
)
def test_the_launchers_environment_says_who_is_missing(rig, meet, environment, missing):
    run = ["run", rig(PAIR), meet, "--meet-timeout=0.1s", "--duration=0.01s"]
    result = hilsense(*run, env=os.environ | environment, status=1 if missing else 0)
    assert (missing or "2 frames sent") in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shard=2/2"], "I from 0 to N - 1"),
        (["--shard=1"], "must be I/N"),
        (["--shard=0/2", "--meet=tcp://127.0.0.1:*"], "every rank can reach rank 0"),
        # An interface that no machine has, so that nothing is ever opened.
        (["--shard=0/2", "--meet=tcp://absent0:5554"], "other hosts could join"),
        (
            ["--shard=0/2", "--meet=tcp://absent0:5554", "--set=security.insecure=yes"],
            "no interface of this machine",
        ),
    ],
)
def test_refusals(rig, options, message):
    assert message in hilsense("run", rig(PAIR), *options, status=2).stderr
