"""What a stock subscriber receives."""

import math
import time

import numpy as np
import pytest
from harness import DESCRIBE, END, STATS, hilsense, parse_all

CAR = """
platforms: {car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}}}
sensors:
  imu1: {type: imu, rate: 400, platform: car, latency: 200 us,
         clock: {offset: -3 ms, drift: 50 ppm}}
  imu10: {type: imu, rate: 30000/1001, mount: {position: [1, 2, 3]}}
  rig/vibration:
    type: analog
    rate: 51.2 kHz
    count: 40
    block: 512
    signal: [{sine: {frequency: 1 kHz, amplitude: 1}}]
"""
NOISY = "sensors: {imu: {type: imu, rate: 200, count: 3, gyro: {noise_density: 1, random_walk: 1}}}"


def test_frames_carry_the_right_values_and_times(simulator, subscribe):
    run = simulator(CAR, "--duration=1s", "--wait-for=1")
    began_ns = time.monotonic_ns()
    bodies, end = subscribe(run.endpoint, "").until_end()

    imu = parse_all("Imu", bodies["imu1/"])
    assert len(imu) == 400
    zero_ns = imu[0].header.due_ns - 200_000
    assert began_ns < zero_ns < time.monotonic_ns() - 0.99e9
    for k, frame in enumerate(imu):
        header = frame.header
        assert (header.sequence, header.sample_index, header.time_ns) == (k, k, k * 2_500_000)
        assert (header.block, header.count, header.first_instance) == (1, 1, 0)
        assert header.stamp_ns == k * 2_500_125 - 3_000_000
        assert frame.timestamp == header.stamp_ns / 1e9
        assert header.sent_ns >= header.due_ns == zero_ns + header.time_ns + 200_000
        assert header.run_id == end.header.run_id
        assert [*frame.accel, *frame.gyro] == pytest.approx([0, 2.5, 9.80665, 0, 0, 0.5], abs=1e-6)

    blocks = parse_all("Analog", bodies["rig/vibration/"])
    values = np.concatenate([np.reshape(frame.values, (512, 40)) for frame in blocks])
    tone = np.sin(2 * math.pi * 1000 * np.arange(51200) / 51200)
    assert np.abs(values - tone[:, None]).max() < 1e-5
    assert blocks[0].header.due_ns == zero_ns + 511 * 10**9 // 51200

    assert end.reason == end.COMPLETED
    assert {t.topic: t.sent for t in end.topics} == {
        "imu1/": 400,
        "imu10/": 30,
        "rig/vibration/": 100,
    }
    assert run.finish()[0] == ""


def test_a_topic_does_not_match_a_longer_name(simulator, subscribe):
    run = simulator(CAR, "--duration=0.2s", "--wait-for=1")
    bodies, _ = subscribe(run.endpoint, END, "imu1/").until_end()
    assert {topic: len(frames) for topic, frames in bodies.items()} == {"imu1/": 80}


def test_each_new_subscriber_is_sent_the_description(simulator, subscribe):
    run = simulator(CAR, "--wait-for=1")
    subscribers = []
    for _ in range(2):
        subscribers.append(subscribe(run.endpoint, DESCRIBE))
        description = subscribers[-1].next_of(DESCRIBE, "Describe")
        assert not description.HasField("time_zero_ns")
    assert description.schema == hilsense("schema", text=False).stdout
    assert description.start_time_unix_ns == 1767225600 * 10**9
    info = description.topics[1]
    assert (info.topic, info.message_type, info.endpoint) == (
        "imu10/",
        "hilsense.v1.Imu",
        run.endpoint,
    )
    assert (info.rate_numerator, info.rate_denominator) == (30000, 1001)
    assert list(info.mount.position) == [1, 2, 3]
    assert [(a.name, a.unit) for a in info.arrays] == [("accel", "m/s^2"), ("gyro", "rad/s")]


def test_start_time_can_follow_the_wall_clock(simulator, subscribe):
    began_ns = time.time_ns()
    subscriber = subscribe(simulator("world: {start_time: now}" + CAR).endpoint, DESCRIBE)
    while not (description := subscriber.next_of(DESCRIBE, "Describe")).HasField("time_zero_ns"):
        assert not description.HasField("start_time_unix_ns")
    assert began_ns < description.start_time_unix_ns < time.time_ns() + 1e9


def test_stats_count_each_topic(simulator, subscribe):
    subscriber = subscribe(simulator(CAR).endpoint, STATS)
    first, second = (subscriber.next_of(STATS, "Stats") for _ in range(2))
    assert second.topics[0].produced == second.topics[0].sent > first.topics[0].sent > 0
    assert second.header.sequence == first.header.sequence + 1


def test_wait_for_holds_time_zero_for_every_subscriber(simulator, subscribe):
    run = simulator(CAR, "--duration=0.1s", "--wait-for=2")
    first = subscribe(run.endpoint, END, STATS, "no/such/topic", "imu1/")
    assert first.next_of(STATS, "Stats").topics[0].sent == 0
    second = subscribe(run.endpoint, END, "imu1/")
    assert len(first.until_end()[0]["imu1/"]) == len(second.until_end()[0]["imu1/"]) == 40


def test_a_sensor_can_have_its_own_endpoint(simulator, subscribe, socket_folder):
    own = f"ipc://{socket_folder}/own"
    run = simulator(f"{CAR}    publish: {own}", "--duration=0.2s", "--wait-for=2")
    main, other = subscribe(run.endpoint, ""), subscribe(own, "")
    assert {t for t in main.until_end()[0] if "hilsense" not in t} == {"imu1/", "imu10/"}
    bodies, end = other.until_end()
    assert {t for t in bodies if "hilsense" not in t} == {"rig/vibration/"}
    assert DESCRIBE in bodies and len(end.topics) == 3
    run.finish()
    assert list(socket_folder.iterdir()) == []


def test_values_depend_on_the_seed_and_not_on_the_speed(simulator, subscribe):
    def gyro(*options):
        run = simulator(NOISY, "--duration=0.5s", "--wait-for=1", *options)
        frames = parse_all("Imu", subscribe(run.endpoint, "").until_end()[0]["imu/"])
        return [value for frame in frames for value in frame.gyro]

    expected = gyro()
    assert len(set(expected)) == 900
    assert gyro("--speed=7.5") == expected
    assert gyro("--speed=max", "--set=sensors.imu.block=20") == expected
    assert gyro("--speed=max", "--seed=1") != expected
