"""`bandwidth` against scipy's continuous filter, run on a fine grid."""

import numpy as np
import pytest
from scipy import signal

RATE = 100
FINE = 200_000


def through_filter(true_signal, corner_hz, duration_s, settle_s=2):
    t = np.arange(-settle_s * FINE, duration_s * FINE) / FINE
    pole = 2 * np.pi * corner_hz
    out = signal.lfilter(*signal.bilinear([pole], [1, pole], FINE), true_signal(t))
    return out[settle_s * FINE :: FINE // RATE]


def response(frequency_hz, corner_hz):
    return 1 / (1 + 1j * frequency_hz / corner_hz)


def chirp(start, end):
    return (
        f"chirp: {{from: {start}, to: {end}, duration: 0.73, phase: 30 deg, amplitude: 1}}",
        lambda t: signal.chirp(t % 0.73, start, 0.73, end, phi=30 - 90),
    )


def blows(t):
    ages = [t % (1 / 7) + earlier / 7 for earlier in range(4)]
    return sum(np.exp(-age / 0.05) * np.sin(2 * np.pi * 130 * age) for age in ages)


PARTS = [
    ("sine: {frequency: 98, amplitude: 1}", lambda t: np.sin(2 * np.pi * 98 * t)),
    ("sine: {frequency: 40, amplitude: 1}", lambda t: np.sin(2 * np.pi * 40 * t)),
    chirp(0, 400),
    chirp(300, 2),
    chirp(1, 3),
    chirp(70, 70),
    chirp(70, 70.001),
    chirp(0, 0),
    (
        "square: {frequency: 13, duty: 0.3, phase: 0.1 rad, amplitude: 1}",
        lambda t: signal.square(2 * np.pi * 13 * t + 0.1, 0.3),
    ),
    ("step: {at: 0.2531, amplitude: 1}", lambda t: 1.0 * (t >= 0.2531)),
    ("impacts: {frequency: 7, resonance: 130, decay: 0.05, amplitude: 1}", blows),
]


@pytest.mark.parametrize("corner_hz", [1, 15, 120])
@pytest.mark.parametrize(("part", "true_signal"), PARTS, ids=[part for part, _ in PARTS])
def test_a_waveform_is_filtered_before_it_is_sampled(exported_sensor, part, true_signal, corner_hz):
    rows, _ = exported_sensor(
        f"type: analog, rate: {RATE}, bandwidth: {corner_hz}, signal: {{{part}}}", 2
    )
    expected = through_filter(true_signal, corner_hz, 2)
    # The grid places a jump only to within one of its steps.
    limit = 1e-3 * abs(expected).max() + 4 * np.pi * corner_hz / FINE
    assert abs(rows["values"] - expected).max() < limit


def test_each_triad_of_an_imu_filters_vibration_by_its_own_bandwidth(exported_sensor):
    rows, warnings = exported_sensor(
        "type: imu, rate: 100, accel: {bandwidth: 15}, gyro: {bandwidth: 40, g_sensitivity: 0.1},"
        "vibration: {tones: [{frequency: 98, phase: 1 rad, accel: [2, 0, 0], gyro: [0.5, 0, 0]}]}",
        1,
    )
    tone = np.exp(1j * (2 * np.pi * 98 * rows["time_ns"] / 1e9 + 1))
    np.testing.assert_allclose(rows["accel_x"], (2 * response(98, 15) * tone).imag, atol=1e-5)
    np.testing.assert_allclose(rows["gyro_x"], (0.7 * response(98, 40) * tone).imag, atol=1e-5)
    np.testing.assert_allclose(rows["accel_z"], 9.80665, atol=1e-5)
    assert "98 Hz is above half the rate, and folds to 2 Hz at 0.378 of" in warnings


@pytest.mark.parametrize("corner_hz", [0.5, 15, 60, 2000])
@pytest.mark.parametrize(
    ("sensor", "column"),
    [
        ("type: analog, signal: {white: {density: 1}}, @", "values"),
        ("type: analog, signal: {pink: {density: 1}}, @", "values"),
        ("type: imu, vibration: {gyro_density: 1}, gyro: {@}", "gyro_y"),
    ],
)
def test_broadband_noise_gets_the_continuous_filters_gain(
    exported_sensor, sensor, column, corner_hz
):
    # Both runs draw the same noise.
    before, after = (
        exported_sensor(f"rate: {RATE}, block: 100, " + sensor.replace("@", key), 200)[0][column]
        for key in ("bias: 0", f"bandwidth: {corner_hz}")
    )
    hz, cross = signal.csd(before, after, RATE, nperseg=5000)
    gain = abs(cross) / signal.welch(before, RATE, nperseg=5000)[1]
    band = (hz > 2) & (hz <= 0.4 * RATE)
    np.testing.assert_allclose(gain[band], abs(response(hz[band], corner_hz)), rtol=0.01)


def test_filtered_noise_is_as_large_at_the_start_as_later(exported_sensor):
    rows, _ = exported_sensor(
        "type: analog, rate: 1000, count: 4000, bandwidth: 5, signal: {white: {density: 1}}", 0.004
    )
    expected = np.sqrt(2 * 5 * np.arctan(500 / 5))
    np.testing.assert_allclose(rows["values"].reshape(4, -1).std(axis=1), expected, rtol=0.04)


@pytest.mark.parametrize(
    ("part", "warning"),
    [
        ("sine: {frequency: 50", None),
        ("sine: {frequency: 98", "sine.frequency: 98 Hz is above half the rate, and folds to 2 Hz"),
        ("square: {frequency: 230", "folds to 30 Hz at its full amplitude"),
        ("chirp: {from: 70, to: 1, duration: 1", "chirp.from: 70 Hz"),
        ("chirp: {from: 1, to: 70, duration: 1", "chirp.to: 70 Hz"),
        ("impacts: {frequency: 3, resonance: 60, decay: 1", "impacts.resonance: 60 Hz"),
    ],
)
def test_what_folds_is_warned_of(exported_sensor, part, warning):
    _, warnings = exported_sensor(
        f"type: analog, rate: 100, signal: {{{part}, amplitude: 1}}}}", 0.01
    )
    assert warning in warnings if warning else warnings == ""
