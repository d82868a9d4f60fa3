import itertools
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
import zmq
from harness import ANY_PORT, Process, Subscriber, hilsense, read_csv


@pytest.fixture
def rig(tmp_path):
    """Writes a rate file that publishes on any free port, and gives its path."""
    numbers = itertools.count()

    def write(text):
        path = tmp_path / f"rig{next(numbers)}.yaml"
        path.write_text(f"{text}\npublish: '{ANY_PORT}'\n")
        return path

    return write


@pytest.fixture
def exported(rig):
    """Exports a rate file that must give no warning, and gives each sensor's table by its name."""

    def export(text, duration_s):
        file = rig(text)
        folder = file.with_suffix("")
        result = hilsense("export", file, f"--duration={duration_s}s", "--out", folder)
        assert "warning" not in result.stderr
        return {path.stem: read_csv(path) for path in folder.glob("*.csv")}

    return export


@pytest.fixture
def spawn():
    processes = []

    def start(*arguments):
        processes.append(Process(*arguments))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def simulator(rig, spawn):
    return lambda text, *options: spawn("run", rig(text), "--print-endpoint", *options)


@pytest.fixture
def subscribe():
    context = zmq.Context()
    yield lambda endpoint, *topics, **options: Subscriber(context, endpoint, topics, **options)
    context.destroy(linger=0)


@pytest.fixture
def socket_folder():
    """pytest's own folders can be too long for a socket's path."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def exported_sensor(rig, tmp_path):
    """Exports one sensor, called `s`, and gives its rows and the warnings."""

    def export(sensor, duration_s, more=""):
        file = rig(f"sensors: {{s: {{{sensor}}}}}\n{more}")
        out = tmp_path / file.stem
        options = [f"--duration={duration_s}s", "--backend=cpu", "--out", out]
        messages = hilsense("export", file, *options).stderr.splitlines()
        warnings = "\n".join(line for line in messages if line.startswith("warning"))
        return np.atleast_1d(read_csv(out / "s.csv")), warnings

    return export


@pytest.fixture
def backend():
    """The GPU where the tests demand one, so that small live sensors run there too."""
    return "cuda" if os.environ.get("HILSENSE_REQUIRE_GPU") else "cpu"


@pytest.fixture
def stage(tmp_path, backend):
    from stage import Stage  # the tests of the Python package run without its libraries

    return Stage(tmp_path, backend)


@pytest.fixture
def imported_sdf(tmp_path):
    """Writes the files, imports those whose names begin with `main`, and gives the rate file."""

    import yaml  # as for `stage`

    def convert(files, *options, status=0, **variables):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        mains = [tmp_path / name for name in files if name.split("/")[-1].startswith("main")]
        environment = {"PATH": os.environ["PATH"], "HOME": tmp_path / "home"} | variables
        environment |= {key: value for key, value in os.environ.items() if "SAN_" in key}
        result = hilsense("import", *mains, *options, status=status, env=environment)
        (tmp_path / "rig.yaml").write_text(result.stdout)
        return yaml.safe_load(result.stdout), result.stderr

    return convert


@pytest.fixture
def rig_export(tmp_path):
    """Exports what `imported_sdf` gave."""

    def export(duration="1ms"):
        hilsense(
            "export", tmp_path / "rig.yaml", f"--duration={duration}", "--out", tmp_path / "out"
        )
        return tmp_path / "out"

    return export
