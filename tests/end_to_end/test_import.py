"""Other tools' files, and presets."""

import numpy as np
import pytest
import yaml
from harness import hilsense, read_csv, reference_file

KALIBR = """accelerometer_noise_density: 2.0e-3
accelerometer_random_walk: 3.0e-3
gyroscope_noise_density: 1.7e-4
gyroscope_random_walk: 1.9e-5
rostopic: /imu0
update_rate: 200.0
"""

SDF = """<sdf version="1.9"><model name="m">
  <frame name="deck"><pose degrees="true">1 0 0 0 0 90</pose></frame>
  <link name="base"><pose relative_to="deck">0 0 2 0 0 0</pose>
    <sensor name="imu.1" type="imu"><pose>0.5 0 0 0 0 0</pose><update_rate>400</update_rate>
      <imu><angular_velocity><z><noise type="gaussian">
        <stddev>0.02</stddev><mean>0.1</mean>
        <dynamic_bias_stddev>0.001</dynamic_bias_stddev>
        <dynamic_bias_correlation_time>200</dynamic_bias_correlation_time>
      </noise></z></angular_velocity>
      <orientation_reference_frame>NED</orientation_reference_frame></imu>
    </sensor>
    <sensor name="bumper" type="contact"/>
  </link>
  <include><uri>model://gimbal</uri></include>
</model></sdf>"""


def imported(path, *options):
    result = hilsense("import", path, *options)
    return yaml.safe_load(result.stdout)["sensors"], result


@pytest.mark.parametrize(
    "text",
    [KALIBR, "%YAML:1.0\n" + KALIBR, "imu0:\n  " + KALIBR.replace("\n", "\n  ")],
    ids=["flat", "opencv", "nested"],
)
def test_kalibr_in_any_of_its_forms(tmp_path, text):
    (tmp_path / "imu.yaml").write_text(text)
    sensors, result = imported(tmp_path / "imu.yaml")
    (imu,) = sensors.values()
    assert (imu["type"], imu["rate"]) == ("imu", 200)
    assert imu["gyro"] == {"noise_density": 1.7e-4, "random_walk": 1.9e-5}
    assert imu["accel"] == {"noise_density": 2e-3, "random_walk": 3e-3}
    assert "not carried over: rostopic" in result.stderr


def test_kalibr_gives_the_mount_from_the_inverse_transform(tmp_path):
    transform = "T_i_b: [[0, 1, 0, -2], [-1, 0, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]]"
    (tmp_path / "imu.yaml").write_text(KALIBR + transform)
    mount = imported(tmp_path / "imu.yaml")[0]["imu"]["mount"]
    assert mount == {"position": [1, 2, 0], "rpy": ["0 deg", "0 deg", "90 deg"]}


def test_the_sensor_files_of_a_euroc_dataset(tmp_path):
    def write(name, transform, text):
        (tmp_path / name).mkdir()
        (tmp_path / name / "sensor.yaml").write_text(
            f"comment: a\nT_BS: {{cols: 4, rows: 4, data: [{transform}, 0, 0, 0, 1]}}\n{text}"
        )
        return tmp_path / name / "sensor.yaml"

    # T_BS takes points from the sensor's frame to the body's. Both of these face left.
    imu = write(
        "imu0",
        "0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3",
        "sensor_type: imu\n" + KALIBR.replace("rostopic: /imu0\nupdate_rate", "rate_hz"),
    )
    camera = write(
        "cam1",
        "1, 0, 0, 1, 0, 0, 1, 2, 0, -1, 0, 3",
        "sensor_type: camera\nrate_hz: 20\nresolution: [752, 480]\ncamera_model: pinhole\n"
        "intrinsics: [458, 457, 367, 248]\ndistortion_model: radial-tangential\n"
        "distortion_coefficients: [-0.28, 0.07, 0.001, 0.002]\n",
    )
    sensors, result = imported(imu, camera)
    assert {name: sensor["rate"] for name, sensor in sensors.items()} == {"imu0": 200, "cam1": 20}
    for sensor in sensors.values():
        assert sensor["mount"] == {"position": [1, 2, 3], "rpy": ["0 deg", "0 deg", "90 deg"]}
    assert sensors["cam1"]["distortion"] == {"k1": -0.28, "k2": 0.07, "p1": 0.001, "p2": 0.002}
    assert sensors["cam1"]["lens"] == "radtan" and result.stderr == ""


def test_sdf_noise_is_that_of_a_sample(tmp_path):
    (tmp_path / "m.sdf").write_text(SDF)
    sensors, result = imported(tmp_path / "m.sdf", "--platform=rover")
    imu = sensors["rover/imu_1"]
    assert imu["mount"] == {"position": [1, 0.5, 2], "rpy": ["0 deg", "0 deg", "90 deg"]}
    assert imu["gyro"]["markov_bias"] == [0, 0, 0.01]
    for lost in [
        "m.sdf:10: not carried over: imu_1/imu/orientation_reference_frame",
        "'bumper'",
        "model://gimbal",
    ]:
        assert lost in result.stderr and lost in result.stdout
    (tmp_path / "rig.yaml").write_text(result.stdout)
    hilsense("export", tmp_path / "rig.yaml", "--duration=20s", "--out", tmp_path)
    rates = read_csv(tmp_path / "rover/imu_1.csv")["gyro_z"]
    assert np.std(np.diff(rates)) / np.sqrt(2) == pytest.approx(0.02, rel=0.03)


def test_real_files():
    imu = imported(reference_file("kalibr/imu.yaml"))[0]["imu"]
    assert (imu["rate"], imu["accel"]["noise_density"]) == (100, 0.00333388)
    sensors, result = imported(reference_file("sdf/x500_base.sdf"))
    rates = {sensor["type"]: sensor["rate"] for sensor in sensors.values()}
    assert rates == {"barometer": 50, "magnetometer": 100, "imu": 250, "gnss": 30}
    assert sensors["imu_sensor"]["gyro"]["noise_density"] == pytest.approx(0.0008726646 / 250**0.5)
    assert "is taken as gauss" in result.stderr
    assert sensors["magnetometer_sensor"]["noise_density"] == pytest.approx(1e-8 / 100**0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (KALIBR.replace("1.7e-4", "low"), "in:3: gyroscope_noise_density: 'low' is not a finite"),
        (KALIBR.replace("update_rate", "rate"), "'update_rate' is missing"),
        (KALIBR.replace("200.0", "-5"), "rate must be above zero"),
        (SDF[:300], "not valid XML"),
        (SDF.replace("0.5 0 0 0 0 0", "0.5 0"), "in:4: a pose has 6 numbers"),
        ("a: 1", "neither an SDF model nor a Kalibr file"),
    ],
    ids=["word", "no-rate", "negative", "cut", "pose", "other"],
)
def test_a_broken_file_is_refused(tmp_path, text, cause):
    (tmp_path / "in").write_text(text)
    result = hilsense("import", tmp_path / "in", status=2)
    assert cause in result.stderr and result.stdout == ""


def test_a_printed_preset_works_as_a_file(rig, tmp_path):
    assert "adis16470 " in hilsense("presets").stdout
    (tmp_path / "mine.yaml").write_text(hilsense("presets", "adis16470").stdout)
    for preset in ("adis16470", "mine.yaml"):
        file = rig(f"sensors: {{imu: {{preset: {preset}, rate: 100}}}}")
        hilsense("export", file, "--duration=1s", "--out", tmp_path / f"out-{preset}")
    assert len({path.read_text() for path in tmp_path.glob("out-*/imu.csv")}) == 1


@pytest.mark.parametrize(
    "transform",
    [
        "T_cam_imu: [[1, 0, 0, -1], [0, 0, -1, 3], [0, 1, 0, -2], [0, 0, 0, 1]]",
        "T_imu_cam: [1, 0, 0, 1, 0, 0, 1, 2, 0, -1, 0, 3, 0, 0, 0, 1]",
    ],
    ids=["camera-from-imu", "imu-from-camera"],
)
def test_a_kalibr_camera_that_looks_left(tmp_path, transform):
    (tmp_path / "chain.yaml").write_text(f"""cam0:
  {transform}
  intrinsics: [400, 401, 320, 240]
  resolution: [640, 480]
  distortion_model: equidistant
  distortion_coeffs: [0.01, 0, 0, 0.002]
  timeshift_cam_imu: 0.005""")
    camera = imported(tmp_path / "chain.yaml")[0]["cam0"]
    assert camera["mount"] == {"position": [1, 2, 3], "rpy": ["0 deg", "0 deg", "90 deg"]}
    assert (camera["lens"], camera["distortion"]["k4"], camera["intrinsics"]["fy"]) == (
        "equidistant",
        0.002,
        401,
    )
    assert camera["clock"] == {"offset": -0.005}


def test_a_kalibr_double_sphere_gives_xi_and_alpha_before_the_focal_lengths(tmp_path):
    (tmp_path / "chain.yaml").write_text("""cam0:
  camera_model: ds
  intrinsics: [-0.18, 0.59, 157, 158, 254, 256]
  resolution: [512, 512]
  distortion_model: none
  distortion_coeffs: []""")
    camera = imported(tmp_path / "chain.yaml")[0]["cam0"]
    assert (camera["lens"], camera["distortion"]) == ("double_sphere", {"xi": -0.18, "alpha": 0.59})
    assert camera["intrinsics"] == {"fx": 157, "fy": 158, "cx": 254, "cy": 256}


def test_real_files_with_optics():
    pair = imported(reference_file("kalibr/camchain-imucam-kaistvio.yaml"))[0]
    baseline = np.subtract(*(pair[name]["mount"]["position"] for name in ("cam0", "cam1")))
    assert np.linalg.norm(baseline) == pytest.approx(0.05, abs=5e-4)
    (lidar,) = imported(reference_file("sdf/lidar_2d_v2.sdf"))[0].values()
    assert (lidar["columns"], lidar["fov"], lidar["max_range"]) == (1080, "4.71239 rad", 30)
    assert lidar["mount"]["position"] == [0, 0, 0.055]
    (camera,) = imported(reference_file("sdf/mono_cam.sdf"))[0].values()
    assert (camera["width"], camera["fov"]) == (1280, "1.74 rad")
