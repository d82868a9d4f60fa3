"""Faults on an encoder's speed and on its count."""

import math

import numpy as np
import pytest
from harness import END, hilsense, parse_all
from pytest import approx

# 10 m/s, and 1000 counts a metre.
WHEEL = (
    f"type: encoder, rate: 100, platform: p, counts_per_turn: 1000, wheel_radius: {0.5 / math.pi}"
)
SPEED = "sensor: wheel, field: speed, from: 1 s, until: 2 s"


def car(faults, settings="", platform=""):
    return (
        f"platforms: {{p: {{trajectory: {{line: {{velocity: [10, 0, 0]}}}}, {platform}}}}}\n"
        f"sensors: {{wheel: {{{WHEEL}, {settings}}}}}\nfaults: [{faults}]"
    )


@pytest.fixture
def counts(exported):
    return lambda *rig: exported(car(*rig), 3)["wheel"]["counts"]


@pytest.mark.parametrize(
    ("fault", "speed"),
    [
        ("kind: scale, factor: 110 %", 11),
        ("kind: scale, factor: 0", 0),
        ("kind: offset, value: -3.6 km/h", 9),
        ("kind: drift, rate: 20 m/s^2", 10 + 20 * np.arange(0.005, 1, 0.01)),
    ],
)
def test_a_fault_on_the_speed_changes_only_the_steps_in_its_window(counts, fault, speed):
    expected = np.full(299, 10.0)
    expected[100:200] = speed
    assert np.diff(counts(f"{{{SPEED}, {fault}}}")) / 10 == approx(expected)


def test_a_stuck_speed_goes_on_while_the_wheel_gathers_speed(counts):
    clean = np.diff(counts("", "", "ramp: 3 s"))
    steps = np.diff(counts(f"{{{SPEED}, kind: stuck}}", "", "ramp: 3 s"))
    clean[100:200] = clean[100]
    assert list(steps) == list(clean)


MANY = (
    f"{{{SPEED}, kind: scale, factor: 1.013, instances: [1]}},"
    f"{{{SPEED}, kind: noise, deviation: 2}},"
    "{sensor: wheel, field: speed, kind: spikes, value: 5, probability: 0.3,"
    " from: 1.505, until: 2.5}"
)


def test_the_block_size_changes_nothing(counts):
    single = counts(MANY, "count: 3")
    assert np.std(np.diff(single[300:450:3])) / 10 == approx(2, rel=0.3)
    for block in (7, 100):
        assert list(counts(MANY, f"count: 3, block: {block}")[:900]) == list(single)


def test_a_narrow_counter_shows_the_low_bits_of_a_wide_one(counts):
    faults = MANY + ", {sensor: wheel, kind: offset, value: 70000, from: 0.5, until: 1.2}"
    wide = counts(faults, "count: 2")
    assert list(counts(faults, "count: 2, counter_bits: 12")) == list((wide + 2048) % 4096 - 2048)


@pytest.mark.parametrize(
    "fault", ["garbage", "scale, factor: 1e30, field: counts", "drift, rate: 1e6"]
)
def test_a_faulted_count_fits_the_counter(counts, fault):
    values = counts(f"{{sensor: wheel, kind: {fault}}}", "counter_bits: 8")
    assert values.min() >= -128 and values.max() <= 127


def test_scaling_the_whole_count_by_default_is_a_warning(rig):
    result = hilsense("check", rig(car("{sensor: wheel, kind: scale, factor: 1.1}")))
    assert "set 'field' to speed" in result.stderr


def test_large_frames_keep_the_counts_that_a_fault_has_added(simulator, subscribe):
    fault = "{sensor: wheel, field: speed, kind: scale, factor: 2, from: 10 ms, until: 30 ms}"
    run = simulator(car(fault, "count: 30000"), "--duration=80ms", "--speed=max", "--wait-for=1")
    frames = parse_all("Encoder", subscribe(run.endpoint, END, "wheel/").until_end()[0]["wheel/"])
    assert [frame.counts[-1] for frame in frames] == [0, 100, 300, 500, 600, 700, 800, 900]
