"""Recordings of tones against the tones themselves."""

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

LEAKAGE = 10 ** (-70 / 20)


@pytest.fixture
def play(exported_sensor, tmp_path):
    def run(values, file_hz, rate_hz, duration_s, keys="", sensor=""):
        wavfile.write(tmp_path / "in.wav", file_hz, np.float32(values))
        recording = f"signal: {{recording: {{file: in.wav, {keys}}}}}"
        rows, run.warnings = exported_sensor(
            f"type: analog, rate: {rate_hz}, {recording}, {sensor}", duration_s
        )
        return rows["values"]

    return run


def tone(hz, rate_hz, duration_s, gain=1):
    t = np.arange(round(rate_hz * duration_s)) / rate_hz
    return (gain * np.exp(1j * (2 * np.pi * hz * t + 0.5))).imag


@pytest.mark.parametrize("share", [0.01, 0.21, 0.4])
@pytest.mark.parametrize(
    ("file_hz", "rate_hz"),
    [(48000, 51200), (8000, 44100), (48000, 44100), (48000, 16000), (44100, 1000)],
)
def test_a_looped_tone_comes_out_pure_across_the_seams(play, file_hz, rate_hz, share):
    hz = 10 * int(share * min(file_hz, rate_hz) / 10)
    values = play(tone(hz, file_hz, 0.1), file_hz, rate_hz, 0.25)
    assert abs(values - tone(hz, rate_hz, 0.25)).max() < LEAKAGE and play.warnings == ""


@pytest.mark.parametrize(
    ("rate_hz", "hz"), [(44100, 22100), (16000, 8010), (16000, 23000), (1000, 510), (1000, 2900)]
)
def test_nothing_above_half_the_rate_folds(play, rate_hz, hz):
    assert abs(play(tone(hz, 48000, 0.1), 48000, rate_hz, 0.1)).max() < LEAKAGE


def test_at_its_own_rate_each_track_is_unchanged(play):
    tracks = np.float32(np.random.default_rng(1).normal(size=(480, 2)))
    values = np.float32(play(tracks, 48000, 48000, 0.02, sensor="count: 3")).reshape(-1, 3)
    assert (values == np.tile(tracks[:, [0, 1, 0]], (2, 1))).all()


@pytest.mark.parametrize("rate_hz", [300, 3000, 11000])
def test_without_a_loop_the_last_value_is_held(play, rate_hz):
    recorded = 2 + tone(100, 8000, 1)
    values = play(recorded, 8000, rate_hz, 1.5, "loop: false")
    inner = slice(rate_hz // 8, rate_hz - rate_hz // 8)
    assert abs(values[inner] - 2 - tone(100, rate_hz, 1)[inner]).max() < LEAKAGE
    np.testing.assert_allclose(values[-rate_hz // 4 :], recorded[-1], rtol=1e-6)


@pytest.mark.parametrize(("loop", "expected"), [("true", 2), ("false", 3)])
def test_a_huge_ratio_takes_no_time(play, loop, expected):
    values = play([1, 2, 3], 192000, 0.001, 100_000, f"loop: {loop}")
    assert values[-1] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("loop", ["true", "false"])
@pytest.mark.parametrize(("rate_hz", "corner_hz"), [(11000, 200), (11000, 9000), (3000, 500)])
def test_bandwidth_acts_on_the_resampled_signal(play, rate_hz, corner_hz, loop):
    values = play(
        tone(1190, 4000, 0.1), 4000, rate_hz, 0.08, f"loop: {loop}", f"bandwidth: {corner_hz}"
    )
    gain = 1 / (1 + 1j * 1190 / corner_hz)
    error = values - tone(1190, rate_hz, 0.08, gain)
    assert abs(error[len(error) // 4 :]).max() < 1e-3 * abs(gain)


@pytest.mark.parametrize("loop", [True, False])
@pytest.mark.parametrize("rate_hz", [8, 125])
def test_bandwidth_acts_on_the_lines_between_rows(play, rate_hz, loop):
    rows = [3, 1, 4, 1, 5, 9, 2, 6, 5, -3]
    values = play(rows, 20, rate_hz, 2, f"loop: {loop}, interpolation: linear", "bandwidth: 1")
    t = np.arange(2000) / 1000
    lines = np.interp(t, np.arange(10) / 20, rows, period=0.5 if loop else None)
    expected = 3 + signal.lsim(([2 * np.pi], [1, 2 * np.pi]), lines - 3, t)[1]
    np.testing.assert_allclose(values, expected[:: 1000 // rate_hz], atol=1e-5)
    assert ("folds; 'interpolation: sinc'" in play.warnings) == (rate_hz < 20)


def test_a_slow_filter_goes_on_settling_after_the_end(play):
    values = play([0] * 50 + [1] * 50, 1000, 1500, 2, "loop: false", "bandwidth: 0.2")
    t = np.arange(300, 3000) / 1500
    np.testing.assert_allclose(values[300:], 1 - np.exp(-0.4 * np.pi * (t - 0.0495)), atol=1e-4)


def test_a_table_is_resampled_on_request(exported_sensor, tmp_path):
    np.savetxt(tmp_path / "in.csv", tone(30, 100, 1), header="v", comments="")
    rows, _ = exported_sensor(
        "type: analog, rate: 250, phase: 1 s,"
        "signal: {recording: {file: in.csv, rate: 100, interpolation: sinc}}",
        2,
    )
    assert abs(rows["values"] - tone(30, 250, 1)).max() < LEAKAGE
