"""The noise and its analysis, against allantools."""

import json

import allantools
import numpy as np
import pytest
from harness import ROOT, hilsense, read_csv

IMU = """
platforms: {car: {trajectory: {figure_eight: {length: 20, period: 10}}}}
sensors:
  imu: {type: imu, rate: 20, gyro: {noise_density: 1e-3, random_walk: 2e-4}}
  wheel: {type: encoder, rate: 1, platform: car}
"""


def curves(*arguments):
    return json.loads(hilsense("allan", *arguments, "--json=-").stdout)["curves"]


def test_allantools_recovers_the_configured_noise_and_agrees_with_allan(rig, tmp_path):
    file = rig(IMU)
    hilsense(
        "export", file, "--duration=5h", "--set=platforms.car.truth_rate=0.1", "--out", tmp_path
    )
    rows = read_csv(tmp_path / "imu.csv")
    ours = curves(tmp_path / "imu.csv", "--compare", file)
    assert list(ours) == ["gyro_x", "gyro_y", "gyro_z"]
    for name, curve in ours.items():
        white, walk = allantools.oadev(rows[name], rate=20, data_type="freq", taus=[0.1, 80])[1]
        assert white * np.sqrt(0.1) == pytest.approx(1e-3, rel=0.03)
        assert walk * np.sqrt(3 / 80) == pytest.approx(2e-4, rel=0.15)
        taus = np.array(curve["tau_s"]) + 1e-6
        theirs = allantools.oadev(rows[name], rate=20, data_type="freq", taus=taus)[1]
        assert curve["deviation"] == pytest.approx(theirs, rel=0.02)
        assert curve["configured"] == pytest.approx(
            np.sqrt(1e-6 / taus + 4e-8 * taus / 3), rel=1e-4
        )


def test_a_moving_sensor_is_analysed_at_rest(rig, tmp_path):
    page = tmp_path / "allan.html"
    for curve in curves(rig(IMU), "--set=sensors.imu.platform=car", "--html", page).values():
        assert curve["noise_density"] == pytest.approx(1e-3, rel=0.03)
        assert curve["random_walk"] == pytest.approx(2e-4, rel=0.15)
    assert "<svg" in page.read_text() and "configured" in page.read_text()


def test_what_a_preset_adds_is_at_rest_too(rig, tmp_path):
    (tmp_path / "base.yaml").write_text("{type: imu, vibration: {gyro_density: 1}}")
    (tmp_path / "mine.yaml").write_text("{preset: base.yaml, gyro: {noise: 5}}")
    file = rig("sensors: {imu: {preset: mine.yaml, rate: 20, gyro: {noise_density: 1e-3}}}")
    assert curves(file)["gyro_x"]["noise_density"] == pytest.approx(1e-3, rel=0.03)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_rate_file_may_be_json(tmp_path, indent):
    imu = {"type": "imu", "rate": 20, "gyro": {"noise_density": 1e-3}}
    file = tmp_path / "rig.json"
    file.write_text(json.dumps({"seed": 1, "sensors": {"imu": imu}}, indent=indent))
    assert curves(file)["gyro_x"]["noise_density"] == pytest.approx(1e-3, rel=0.03)


@pytest.mark.parametrize("title", ["# sensors: 2", "Bench test of two sensors: A and B"])
def test_a_log_may_speak_of_sensors(tmp_path, title):
    values = np.random.default_rng(1).normal(0, 0.5, 50_000)
    log = tmp_path / "log.csv"
    np.savetxt(log, values, header=f"{title}\nvolts", comments="")
    (curve,) = curves(log, "--rate=100").values()
    assert curve["noise_density"] == pytest.approx(0.05, rel=0.03)


def test_a_sensor_is_picked_out_of_a_whole_vehicle():
    gyro = curves(ROOT / "examples/street.yaml", "--duration=200s")["gyro_z"]
    assert gyro["noise_density"] == pytest.approx(np.radians(0.34 / 60), rel=0.03)


def test_a_spreadsheet_log_is_converted_to_si(tmp_path):
    values = np.random.default_rng(1).normal(0, 0.5, 50_000)
    log = tmp_path / "log.csv"
    rows = (f"{10 * i};{value:.5f};ok".replace(".", ",") for i, value in enumerate(values))
    log.write_text(
        "Bench test\nTime [ms];Gyro Z [deg/s];Status\n" + "\n".join(rows), encoding="utf-16"
    )
    assert curves(log)["Gyro Z"]["noise_density"] == pytest.approx(np.radians(0.05), rel=0.03)


def test_columns_of_one_name_each_keep_their_curve(tmp_path):
    values = np.random.default_rng(1).normal(0, [1, 3], (20_000, 2))
    np.savetxt(tmp_path / "log.csv", values, delimiter=",", header="Tilt (X),Tilt (Y)")
    found = curves(tmp_path / "log.csv", "--rate=1")
    densities = {name: curve["noise_density"] for name, curve in found.items()}
    assert densities == pytest.approx({"Tilt": 1, "Tilt (column 2)": 3}, rel=0.05)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3,4\n", "needs --rate"),
        ("t,a\n0,1\n1,2\n", "at least 50 samples"),
        ("t,a\n0,1\n2,2\n1,1\n", "log:4: time runs backward"),
        (
            "t,a\n" + "".join(f"{t + 500 * (t > 99)},{t % 3}\n" for t in range(200)),
            "log:102: a gap of 501 s",
        ),
        ("sensors: {imu: {type: imu, rate: 1}}", "no noise"),
    ],
    ids=["untimed", "short", "backward", "gap", "ideal"],
)
def test_what_cannot_be_analysed_is_refused(tmp_path, text, cause):
    (tmp_path / "log").write_text(text)
    assert cause in hilsense("allan", tmp_path / "log", status=2).stderr
