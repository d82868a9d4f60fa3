"""Parts that come and go or follow a shaft, and faults of the harness, against closed forms."""

import numpy as np
import pytest
from harness import hilsense
from scipy import signal

RUN_UP = "variables: {shaft: {unit: rpm, points: [[0 s, 600], [2 s, 1800]]}}"


def turns_of_run_up(time):
    return 10 * time + 5 * time**2


def analog(exported_sensor, settings, duration_s, more=""):
    rows, _ = exported_sensor(f"type: analog, {settings}", duration_s, more)
    return rows["time_ns"] / 1e9, rows["values"]


def test_any_part_comes_rises_and_goes(exported_sensor):
    tone = "{sine: {frequency: 7, amplitude: 2}, from: 1 s, rise: 1 s, until: 3 s}"
    time, values = analog(
        exported_sensor, f"rate: 1000, signal: [{tone}, {{constant: 5, until: 0.5}}]", 4
    )
    share = np.clip(time - 1, 0, 1) * (time < 3)
    assert values == pytest.approx(
        share * 2 * np.sin(14 * np.pi * time) + 5 * (time < 0.5), abs=1e-5
    )


def test_a_gated_constant_passes_the_filter_as_a_circuit_would(exported_sensor):
    part = "{constant: 2, from: 0.1, rise: 0.2, until: 0.6}"
    time, values = analog(exported_sensor, f"rate: 100, bandwidth: 3 Hz, signal: [{part}]", 1)
    fine = np.arange(100_000) / 1e5
    given = 2 * np.clip((fine - 0.1) / 0.2, 0, 1) * (fine < 0.6)
    _, expected, _ = signal.lsim(([1], [1 / (6 * np.pi), 1]), given, fine)
    assert values == pytest.approx(expected[::1000], abs=1e-3)


def test_noise_that_begins_later_adds_its_variance(exported_sensor):
    parts = "{white: {density: 0.03}}, {white: {density: 0.04}, from: 1}"
    time, values = analog(exported_sensor, f"rate: 10000, signal: [{parts}]", 2)
    assert [np.std(values[time < 1]), np.std(values[time >= 1])] == pytest.approx([3, 5], rel=0.04)


def test_a_tone_follows_a_run_up_by_its_order(exported_sensor):
    tone = "{sine: {shaft: shaft, order: 2.5, amplitude: 1, modulation: {order: 1, depth: 0.5}}}"
    time, values = analog(exported_sensor, f"rate: 5000, signal: [{tone}]", 2, RUN_UP)
    angle = 2 * np.pi * turns_of_run_up(time)
    assert values == pytest.approx((1 + 0.5 * np.cos(angle)) * np.sin(2.5 * angle), abs=1e-5)


def test_impacts_strike_at_their_angles_and_ring_in_real_time(exported_sensor):
    part = "{impacts: {shaft: shaft, order: 3.6, amplitude: 2, resonance: 3.4 kHz, decay: 1.2 ms}}"
    time, values = analog(exported_sensor, f"rate: 51200, block: 512, signal: [{part}]", 2, RUN_UP)
    expected = np.zeros_like(time)
    for impact in range(144):
        age = np.maximum(time - (np.sqrt(100 + 20 * impact / 3.6) - 10) / 10, 0)
        expected += 2 * np.exp(-age / 1.2e-3) * np.sin(2 * np.pi * 3400 * age)
    assert values == pytest.approx(expected, abs=2e-4)


def test_behind_a_filter_a_steady_shaft_gives_what_a_fixed_frequency_does(exported_sensor):
    def train(how):
        part = f"{{impacts: {{{how}, amplitude: 1, resonance: 900, decay: 8 ms}}}}"
        shaft = "variables: {shaft: {unit: Hz, points: [[0, 20]]}}"
        return analog(exported_sensor, f"rate: 8000, bandwidth: 500, signal: [{part}]", 0.3, shaft)[
            1
        ]

    assert train("shaft: shaft, order: 4") == pytest.approx(train("frequency: 80"), abs=1e-5)


def test_slip_scatters_the_impacts_by_a_share_of_their_spacing(exported_sensor):
    part = "{impacts: {frequency: 100, jitter: 2%, amplitude: 1, resonance: 5 kHz, decay: 0.2 ms}}"
    time, values = analog(exported_sensor, f"rate: 50000, block: 500, signal: [{part}]", 5)
    peaks = time[signal.find_peaks(values, height=0.5, distance=100)[0]][1:-1]
    assert len(peaks) >= 497
    assert np.std(peaks - np.round(peaks, 2)) == pytest.approx(0.02 / 100, rel=0.12)


def test_each_channel_has_its_own_value_and_name(exported_sensor):
    rows, _ = exported_sensor(
        "type: analog, rate: 4, names: [left, right], signal: [{constant: [1 V, 20 mV]},"
        " {sine: {frequency: 1, amplitude: [0, 3]}}]",
        0.5,
        "faults: [{sensor: s, instances: [left], kind: offset, value: 10}]",
    )
    assert rows["values"] == pytest.approx([11, 0.02, 11, 3.02])


UNIPOLAR = "rate: 10, adc: {bits: 2, range: [1 V, 5 V]}, signal: [{variable: ramp}]"
RAMP = "variables: {ramp: {points: [[0, -0.4], [0.7, 6.6]]}}\n"


def test_a_unipolar_converter_counts_from_its_lowest_value(exported_sensor):
    assert list(analog(exported_sensor, UNIPOLAR, 0.8, RAMP)[1]) == [1, 1, 2, 3, 4, 4, 4, 4]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("kind: offset, value: -2.2", [-1.2, -1.2, -0.2, 0.8, 1.8, 1.8, 1.8, 1.8]),
        ("kind: offset, value: -2.2, before_adc: true", [1, 1, 1, 1, 1, 2, 3, 4]),
        ("kind: stuck, value: 12", [12] * 8),
        ("kind: stuck, value: 12, before_adc: true", [4] * 8),
    ],
)
def test_a_fault_acts_behind_the_converter_or_ahead_of_it(exported_sensor, fault, expected):
    more = RAMP + f"faults: [{{sensor: s, {fault}}}]"
    assert analog(exported_sensor, UNIPOLAR, 0.8, more)[1] == pytest.approx(expected)


@pytest.mark.parametrize("block", [1, 7, 100])
@pytest.mark.parametrize(("duration_ms", "every_ms"), [(30, 110), (2, 7), (25, 26)])
def test_a_loose_contact_sticks_anew_each_time(exported_sensor, block, duration_ms, every_ms):
    cycle = f"duration: {duration_ms} ms, every: {every_ms} ms"
    fault = f"{{sensor: s, kind: stuck, from: 55 ms, until: 0.9, {cycle}}}"
    more = f"variables: {{t: {{points: [[0, 0], [2, 2000]]}}}}\nfaults: [{fault}]"
    _, values = analog(
        exported_sensor, f"rate: 100, block: {block}, signal: [{{variable: t}}]", 1, more
    )
    ms = np.arange(100) * 10
    age = (ms - 55) % every_ms
    is_stuck = (ms >= 55) & (ms < 900) & (age < duration_ms)
    assert values[:100] == pytest.approx(np.where(is_stuck, np.ceil((ms - age) / 10) * 10, ms))


def test_a_dropout_repeats_on_any_sensor(exported_sensor):
    fault = "faults: [{sensor: s, kind: dropout, duration: 0.2, every: 0.5}]"
    rows, _ = exported_sensor("type: imu, rate: 10", 1, fault)
    assert list(rows["time_ns"] // 10**8) == [2, 3, 4, 7, 8, 9]


@pytest.mark.parametrize(
    ("part", "fault", "cause"),
    [
        ("{sine: {shaft: flow, amplitude: 1}}", "", "flow needs the 'unit' of a speed"),
        ("{sine: {frequency: 1, order: 2, amplitude: 1}}", "", "no effect without 'shaft'"),
        ("{constant: [1, 2]}", "", "it has 2 values, and 'count' is 1"),
        ("{constant: 1, from: 2, until: 1}", "", "it must be after 'from'"),
        (
            "{sine: {shaft: shaft, amplitude: 1}}",
            "{variable: shaft, kind: stuck}",
            "as its 'shaft' cannot have a fault",
        ),
        ("{constant: 1}", "{sensor: s, kind: stuck, every: 1}", "no effect without 'duration'"),
        (
            "{constant: 1}",
            "{sensor: s, kind: stuck, every: 1, duration: 2}",
            "longer than 'duration'",
        ),
        (
            "{constant: 1}",
            "{sensor: s, kind: dropout, before_adc: true}",
            "'before_adc' takes only",
        ),
    ],
)
def test_mistakes_are_named(rig, part, fault, cause):
    text = f"""variables: {{shaft: {{unit: rpm}}, flow: {{unit: l/min}}}}
sensors: {{s: {{type: analog, rate: 10, signal: [{part}]}}}}
faults: [{fault}]"""
    assert cause in hilsense("check", rig(text), status=2).stderr
