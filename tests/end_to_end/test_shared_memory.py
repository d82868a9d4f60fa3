"""Shared memory keeps every promise of the sockets, and lets nobody else in."""

import contextlib
import mmap
import os
import random
import resource
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import zmq
from harness import END, HILSENSE, PATIENCE_S, ROOT, eventually, json_lines
from harness import hilsense as command

import hilsense

# Frames of 200 kB, in which every value is one function of the frame's time.
SINE = {"frequency": 0.05, "amplitude": 1}
WAVE = {"type": "analog", "rate": 100, "count": 50_000, "signal": [{"sine": SINE}]}
SCENE = {"scene": [{"ground": 100}, {"box": [1, 4, 4], "position": [9, 0, 0]}]}
EVERY_KIND = {
    "imu": {"preset": "adis16470", "rate": 100, "count": 3},
    "fleet": {"preset": "ublox-m8", "rate": 10, "count": 1001, "time_to_first_fix": 0},
    "pose": {"type": "truth", "rate": 50},
    "radar": {"preset": "ars408-near", "rate": 10},
    "lidar": {"preset": "vlp16", "rate": 10},
    "depth": {"type": "camera", "output": "depth", "width": 160, "height": 120, "rate": 10},
}
STAMPS = ("run_id", "due_ns", "sent_ns")


@pytest.fixture
def start():
    with contextlib.ExitStack() as stack:

        def start(sensors, rig=None, **options):
            rig = {"sensors": sensors, **(rig or {})}
            options = {"program": HILSENSE, "transport": "shared"} | options
            stack.enter_context(contextlib.suppress(hilsense.RunFailedError))
            return stack.enter_context(hilsense.Simulator(rig, **options))

        yield start


def holds(values, time_ns):
    return np.abs(values - np.sin(0.1 * np.pi * time_ns / 1e9)).max() < 1e-4


def is_whole(frame):
    return holds(frame.values, frame.header.time_ns)


def content_of(message):
    for name in STAMPS:
        message.header.ClearField(name)
    return message.SerializeToString()


def is_aligned(frame):
    return all(array.ctypes.data % array.itemsize == 0 for array in frame.arrays.values())


def test_both_transports_carry_the_same_messages_at_once(start, subscribe):
    world = SCENE | {"origin": {"latitude": 47, "longitude": 8}}
    faults = [{"sensor": "imu", "kind": "offset", "field": "gyro", "value": 1, "from": 0.2}]
    sensors = EVERY_KIND | {"pose": EVERY_KIND["pose"] | {"link": {"duplicate": 0.5}}}
    rig = {"world": world, "faults": faults}
    simulator = start(sensors, rig, duration=0.5, speed="max", wait_for=2)
    stock = subscribe(simulator.endpoint, END, "", rcvhwm=0)
    frames = list(simulator.subscribe())
    bodies, end = stock.until_end()
    assert len(frames) == sum(topic.sent for topic in end.topics)
    for name in sensors:
        own = [frame.message.SerializeToString() for frame in frames if frame.name == name]
        kind = type(next(frame for frame in frames if frame.name == name).message)
        assert own == [kind.FromString(body).SerializeToString() for body in bodies[name + "/"]]
    assert all(map(is_aligned, frames))


def test_a_recording_is_replayed_aligned_and_keeps_no_token(start, spawn, tmp_path):
    world = SCENE | {"origin": {"latitude": 47, "longitude": 8}}
    simulator = start(EVERY_KIND, {"world": world}, duration=0.3, speed="max", wait_for=2)
    frames = simulator.subscribe()
    token = frames.description.endpoints[0].shared.token
    path = tmp_path / "run.mcap"
    options = ["--connect", simulator.endpoint, "--transport=shared", "--compression=none"]
    recorder = spawn("record", path, *options)
    live = sorted(content_of(frame.message) for frame in frames)
    assert "transport: shared" in recorder.finish()[1]
    assert len(token) == 16 and token not in path.read_bytes()

    options = ["--publish=tcp://127.0.0.1:*", "--print-endpoint", "--wait-for=1", "--speed=max"]
    with hilsense.Subscriber(spawn("replay", path, *options).endpoint, transport="shared") as again:
        replayed = list(again)
    assert sorted(content_of(frame.message) for frame in replayed) == live
    assert all(map(is_aligned, replayed))


def resident_bytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * mmap.PAGESIZE


def test_a_stalled_client_holds_up_nobody_and_sees_only_whole_frames(start):
    sensors = {"wave": WAVE, "imu": {"type": "imu", "rate": 100}}
    simulator = start(sensors, {"queue": "20 MB"}, duration=4, wait_for=2)
    stalled, healthy = simulator.subscribe(), simulator.subscribe()
    memory = []
    for frame in healthy:
        assert frame.name == "imu" or is_whole(frame)
        if frame.header.sample_index in (10, 350):
            memory.append(resident_bytes(simulator.process))
    assert [counts.lost for counts in healthy.counts.values()] == [0, 0]
    computed_ahead = 0.27 * 20e6  # the look-ahead grows by a quarter of a second at most
    assert memory[-1] - memory[0] < 20e6 + computed_ahead, "68 MB went by"

    assert all(is_whole(frame) for frame in stalled if frame.name == "wave")
    wave, imu = stalled.counts["wave"], stalled.counts["imu"]
    assert wave.lost > 0 and wave.received + wave.lost == 400
    assert (imu.received, imu.lost) == (400, 0), "large frames took the small ones' room"


def test_kept_frames_stay_whole_beyond_the_queue_and_the_simulator(start):
    simulator = start({"wave": WAVE}, {"queue": "8 MB"}, duration=2, speed="max", wait_for=1)
    with simulator.subscribe() as subscriber:
        kept = [(frame.header.time_ns, frame.values) for frame in subscriber]
    simulator.close()
    assert len(kept) == 200
    assert all(holds(values, time_ns) for time_ns, values in kept)


def test_a_frame_outlasts_its_subscriber_while_the_run_goes_on(start):
    simulator = start({"wave": WAVE}, {"queue": "4 MB"}, lockstep=True)
    with simulator.subscribe() as first:
        (kept,) = first.catch_up(simulator.control.step(0.01))
    other = simulator.subscribe()
    for _ in range(100):
        assert all(map(is_whole, other.catch_up(simulator.control.step(0.01))))
    assert is_whole(kept)


def test_a_lossless_run_waits_for_a_client_and_names_it(start):
    simulator = start({"wave": WAVE}, {"queue": "4 MB"}, duration=3, speed="max", wait_for=1)
    frames = simulator.subscribe()
    (peer,) = eventually(lambda: simulator.control.status().waiting_for)
    assert str(os.getpid()) in peer
    assert [frame.header.sequence for frame in frames if is_whole(frame)] == [*range(300)]


def mappings_of(process):
    return Path(f"/proc/{process.pid}/maps").read_text().count("memfd:hilsense")


def test_a_killed_client_or_simulator_leaves_nothing_behind(start, spawn):
    files = set(os.listdir("/dev/shm"))
    simulator = start({"wave": WAVE}, {"queue": "4 MB"}, speed="max")
    alone = mappings_of(simulator.process)
    client = spawn("monitor", "--connect", simulator.endpoint, "--transport=shared")
    eventually(lambda: mappings_of(simulator.process) > alone)
    client.send_signal(signal.SIGSTOP)
    client.kill()
    eventually(lambda: mappings_of(simulator.process) == alone)

    frames = simulator.subscribe()
    assert all(is_whole(frames.receive()) for _ in range(50))
    name = f"@hilsense-{frames.description.endpoints[0].shared.id}"
    assert name in Path("/proc/net/unix").read_text()
    simulator.process.kill()
    with pytest.raises(hilsense.NoAnswerError, match="tail is unknown"):
        assert all(map(is_whole, frames))
    assert name not in Path("/proc/net/unix").read_text()
    assert set(os.listdir("/dev/shm")) <= files


def knock(description, offer, **join):
    """Gives the socket, and the descriptors that came over it."""
    line = socket.socket(socket.AF_UNIX)
    line.settimeout(PATIENCE_S)
    line.connect(f"\0hilsense-{offer.id}")
    request = description.message_class("SharedJoin")(**join).SerializeToString()
    try:
        line.sendall(struct.pack("I", len(request)) + request)
        return line, socket.recv_fds(line, 4096, 3)[1]
    except ConnectionError:
        return line, []


def test_a_client_without_the_token_gets_nothing(start):
    description = hilsense.discover(start({"wave": WAVE}).endpoint)
    offer = description.endpoints[0].shared
    for token, count in [(b"", 0), (bytes(16), 0), (offer.token, 2)]:
        line, files = knock(description, offer, token=token)
        line.close()
        assert len([os.close(file) for file in files]) == count


def test_the_token_of_a_keyed_endpoint_takes_its_keys(start, tmp_path):
    for name in ("server", "client"):
        command("keygen", tmp_path / name)
    keys = hilsense.Keys(tmp_path / "client.key", tmp_path / "server.pub", publish=True)
    security = {"key": f"{tmp_path}/server.key", "clients": [f"{tmp_path}/client.pub"]}
    simulator = start({"wave": WAVE}, {"security": security | {"publish": True}}, keys=keys)
    assert is_whole(simulator.subscribe().receive())
    options = ["--connect", simulator.endpoint, "--timeout=0.5s", "--transport=shared"]
    assert "no simulator answered" in command("echo", "wave", *options, status=1).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_gets_nothing_even_with_the_token(start):
    description = hilsense.discover(start({"wave": WAVE}).endpoint)
    offer = description.endpoints[0].shared
    os.seteuid(65534)
    try:
        line, files = knock(description, offer, token=offer.token)
    finally:
        os.seteuid(0)
    line.close()
    assert files == []


def test_a_client_that_scribbles_harms_nobody(start):
    sensors = {"wave": WAVE, "imu": {"type": "imu", "rate": 1000}}
    simulator = start(sensors, {"queue": "20 MB"}, duration=2, wait_for=2)
    healthy = simulator.subscribe()
    description = healthy.description
    offer = description.endpoints[0].shared
    join = {"topics": ["wave/", "imu/"], "client": "x", "client_topics": 2}
    line, (mailbox, arena) = knock(description, offer, token=offer.token, **join)
    with pytest.raises(PermissionError):
        mmap.mmap(arena, 0)
    for file in (mailbox, arena):
        with pytest.raises(PermissionError):
            os.ftruncate(file, 0)

    with zmq.Context.instance().socket(zmq.REQ) as asker:
        asker.connect(description.control_endpoint)
        request = description.message_class("Request")(status={}, wants_shared=True)
        asker.send(request.SerializeToString())
        offer = description.message_class("Reply").FromString(asker.recv()).shared
    control_line, (channel,) = knock(description, offer, token=offer.token)
    memories = [mmap.mmap(file, 0) for file in (mailbox, channel)]
    dice = random.Random(1)
    with line, control_line:
        line.send(b"\0")
        for frame in healthy:
            assert frame.name == "imu" or is_whole(frame)
            if frame.name == "imu":
                continue
            for memory in memories:
                memory[:4096] = dice.randbytes(4096)
                memory[-1024:] = dice.randbytes(1024)
                for at in range(0, len(memory), 4096)[frame.header.sequence % 50 :: 50]:
                    memory[at : at + 8] = dice.randbytes(8)
    assert [counts.lost for counts in healthy.counts.values()] == [0, 0]
    simulator.close()


def test_without_shared_memory_auto_says_so_once_and_shared_fails(rig, socket_folder):
    path = rig(f"""
sensors:
  a: {{type: imu, rate: 100}}
  b: {{type: analog, rate: 10, count: 100000, publish: 'ipc://{socket_folder}/b'}}""")
    with subprocess.Popen(
        [HILSENSE, "run", path, "--print-endpoint"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
    ) as run:  # fmt: skip
        try:
            endpoint = run.stdout.readline().strip()
            echo = ["echo", "", "--count=30", "--connect", endpoint]
            result = command(*echo, "--transport=auto")
            assert {"a/", "b/"} <= {frame["topic"] for frame in json_lines(result.stdout)}
            assert result.stderr.count("using sockets") == 1
            assert "'ulimit -f'" in command(*echo, "--transport=shared", status=1).stderr

            with pytest.raises(hilsense.Error, match="shared memory cannot be had.*ulimit -f"):
                hilsense.Subscriber(endpoint, transport="shared")
            script = f"import hilsense; print(hilsense.Subscriber('{endpoint}').transport)"
            result = subprocess.run(
                [sys.executable, "-c", script], cwd=ROOT / "python", capture_output=True, text=True
            )
            assert (result.stdout, result.stderr.count("using sockets")) == ("socket\n", 1)
        finally:
            run.kill()


@pytest.mark.parametrize("option", [[], ["--transport=shared"]])
def test_timing_takes_sockets_unless_told_and_names_its_transport(rig, tmp_path, option):
    path = rig("sensors: {imu: {type: imu, rate: 100, late_after: 1 s}}")
    reports = {kind: tmp_path / kind for kind in ("json", "junit", "html")}
    options = [f"--{kind}={file}" for kind, file in reports.items()]
    result = command("timing", path, "--duration=0.2s", "--floor=0", *options, *option)
    name = "shared" if option else "socket"
    assert f'"transport": "{name}"' in reports.pop("json").read_text()
    for text in (result.stdout, *(file.read_text() for file in reports.values())):
        assert f"transport {name}" in text
    page = reports["html"].read_text()
    assert page.index("Lateness against its limit") < page.index("<table")


def test_check_warns_of_what_holds_up_a_stock_subscriber(rig, socket_folder):
    def messages(more):
        camera = f"{{type: camera, width: 1920, height: 1080, rate: 30, {more}}}"
        path = rig(f"sensors: {{imu: {{type: imu, rate: 1 kHz}}, camera: {camera}}}")
        return command("check", path).stderr

    assert "stock ZeroMQ subscriber that takes everything gets imu" in messages("")
    assert "stock" not in messages(f"publish: 'ipc://{socket_folder}/camera'")


def test_over_sockets_a_small_frame_has_a_connection_of_its_own(start, spawn):
    simulator = start({"wave": WAVE | {"rate": 5}, "imu": {"type": "imu", "rate": 100}})
    port = f":{int(simulator.endpoint.rpartition(':')[2]):04X}"

    def connections():
        rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
        return sum(row[1].endswith(port) and row[3] == "01" for row in rows)

    with simulator.subscribe(transport="socket") as frames:
        eventually(lambda: len(frames.newest(1)) == 2 and connections() == 2)
    spawn("monitor", "--connect", simulator.endpoint, "--transport=socket").stdout.readline()
    time.sleep(0.1)
    assert connections() == 2


def test_a_state_of_many_blocks_reaches_every_member(start):
    members = 10_001
    platforms = {"fleet": {"count": members, "trajectory": {"live": {"max_age": "1000 s"}}}}
    simulator = start(
        {"pose": {"type": "truth", "rate": 5, "platform": "fleet", "late_after": "30 s"}},
        {"platforms": platforms, "control": "tcp://127.0.0.1:*"},
    )
    frames = simulator.subscribe("pose")
    frames.receive()
    for seed in range(3):
        velocity, spin = np.random.default_rng(seed).uniform(-0.1, 0.1, (2, members, 3))
        steady = {"acceleration": (0, 0, 0), "angular_acceleration": (0, 0, 0)}
        simulator.control.send_state(
            hilsense.State("fleet", (0, 0, 0), velocity=velocity, angular_velocity=spin, **steady)
        )
        sent_ns = simulator.control.status().live[0].latest_time_ns
        frame = next(one for one in frames if one.header.time_ns > sent_ns)
        np.testing.assert_allclose(frame.velocity[0], velocity, atol=1e-7)
        np.testing.assert_allclose(frame.angular_velocity[0], spin, atol=1e-7)
