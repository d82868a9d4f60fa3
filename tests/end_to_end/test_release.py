"""The commands, rate files, recordings and programs of an earlier release work in this tree."""

import json
import re
import shutil

import numpy as np
import pytest
from harness import ANY_PORT, read_csv
from plyfile import PlyData
from releases import EXAMPLES, NEW, OLD, output_of, readings


def test_every_command_and_option_remains():
    for command in re.findall(r"(?m)^  (\w+)", OLD("--help").stdout):
        old, new = (
            set(re.findall(r"(?m)^  (--[\w-]+)", version(command, "--help").stdout))
            for version in (OLD, NEW)
        )
        assert old <= new, command


SIGNATURES = """
import hilsense, inspect, json
found = {}
for name in hilsense.__all__:
    thing = getattr(hilsense, name)
    members = inspect.getmembers(thing) if inspect.isclass(thing) else []
    for key, member in [("", thing), *members]:
        if not key.startswith("_") or key in ("__init__", "__enter__", "__iter__"):
            given = inspect.signature(member).parameters if inspect.isfunction(member) else {}
            found[f"{name}.{key}"] = [
                (one.name, one.kind.name, None if one.default is one.empty else repr(one.default))
                for one in given.values() if not one.name.startswith("_")
            ]
print(json.dumps(found))
"""


def test_every_python_name_takes_the_same_arguments():
    old, new = (json.loads(version.python("-c", SIGNATURES)) for version in (OLD, NEW))
    assert set(old) <= set(new)
    for name, parameters in old.items():
        added = {parameter[0]: parameter for parameter in new[name]}
        for place, (key, kind, default) in enumerate(parameters):
            now = added.pop(key)
            assert now[1] == kind and default in (None, now[2]), (name, key)
            assert "KEYWORD_ONLY" in kind or "VAR" in kind or new[name][place] == now, (name, key)
        assert all(default or "VAR" in kind for _, kind, default in added.values()), name


def test_every_rate_file_and_preset_loads(tmp_path, rig):
    workloads = shutil.copytree(OLD.source / "bench/workloads", tmp_path / "workloads")
    OLD.python(OLD.source / "bench/make_town.py", workloads / "town.stl")
    files = [*EXAMPLES.glob("*.yaml"), EXAMPLES / "closed-loop/rig.yaml", *workloads.glob("*.yaml")]
    (tmp_path / "first.yaml").write_text(OLD("init").stdout)
    presets = [line.split()[0] for line in OLD("presets").stdout.splitlines()[1:]]
    sensors = "".join(f"\n  {name}: {{preset: {name}, rate: 10}}" for name in presets)
    for file in (*files, tmp_path / "first.yaml", rig(f"sensors:{sensors}")):
        # One workload is whole only with the count that its benchmark sets.
        more = ["--set=platforms.car.count=4"] if file.stem == "range-images" else []
        NEW("check", file, f"--set=control={ANY_PORT}", *more)


# The default magnetic field and the GNSS presets have been corrected, so both get the same.
CORRECTED = [
    "--set=world.magnetic_field={north: 20 uT, east: 1 uT, down: 40 uT}",
    "--set=sensors.car/gnss.position={noise: 0.3, markov_bias: 1, correlation_time: 60}",
]


@pytest.mark.parametrize(
    ("example", "options"),
    [
        ("car", ["--duration=8s", *CORRECTED]),
        ("street", ["--duration=0.3s", *CORRECTED]),
        ("vibration-rig", ["--duration=0.1s"]),
    ],
)
def test_an_example_exports_the_same_values(example, options, tmp_path):
    from matplotlib.image import imread  # slow to import, and the ordinary suite skips this file

    old, new = tmp_path / "old", tmp_path / "new"
    for version, folder in ((OLD, old), (NEW, new)):
        version("export", EXAMPLES / f"{example}.yaml", *options, "--backend=cpu", "--out", folder)
    readers = {".csv": read_csv, ".ply": lambda path: PlyData.read(path)["vertex"].data}
    for path in old.rglob("*.*"):
        other = new / path.relative_to(old)
        if path.suffix == ".png":
            assert 255 * np.abs(imread(other) - imread(path)).mean() < 0.05, path
        elif path.suffix in readers:
            before, after = map(readers[path.suffix], (path, other))
            for column in before.dtype.names:
                rounding = 1e-4 * np.ptp(np.nan_to_num(before[column], posinf=0))
                np.testing.assert_allclose(
                    after[column], before[column], 1e-9, rounding, err_msg=f"{path}: {column}"
                )
        else:
            assert other.read_bytes() == path.read_bytes(), path


@pytest.mark.parametrize("compression", ["zstd", "none"])
def test_a_recording_replays_whole(compression, spawn, tmp_path):
    first, second = tmp_path / "first.mcap", tmp_path / "second.mcap"
    options = ["--publish", ANY_PORT, "--print-endpoint", "--speed=max", "--wait-for=1"]
    run = OLD.start(spawn, "run", EXAMPLES / "street.yaml", "--duration=0.5s", *options)
    OLD("record", first, "--connect", run.endpoint, "--compression", compression)
    replay = NEW.start(spawn, "replay", first, *options)
    NEW("record", second, "--connect", replay.endpoint)
    assert "warning" not in replay.finish()[1]
    recorded = readings(first)
    assert len(recorded["car/imu/"]) == 500 and readings(second) == recorded


@pytest.mark.parametrize(("package", "simulator"), [(OLD, NEW), (NEW, NEW), (NEW, OLD)])
def test_the_old_closed_loop_drives_the_same_track(package, simulator):
    command = (EXAMPLES / "closed-loop/run.py", "--seconds=3")
    old, new = (
        np.loadtxt(text.splitlines()[1:], delimiter=",")
        for text in (OLD.python(*command), package.python(*command, simulator=simulator))
    )
    np.testing.assert_allclose(new, old, atol=0.01)


def test_the_old_sensor_of_ones_own_reads_the_same(tmp_path):
    project, tables = EXAMPLES / "own-sensor", []
    for version, folder in ((OLD, tmp_path / "old"), (NEW, tmp_path / "new")):
        program = version.build(project, folder) / "own-sensor"
        output_of(program, "export", project / "oven.yaml", "--duration=5s", "--out", folder)
        tables.append(np.loadtxt(folder / "tray/probe.csv", delimiter=",", skiprows=1))
    np.testing.assert_allclose(tables[1], tables[0], rtol=1e-6)
