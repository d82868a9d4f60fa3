"""A value in degC is a temperature or a difference, as its setting needs."""

import numpy as np
import pytest
from harness import hilsense

DIFFERENCES = """type: analog, rate: 100, unit: K, temperature: 35 degC,
  noise: 0.2 @, bias: -1 @, turn_on_bias: 0.3 @, markov_bias: 0.1 @, correlation_time: 1,
  random_walk: 0.1 @/sqrt(s), bias_per_kelvin: 0.01 @/@, scale_per_kelvin: 10 ppm/@,
  adc: {resolution: 0.0625 @},
  signal: [{constant: 300}, {sine: {frequency: 1, amplitude: 2 @}},
    {square: {frequency: 2, amplitude: 1 @}}, {step: {at: 0.5, amplitude: 3 @}},
    {chirp: {from: 1, to: 5, duration: 1, amplitude: 1 @}},
    {impacts: {frequency: 3, resonance: 20, decay: 0.1, amplitude: 1 @}},
    {white: {density: 0.01 @/sqrt(Hz)}}, {pink: {density: 0.01 @/sqrt(Hz)}},
    {recording: {file: log.csv, rate: 1, scale: 0.5 @}}]"""
FAULTS = """faults: [{sensor: s, kind: offset, value: 5 @}, {sensor: s, kind: drift, rate: 1 @/s},
  {sensor: s, kind: noise, deviation: 0.5 @},
  {sensor: s, kind: spikes, value: 9 @, probability: 0.2}]"""


def test_a_difference_is_the_same_in_celsius_and_kelvin(exported_sensor, tmp_path):
    (tmp_path / "log.csv").write_text("v\n1\n2\n")
    kelvin, celsius = (
        exported_sensor(DIFFERENCES.replace("@", unit), 1, FAULTS.replace("@", unit))[0]["values"]
        for unit in ("K", "degC")
    )
    assert list(celsius) == list(kelvin)
    assert celsius.mean() == pytest.approx(306.5, abs=2)


@pytest.mark.parametrize(
    ("settings", "celsius"),
    [
        ("unit: K, signal: {constant: 25 degC}, bias: 9 degF", 30),
        ("unit: K, signal: [{constant: 20 degC}, {constant: 5 degC}]", 25),
        ("unit: K, signal: {constant: 200 degC}, adc: {range: 150 degC}", 150),
        ("unit: degC, signal: {constant: 25}, bias: 1", 26),
        ("unit: °C, signal: {constant: 25 degC}, bias: 1 K", 26),
        ("unit: degC, signal: {constant: 300 K}", 26.85),
        ("unit: degC, signal: {constant: 77 degF}, scale_error: 4 %", 26),
        ("unit: degC, signal: {constant: -200}, adc: {range: 128, bits: 8}", -128),
        ("unit: degC, signal: {constant: 25.3}, adc: {resolution: 0.5}", 25.5),
        ("unit: degC, signal: {step: {at: 0, amplitude: 25}}", 25),
    ],
)
def test_a_temperature_is_published_in_kelvin(exported_sensor, settings, celsius):
    rows, warnings = exported_sensor(f"type: analog, rate: 1, {settings}", 1)
    assert rows["values"] == pytest.approx([273.15 + celsius]) and warnings == ""


def test_a_channel_in_celsius_describes_itself_in_kelvin(simulator):
    run = simulator("sensors: {s: {type: analog, rate: 10, unit: degC}}")
    assert "values (K)" in hilsense("list", "--connect", run.endpoint).stdout


def test_a_fault_scales_a_channel_in_celsius_about_its_own_zero(exported_sensor):
    rows, _ = exported_sensor(
        "type: analog, rate: 1, unit: degC, signal: {constant: 20}",
        1,
        "faults: [{sensor: s, kind: scale, factor: 1.1}]",
    )
    assert rows["values"] == pytest.approx([295.15])


def test_a_sum_on_two_scales_is_warned_of(exported_sensor):
    signal = "[{constant: 5 K}, {constant: 20 degC}]"
    rows, warnings = exported_sensor(f"type: analog, rate: 1, unit: K, signal: {signal}", 1)
    assert rows["values"] == pytest.approx([298.15]) and "different scales" in warnings


@pytest.mark.parametrize(
    ("unit", "title", "before", "scale", "celsius"),
    [
        ("K", "T [degC]", "", 1, 50),
        ("K", "T (Celsius)", "", 0.1, 5),
        ("K", "T [Deg C]", "", 1, 50),
        ("K", "T [°F]", "", 1, 10),
        ("K", "dT [°C]", "{constant: 20 degC},", 1, 70),
        ("degC", "oil", "", 1, 50),
        ("degC", "T [degC]", "", 1, 50),
        ("degC", "T [K]", "", 1, -223.15),
    ],
)
def test_a_recording_takes_its_zero_once(
    exported_sensor, tmp_path, unit, title, before, scale, celsius
):
    (tmp_path / "log.csv").write_text(f"{title},time\n50,0\n50,1\n", encoding="utf-8")
    signal = f"[{before} {{recording: {{file: log.csv, scale: {scale}}}}}]"
    rows, _ = exported_sensor(f"type: analog, rate: 2, unit: {unit}, signal: {signal}", 1)
    np.testing.assert_allclose(rows["values"], 273.15 + celsius, atol=1e-4)
