"""A subscriber that is slow, stalled or gone harms no other, and the run says whom it waits for."""

import os
import resource
import signal
import socket
import subprocess
import time

import pytest
from harness import ANY_PORT, DESCRIBE, END, HILSENSE, PATIENCE_S, STATS, eventually, json_lines
from harness import hilsense as command

import hilsense

DAQ = "sensors: {daq: {type: analog, rate: 10 kHz, count: 100, block: 100}}\n"
CONTROL = f"control: '{ANY_PORT}'\n"


def test_a_run_that_waits_goes_on_talking_and_names_the_subscriber(simulator, subscribe, spawn):
    run = simulator(CONTROL + DAQ + "queue: 1 MB", "--speed=max", "--duration=30s", "--wait-for=2")
    stalled = subscribe(run.endpoint, "", rcvhwm=1)
    healthy = spawn("monitor", "--connect", run.endpoint, "--timeout=3s")
    with hilsense.Control(run.endpoint, timeout=PATIENCE_S) as control:
        (peer,) = eventually(lambda: control.status().waiting_for)
    time.sleep(2)
    assert healthy.poll() is None
    assert "daq" in command("list", "--connect", run.endpoint).stdout

    bodies, end = stalled.until_end()
    assert len(bodies["daq/"]) == end.topics[0].sent == 3000
    healthy.finish()
    assert peer.startswith("127.0.0.1 port ") and f"waits for {peer} to read" in run.finish()[1]


def test_steps_of_a_paused_run_lose_nothing(simulator, subscribe):
    run = simulator(CONTROL + DAQ + "queue: 1 MB", "--wait-for=1", "--speed=0.01")
    with hilsense.Control(run.endpoint, timeout=PATIENCE_S) as control:
        slow = subscribe(run.endpoint, "daq/", rcvhwm=1)
        control.pause()
        address = control.description.control_endpoint
    step = subprocess.Popen([HILSENSE, "control", "step", "20s", "--connect", address])
    time.sleep(1)
    assert [slow.next_of("daq/", "Analog").header.sequence for _ in range(2000)] == [*range(2000)]
    assert step.wait(PATIENCE_S) == 0


def test_the_tail_waits_for_a_subscriber_that_is_stalled_at_the_end(simulator, subscribe):
    run = simulator(DAQ, "--duration=10s", "--speed=10", "--wait-for=2")
    stalled = subscribe(run.endpoint, END, "daq/", rcvhwm=1)
    subscribe(run.endpoint, END, "daq/", rcvhwm=0).until_end()
    time.sleep(3)
    bodies, end = stalled.until_end()
    assert len(bodies["daq/"]) == end.topics[0].sent == 1000
    assert "waits for 127.0.0.1 port" in run.finish()[1]


@pytest.mark.alone
def test_a_subscriber_that_keeps_up_loses_nothing_to_a_stall_of_the_simulator(simulator, subscribe):
    """The frames that were held up come at once, and are ten times as many as its queue holds."""
    sensors = """sensors:
  imu: {type: imu, rate: 1 kHz}
  large: {type: analog, rate: 1, count: 25000}
queue: 4 MB"""
    run = simulator(sensors, "--duration=1.5s", "--wait-for=1", "--backend=cpu")
    healthy = subscribe(run.endpoint, END, "imu/", rcvhwm=0)
    healthy.receive()
    run.send_signal(signal.SIGSTOP)
    time.sleep(0.4)
    run.send_signal(signal.SIGCONT)
    assert 1 + len(healthy.until_end()[0]["imu/"]) == 1500


def test_a_client_of_a_killed_run_does_not_start_the_next(socket_folder, spawn, subscribe):
    endpoint = f"ipc://{socket_folder}/pub"
    path = socket_folder / "rig.yaml"
    path.write_text(f"publish: {endpoint}\nsensors: {{car: {{type: imu, rate: 100}}}}")
    first = spawn("run", path, "--wait-for=1", "--print-endpoint")
    old = spawn("echo", "car", "--connect", first.endpoint, "--timeout=60s")
    old.stdout.readline()
    first.kill()
    first.wait()
    second = spawn("run", path, "--wait-for=1", "--print-endpoint")
    assert "went away" in old.finish(status=1)[1]
    time.sleep(0.2)
    assert subscribe(second.endpoint, "car/").next_of("car/", "Imu").header.sample_index == 0


def run_with_descriptors(limit, path, **options):
    return subprocess.Popen(
        [HILSENSE, "run", path, "--backend=cpu", "--print-endpoint"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)),
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options,
    )  # fmt: skip


def test_a_run_that_is_out_of_descriptors_turns_clients_away(socket_folder, subscribe):
    path = socket_folder / "rig.yaml"
    path.write_text(f"publish: ipc://{socket_folder}/pub\nsensors: {{imu: {{type: imu, rate: 9}}}}")
    with run_with_descriptors(64, path) as run:
        try:
            early = subscribe(run.stdout.readline().strip(), STATS)
            early.next_of(STATS, "Stats")
            crowd = [socket.socket(socket.AF_UNIX) for _ in range(80)]
            for client in crowd:
                client.connect(f"{socket_folder}/pub")
            next(line for line in run.stderr if "turned away" in line)
            early.next_of(STATS, "Stats")
            for client in crowd:
                client.close()
            assert subscribe(f"ipc://{socket_folder}/pub", DESCRIBE).next_of(DESCRIBE, "Describe")
        finally:
            run.send_signal(signal.SIGINT)
        assert run.wait(PATIENCE_S) == 0


def test_more_endpoints_than_descriptors_are_refused(rig, socket_folder):
    sensors = [
        f"s{i}: {{type: imu, rate: 1, publish: 'ipc://{socket_folder}/{i}'}}" for i in range(9)
    ]
    run = run_with_descriptors(64, rig(f"sensors: {{{', '.join(sensors)}}}"))
    assert "raise 'ulimit -n'" in run.communicate(timeout=PATIENCE_S)[1]
    assert run.returncode == 2


@pytest.fixture
def two_hosts():
    """Network namespaces with a cable between them. Gives the command that enters each."""
    if subprocess.run("unshare -n ip link", shell=True, capture_output=True).returncode != 0:
        pytest.skip("it takes iproute2, and the right to make network namespaces")
    holders = [subprocess.Popen(["unshare", "-n", "sleep", "600"]) for _ in range(2)]
    try:
        own = os.readlink("/proc/self/ns/net")
        eventually(lambda: all(os.readlink(f"/proc/{h.pid}/ns/net") != own for h in holders))
        hosts = [["nsenter", "-t", str(holder.pid), "-n"] for holder in holders]
        cable = f"ip link add cable type veth peer name cable netns {holders[1].pid}"
        subprocess.check_call([*hosts[0], *cable.split()])
        for number, host in enumerate(hosts, 1):
            setup = f"ip address add 10.77.0.{number}/24 dev cable && ip link set cable up"
            subprocess.check_call([*host, "sh", "-c", setup])
        yield hosts
    finally:
        for holder in holders:
            holder.kill()
            holder.wait()


def test_a_lossless_run_lets_a_vanished_host_go(two_hosts, socket_folder):
    here, there = two_hosts
    endpoint, control = "tcp://10.77.0.1:5555", f"ipc://{socket_folder}/control"
    path = socket_folder / "rig.yaml"
    path.write_text(f"{DAQ}queue: 1 MB\npublish: {endpoint}\ncontrol: {control}")

    def frames_sent():
        (status,) = json_lines(command("control", "status", "--connect", control).stdout)
        return status["frames_sent"]

    arguments = [HILSENSE, "run", path, "--speed=max", "--wait-for=1"]
    with (
        subprocess.Popen([*here, *arguments], stderr=subprocess.PIPE, text=True) as run,
        subprocess.Popen([*there, HILSENSE, "monitor", "--connect", endpoint]) as viewer,
    ):
        try:
            eventually(frames_sent)
            subprocess.check_call([*there, "ip", "link", "set", "cable", "down"])
            stuck_at = next(frames_sent() for line in run.stderr if "waits for 10.77.0.2" in line)
            eventually(lambda: frames_sent() > stuck_at)
            assert "its host no longer answers" in run.stderr.readline()
        finally:
            run.kill()
            viewer.kill()
