"""Past each limit of docs/limits.md the refusal is clear, even with little memory."""

import os
import resource
import subprocess

import pytest
from harness import ANY_PORT, HILSENSE, ROOT, hilsense

IMU = "sensors: {imu: {type: imu, rate: 100}}\n"


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def capped(*arguments, **options):
    return hilsense(*arguments, preexec_fn=cap_memory, **options)


@pytest.fixture(autouse=True, scope="module")
def starts_under_the_cap():
    if "Sanitizer" in capped("--version", status=None).stderr:
        pytest.skip("a sanitizer reserves more address space than the cap allows")


def numbered(count, line):
    return "".join(line.replace("#", str(i)) + "\n" for i in range(count))


EXCESSES = {
    "file": (lambda: IMU + " " * 16_000_000, "over the limit of 16 MB"),
    "nesting": (lambda: "- " * 1_000_000, ":1: nested over 64 deep"),
    "brackets": (lambda: "[" * 15_000_000, "takes over 500000 characters"),
    "aliases": (
        lambda: f"a: &a [{'1,' * 2000}]\nb: [{'*a,' * 2000}]",
        ":2: it holds over 2000000 values",
    ),
    "sensors": (
        lambda: "sensors:\n" + numbered(50_001, "  s#:"),
        ":1: sensors: it has 50001 entries, and the limit is 50000",
    ),
    "platforms": (
        lambda: IMU + "platforms:\n" + numbered(50_001, "  p#:"),
        ":2: platforms: it has 50001 entries, and the limit is 50000",
    ),
    "faults": (
        lambda: IMU + "faults:\n" + "- {}\n" * 100_001,
        ":2: faults: it has 100001 entries, and the limit is 100000",
    ),
    "topics": (
        lambda: "sensors:\n" + numbered(1000, "  r#: {type: radar, rate: 1, count: 10000}"),
        ":8: with 'r6', there are over 65000 topics",
    ),
    "endpoints": (
        lambda: "sensors:\n" + numbered(64, "  s#: {type: imu, rate: 1, publish: 'ipc://@s#'}"),
        ":65: sensors.s63.publish: a run may have 64 endpoints at most",
    ),
    "instances": (
        lambda: "sensors: {a: {type: imu, rate: 1, count: 16000001}}",
        "must be at most 16000000",
    ),
    "rate": (lambda: "sensors: {a: {type: imu, rate: 2 GHz}}", "between 1e-6 Hz and 1 GHz"),
    "frame": (
        lambda: "sensors: {a: {type: imu, rate: 1, count: 1e7, block: 1000}}",
        "a frame would take 240 GB, and the limit is 1 GB",
    ),
    "live platforms": (
        lambda: IMU + "platforms:\n" + numbered(2000, "  p#: {trajectory: live}"),
        ":2: platforms: the states of 2000 live platforms would take 1.44 GB",
    ),
    "shapes": (
        lambda: (
            IMU
            + "platforms: {p: {count: 2}}\nworld:\n  scene:\n"
            + numbered(2000, "  - {sphere: 1, platform: p}")
        ),
        "triangles, and the limit is 50000000",
    ),
    "endless file": (
        lambda: IMU + "platforms: {p: {trajectory: {file: /dev/zero}}}",
        "/dev/zero: cannot read it",
    ),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_past_a_limit_there_is_one_message(tmp_path, excess):
    text, cause = EXCESSES[excess]
    (tmp_path / "rig.yaml").write_text(text())
    [message] = capped("check", tmp_path / "rig.yaml", status=2).stderr.splitlines()
    assert cause in message


def test_a_file_of_errors_is_not_read_to_its_end(rig):
    platforms = "platforms:\n" + numbered(2000, "  vehicle#:")
    sensors = "sensors:\n" + numbered(2000, "  s#: {type: imu, rate: 1, platform: vehcle#}")
    lines = capped("check", rig(platforms + sensors), status=2).stderr.splitlines()
    assert len(lines) == 101 and "reading stops after 100 errors" in lines[-1]
    assert all(f"did you mean 'vehicle{i}'?" in line for i, line in enumerate(lines[:-1]))


def test_ordinary_runs_fit_under_the_cap(rig):
    sensors = numbered(8, "  s#: {type: imu, rate: 100, publish: 'ipc://@hilsense-#-NAME'}")
    file = rig("")
    file.write_text("sensors:\n" + sensors.replace("NAME", str(abs(hash(file)))))
    options = ["--backend=cpu", "--duration=100ms", f"--publish={ANY_PORT}"]
    assert "completed: 80 frames sent" in capped("run", file, *options).stderr
    street = ROOT / "examples/street.yaml"
    assert "lidar" in capped("check", street).stdout
    assert "completed" in capped("run", street, "--threads=8", *options).stderr


def test_the_most_sensors_load_under_the_cap(rig):
    sensors = "sensors:\n" + numbered(50_000, "  s#: {preset: adis16470, rate: 1}")
    assert "s49999" in capped("check", rig(sensors)).stdout


def test_check_counts_tables_triangles_and_live_states(rig):
    text = """
world: {scene: [{box: [9, 9, 9]}]}
platforms: {p: {trajectory: live}}
sensors:
  eye: {type: camera, rate: 1, width: 1000, height: 1000, lens: radtan, distortion: {k1: 0.1}}
  imu: {type: imu, rate: 1, platform: p}
"""
    # 12 bytes for each pixel's direction; a ring of 733 kB, and its pipeline's copy.
    report = hilsense("check", rig(text)).stdout
    assert "12 MB of constant tables" in report
    assert "for 12 triangles, 1.47 MB of live states" in report


def test_memory_follows_the_job(rig):
    def peak_mb(text):
        options = ["--duration=0.1s", "--speed=max", "--backend=cpu", "--publish=tcp://127.0.0.1:*"]
        process = subprocess.Popen(
            [HILSENSE, "run", rig(text), *options], stderr=subprocess.DEVNULL
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        return usage.ru_maxrss / 1000

    def spheres(count):
        scene = numbered(count, "  - {sphere: 1, position: [#, 5, 0]}")
        return f"world:\n  scene:\n{scene}sensors: {{range: {{type: range, rate: 10}}}}"

    def stuck(count):
        daq = "sensors: {daq: {type: analog, rate: 10000, count: 5000, block: 100}}\nfaults:\n"
        return daq + numbered(count, "  - {sensor: daq, kind: stuck, instances: [#]}")

    # A sphere's triangles take 6 MB, and a frame of those channels 2 MB.
    assert peak_mb(spheres(200)) < peak_mb(spheres(2)) + 60
    assert peak_mb(stuck(200)) < peak_mb(stuck(2)) + 60
