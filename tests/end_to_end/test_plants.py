"""FMUs as plants, judged by FMPy."""

import subprocess
import zipfile

import fmus
import numpy as np
import pytest
from harness import eventually, hilsense, read_csv

from hilsense import RefusedError, Simulator

RIG = """
variables:
  push: {unit: kN, points: [[0, 0], [1, 0.004]]}
  on: {initial: 1}
  x: {unit: mm}
  state: {count: 2}
  steps: {}
  high: {}
plants:
  spring:
    type: fmu
    file: FILE
    parameters: {k: 0.09 N/mm, gain: 2}
    inputs: {force: push, is_on: on}
    outputs: {"state[1]": x, "state[*]": state, steps: steps, is_high: high}
"""
MOVING = """
    platform: cart
    motion: {position: ["state[1]", zero, zero], velocity: ["state[2]", zero, zero],
             rpy: [zero, zero, zero], angular_velocity: [zero, zero, zero]}
platforms: {cart: {}}
world: {scene: [{box: [1, 9, 9], position: [3, 0, 0]}]}
sensors:
  imu: {type: imu, rate: 333, platform: cart}
  slow: {type: analog, rate: 700, block: 650, unit: m, signal: [{variable: x}]}
  lidar: {type: lidar, rate: 10, columns: 64, platform: cart}
"""


@pytest.fixture(scope="session")
def springs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fmus")
    return {version: fmus.build_spring(folder, version) for version in (2, 3)}


@pytest.fixture
def spring_rig(rig, springs):
    return lambda more="", version=3: rig(RIG.replace("FILE", str(springs[version])) + more)


def by_fmpy(path, version, folder):
    fmu = fmus.instantiated(path, folder)
    put, get = (fmu.setReal, fmu.getReal) if version == 2 else (fmu.setFloat64, fmu.getFloat64)
    put([0, 4], [90, 2])
    if version == 2:
        fmu.setupExperiment(startTime=0)
    fmu.enterInitializationMode()
    fmu.setBoolean([5], [True])
    fmu.exitInitializationMode()
    states = []
    for step in range(500):
        states.append(get([6, 7]))
        put([1], [4 * step * 0.002])
        fmu.doStep(step * 0.002, 0.002)
    return np.array(states)


@pytest.mark.parametrize("version", [2, 3])
def test_an_fmu_gives_what_fmpy_gets_from_it(spring_rig, springs, tmp_path, version):
    log = hilsense("export", spring_rig("", version), "--duration=1s", "--out", tmp_path).stderr
    assert "spring: 2 greetings" in log
    values = {path.stem: read_csv(path)["values"] for path in tmp_path.glob("variables/*.csv")}
    expected = by_fmpy(springs[version], version, tmp_path / "unpacked")
    assert values["state"].reshape(-1, 2) == pytest.approx(expected, rel=1e-12, abs=1e-14)
    assert values["x"] == pytest.approx(1000 * expected[:, 0], rel=1e-12, abs=1e-11)
    assert list(values["steps"]) == list(range(500))
    assert list(values["high"][1:]) == list(expected[1:, 0] > 0)


def frames_of(file, backend, steps_s=(), **options):
    with Simulator(file, wait_for=1, duration="1s", backend=backend, **options) as simulator:
        frames = simulator.subscribe()
        for step_s in steps_s:
            simulator.control.step(step_s)
        found = {}
        for frame in frames:
            assert not frame.header.is_stale
            arrays = [array.tobytes() for array in frame.arrays.values()]
            found.setdefault(frame.name, []).append(arrays)
        return found


def test_every_pace_gives_the_same_bits(spring_rig, backend):
    file = spring_rig(MOVING + "faults: [{variable: x, kind: stuck, from: 0.3, until: 0.4}]")
    unpaced = frames_of(file, backend, speed="max")
    assert (len(unpaced["imu"]), len(unpaced["slow"]), len(unpaced["truth/cart"])) == (333, 2, 100)
    assert frames_of(file, backend, [0.0007] * 100 + [0.03, 0.9], lockstep=True) == unpaced
    # In real time a sweep is traced in sectors, before the later states are known.
    assert frames_of(file, backend, speed=1) | {"lidar": []} == unpaced | {"lidar": []}


def test_a_plant_moves_a_platform_whose_imu_feels_the_spring(spring_rig, springs, tmp_path):
    hilsense("export", spring_rig(MOVING), "--duration=1s", "--out", tmp_path)
    x, v = by_fmpy(springs[3], 3, tmp_path / "unpacked").T
    time = np.arange(500) * 0.002
    assert read_csv(tmp_path / "truth/cart.csv")["position_x"] == pytest.approx(x[::5])
    imu = read_csv(tmp_path / "imu.csv")
    force = np.interp(imu["time_ns"] / 1e9, time, 8 * time - 90 * x - 0.3 * v)
    assert imu["accel_x"] == pytest.approx(force, abs=0.2)  # of 9, for a delay of one step


def test_a_write_reaches_the_plant_in_the_step_that_carries_it(spring_rig):
    with Simulator(
        spring_rig(), overrides={"plants.spring.parameters.k": 0}, lockstep=True, wait_for=1
    ) as run:
        frames = run.subscribe("variables/state")
        run.control.step(0.1, variables={"on": 0})
        run.control.step(0.004, variables={"on": 1})
        with pytest.raises(RefusedError, match="the plant spring writes it"):
            run.control.set(x=1)
        run.control.stop()
        speeds = [frame.values[0, 1] for frame in frames]
    assert speeds == pytest.approx([0] * 51 + [0.002 * 2 * 0.4])


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (
            1,
            "in the step from 0.1 s, fmi3DoStep gave the status Error; "
            "its log ends: 2 greetings | the solver diverged",
        ),
        (2, "in the step from 0.1 s, it was ended by signal 6"),
        (3, "it gave no answer within its timeout of 500 ms"),
        (4, "at 0.102 s, it gave nan for x[0]"),
        (6, "it exited with status 0"),
    ],
)
def test_a_plant_in_trouble_ends_the_run_by_name(spring_rig, trouble, cause):
    more = f"--set=plants.spring.parameters={{trouble: {trouble}, trouble_at: 0.0999}}"
    file = spring_rig("    timeout: 0.5 s")
    log = hilsense("run", file, "--duration=1s", "--speed=max", more, status=1).stderr
    assert "error: the plant spring: " in log
    assert cause in log


def test_an_overrun_is_counted_or_ends_the_run(spring_rig):
    slow = ["--duration=20ms", "--set=plants.spring.parameters.trouble=5"]
    assert (
        "the plant spring: 10 steps, 10 of them late" in hilsense("run", spring_rig(), *slow).stderr
    )
    log = hilsense("run", spring_rig("    overrun: abort"), *slow, status=1).stderr
    assert "the plant spring: its step from 0 s ended" in log


def test_a_killed_run_leaves_no_plant_behind(spring_rig, spawn, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    file = spring_rig()
    run = spawn("run", file, "--print-endpoint", "--set=plants.spring.parameters.trouble=3")
    assert run.endpoint and list(scratch.iterdir())
    run.kill()
    eventually(lambda: not list(scratch.iterdir()))
    eventually(lambda: subprocess.run(["pgrep", "-f", file], stdout=subprocess.DEVNULL).returncode)


def repacked(source, path, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return f"--set=plants.spring.file={path}"


def test_check_never_loads_the_library(spring_rig, springs, tmp_path):
    def spoil(files):
        return {name: b"junk" if name.endswith(".so") else data for name, data in files.items()}

    broken = repacked(springs[3], tmp_path / "broken.fmu", spoil)
    assert (
        "spring: 2 input(s) and 5 output(s), every 2 ms"
        in hilsense("check", spring_rig(), broken).stdout
    )
    fit = hilsense("check", spring_rig(), broken, "--fit", "--duration=0.2s", status=None)
    assert "leaves out the plants" in fit.stderr
    assert "error" not in fit.stderr
    log = hilsense("run", spring_rig(), broken, status=2).stderr
    assert "the plant spring: while loading, its library cannot be loaded" in log


XML = "modelDescription.xml"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda files: files | {"../x": b""}, "'../x' would be unpacked outside its folder"),
        (lambda files: {"a/" + XML: files[XML]}, "pack what is in the folder, not the folder"),
        (lambda files: {XML: files[XML], "binaries/win64/s.dll": b""}, "only binaries/win64/s.dll"),
        (
            lambda files: files | {XML: files[XML].replace(b"CoSimulation", b"ModelExchange")},
            "xml:1: it has no <CoSimulation>",
        ),
        (lambda files: files | {XML: files[XML].replace(b'"3.0"', b'"1.0"')}, "it is of FMI '1.0'"),
        (lambda files: files | {XML: files[XML].replace(b'nce="4"', b'nce="x"')}, "xml:8: "),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(spring_rig, springs, tmp_path, change, cause):
    broken = repacked(springs[3], tmp_path / "bad.fmu", change)
    assert cause in hilsense("check", spring_rig(), broken, status=2).stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("inputs={forse: push}", "the FMU has no 'forse'; did you mean 'force'?"),
        ("inputs={steps: on}", "steps is not an input of the FMU"),
        ("inputs={force: x}", "the FMU has 'force' in 'N', which cannot become mm"),
        ("outputs={steps: stepz}", "there is no variable 'stepz'; did you mean 'steps'?"),
        ("outputs={steps: state}", "the FMU has 1 number(s) there, and 'state' has 2"),
        ("outputs={zero: push}", "'push' is scripted"),
        ("parameters={k: -1}", "'-1' is outside the FMU's range"),
        ("parameters={trouble: 1.5}", "'1.5' is not a whole number"),
        ("parameters={zero: 1}", "the FMU does not let zero be set"),
        ("platform=cart", "there is no platform 'cart'"),
    ],
)
def test_bad_wiring_is_named(spring_rig, change, cause):
    assert (
        cause in hilsense("check", spring_rig(), f"--set=plants.spring.{change}", status=2).stderr
    )
