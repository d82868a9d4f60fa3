"""What a test rig does to a program: each fault leaves the schedule alone and the counts whole."""

import os
import signal
import subprocess
import time
from glob import glob
from pathlib import Path

import numpy as np
import pytest
import zmq
from harness import END, PATIENCE_S, STATS, parse_all

pytestmark = pytest.mark.alone

IMU = "sensors: {imu: {type: imu, rate: 1 kHz}}"


def memory_of(process, figure="VmRSS"):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(status.split(figure + ":")[1].split()[0])


def headers_until_end(subscriber):
    bodies, end = subscriber.until_end()
    return [frame.header for frame in parse_all("Imu", bodies["imu/"])], end.topics[0]


def test_a_thousand_reconnections_cost_the_others_nothing(simulator, subscribe):
    run = simulator(IMU, "--wait-for=1")
    healthy = subscribe(run.endpoint, END, "imu/", rcvhwm=0)
    context = healthy.socket.context
    for visit in range(1000):
        with context.socket(zmq.SUB) as socket:
            socket.linger, socket.rcvtimeo = 0, PATIENCE_S * 1000
            socket.subscribe("imu/")
            socket.connect(run.endpoint)
            socket.recv()
        if visit == 100:
            early = memory_of(run)
    assert memory_of(run) < early + 4e6
    assert len(os.listdir(f"/proc/{run.pid}/fd")) < 100
    run.terminate()
    headers, counts = headers_until_end(healthy)
    assert [header.sequence for header in headers] == list(range(counts.sent))


def test_stalled_and_killed_subscribers_keep_memory_within_the_queue(simulator, subscribe, spawn):
    # 160 MB of frames, against a queue of 16 MB.
    run = simulator(
        "queue: 16 MB\nsensors: {imu: {type: imu, rate: 200, count: 8000}}",
        *("--duration=4.2s", "--wait-for=3", "--backend=cpu"),
    )
    stalled = subscribe(run.endpoint, END, "imu/", rcvhwm=1)
    doomed = spawn("monitor", "--connect", run.endpoint)
    healthy = subscribe(run.endpoint, END, "imu/", rcvhwm=0)
    healthy.next_of("imu/", "Imu")
    at_start = memory_of(run)
    doomed.send_signal(signal.SIGSTOP)
    for sequence in range(1, 800):
        assert healthy.next_of("imu/", "Imu").header.sequence == sequence
        if sequence == 400:
            doomed.kill()
    # Each stalled subscriber has a queue, and a machine that stalls may leave frames waiting.
    assert memory_of(run, "VmHWM") < at_start + 2 * 16e6 + 64e6

    headers, counts = headers_until_end(stalled)
    sequences = [-1, *(header.sequence for header in headers), counts.sent]
    gaps = np.diff(sequences) - 1
    assert gaps.min() == 0 and gaps.sum() > 0
    assert len(headers) + gaps.sum() == counts.sent == 840


@pytest.mark.parametrize("overrun", ["late", "drop"])
def test_an_overloaded_machine_moves_no_stamp(simulator, subscribe, overrun):
    run = simulator(IMU, "--duration=1.5s", "--wait-for=1", f"--set=sensors.imu.overrun={overrun}")
    assert run.endpoint
    core = {min(os.sched_getaffinity(0))}
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(8)]
    try:
        for hog in hogs:
            os.sched_setaffinity(hog.pid, core)
        for thread in map(int, os.listdir(f"/proc/{run.pid}/task")):
            os.sched_setaffinity(thread, core)
            os.setpriority(os.PRIO_PROCESS, thread, 10)
        headers, counts = headers_until_end(subscribe(run.endpoint, END, "imu/"))
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert counts.sent + counts.dropped_overrun == counts.produced == 1500
    assert len(headers) == counts.sent
    assert counts.late == sum(h.sent_ns - h.due_ns > 5e6 for h in headers)
    assert (counts.late > 0, counts.dropped_overrun > 0) == (overrun == "late", overrun == "drop")
    assert all(h.stamp_ns == h.time_ns == 10**6 * h.sample_index for h in headers)
    assert len({h.due_ns - h.time_ns for h in headers}) == 1


def test_a_stepped_wall_clock_moves_nothing(simulator, subscribe, tmp_path, monkeypatch):
    libraries = glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not libraries:
        pytest.skip("it needs libfaketime")
    offset = tmp_path / "offset"
    offset.write_text("-400d")
    with monkeypatch.context() as faked:
        faked.setenv("LD_PRELOAD", libraries[0])
        faked.setenv("FAKETIME_TIMESTAMP_FILE", str(offset))
        faked.setenv("FAKETIME_NO_CACHE", "1")
        faked.setenv("FAKETIME_DONT_FAKE_MONOTONIC", "1")
        run = simulator("world: {start_time: now}\n" + IMU, "--duration=1.5s", "--wait-for=1")
    subscriber = subscribe(run.endpoint, "")
    headers = []
    for step in ("+2h", "-900d"):
        headers += [subscriber.next_of("imu/", "Imu").header for _ in range(300)]
        (tmp_path / "next").write_text(step)
        (tmp_path / "next").replace(offset)
    description = subscribe(run.endpoint, "hilsense/").next_of("hilsense/describe/", "Describe")
    assert description.start_time_unix_ns / 1e9 == pytest.approx(time.time() - 400 * 86400, abs=600)
    headers += headers_until_end(subscriber)[0]
    assert [h.stamp_ns for h in headers] == list(range(0, 1500 * 10**6, 10**6))
    assert len({h.due_ns - h.time_ns for h in headers}) == 1
    assert all(h.sent_ns >= h.due_ns for h in headers)


def test_a_simulated_day_keeps_its_precision_and_its_memory(simulator, subscribe):
    run = simulator(
        """
platforms: {car: {trajectory: {circle: {radius: 10, speed: 5}}}}
sensors:
  busy: {type: imu, rate: 100, block: 10, platform: car}
  slow/imu: {type: imu, rate: 30/1001, platform: car, clock: {drift: 50 ppm}}
  slow/truth: {type: truth, rate: 30/1001, platform: car}
  slow/tone: {type: analog, rate: 30/1001, signal: {sine: {frequency: 1 kHz, amplitude: 1}}}
""",
        *("--duration=24h", "--speed=max", "--wait-for=3", "--backend=cpu"),
    )
    subscriber = subscribe(run.endpoint, END, "slow/imu/", "slow/truth/", "slow/tone/", rcvhwm=0)
    samples = 2590  # those before 86,400 s
    peaks = []
    for k in range(samples):
        bodies = dict(subscriber.receive() for _ in range(3))
        if k in (samples // 4, samples - 50):
            peaks.append(memory_of(run, "VmHWM"))
    assert subscriber.until_end()[1].topics[0].sent == 864_000
    # Frames are computed up to 64 MB ahead of their release.
    assert peaks[1] < peaks[0] + 64e6

    time_ns = (samples - 1) * 1001 * 10**9 // 30
    (imu,), (truth,) = (
        parse_all("Imu", [bodies["slow/imu/"]]),
        parse_all("Truth", [bodies["slow/truth/"]]),
    )
    (tone,) = parse_all("Analog", [bodies["slow/tone/"]])
    assert (imu.header.time_ns, imu.header.stamp_ns) == (time_ns, time_ns + round(time_ns / 20_000))
    assert list(imu.accel) == pytest.approx([0, 2.5, 9.80665], abs=1e-6)
    assert truth.position[0] == pytest.approx(10 * np.sin(0.5e-9 * time_ns), abs=1e-9)
    assert tone.values[0] == pytest.approx(np.sin(2 * np.pi * (time_ns % 10**6) / 1e6), abs=1e-6)


@pytest.mark.parametrize("mode", ["--speed=1", "--speed=max", "--lockstep"])
def test_ctrl_c_ends_a_run_within_two_seconds_despite_a_stalled_subscriber(
    simulator, subscribe, mode
):
    run = simulator(
        "queue: 2 MB\nsensors: {a: {type: analog, rate: 1 kHz, count: 10000}}",
        *(mode, "--wait-for=1", "--control=tcp://127.0.0.1:*"),
    )
    stalled = subscribe(run.endpoint, "a/", rcvhwm=1)
    assert subscribe(run.endpoint, STATS).next_of(STATS, "Stats").topics
    run.send_signal(signal.SIGINT)
    assert run.wait(timeout=2) == 0
    stalled.socket.close()
