"""An earlier release and this tree, side by side, for the tests that scripts/prove-release runs.

HILSENSE_TEST_RELEASE names a folder with the release's `source` and `installed`. HILSENSE must be
an installed program too, since C++ programs are built against both.
"""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import harness
import pytest
from harness import HILSENSE, PATIENCE_S, ROOT
from recordings import messages

if "HILSENSE_TEST_RELEASE" not in os.environ:
    pytest.skip("scripts/prove-release runs these", allow_module_level=True)


@dataclass(frozen=True)
class Version:
    source: Path
    prefix: Path

    def in_harness(self):
        program = str(self.prefix / "bin/hilsense")
        return mock.patch.multiple(harness, HILSENSE=program, TRANSPORT=None)

    def __call__(self, *arguments, **options):
        with self.in_harness():
            return harness.hilsense(*arguments, **options)

    def start(self, spawn, *arguments):
        with self.in_harness():
            return spawn(*arguments)

    def python(self, *arguments, simulator=None):
        environment = os.environ | {
            "PYTHONPATH": str(self.source / "python"),
            "HILSENSE": str((simulator or self).prefix / "bin/hilsense"),
        }
        return output_of(sys.executable, *arguments, env=environment)

    def build(self, project, folder):
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DWITH_NVCC=OFF"]
        output_of("cmake", "-S", project, "-B", folder, "-G", "Ninja", *options)
        output_of("cmake", "--build", folder, "--parallel", 2, timeout=10 * PATIENCE_S)
        return folder


RELEASE = Path(os.environ["HILSENSE_TEST_RELEASE"]).resolve()
OLD = Version(RELEASE / "source", RELEASE / "installed")
NEW = Version(ROOT, Path(HILSENSE).parents[1])
EXAMPLES = OLD.source / "examples"


def output_of(*command, timeout=3 * PATIENCE_S, **options):
    words = [*map(str, command)]
    result = subprocess.run(words, capture_output=True, text=True, timeout=timeout, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def readings(path):
    """Each sensor's frames, less what belongs to one run's transport."""
    topics = {name: found for name, found in messages(path).items() if "hilsense/" not in name}
    for frame in (frame for found in topics.values() for frame in found):
        for field in ("run_id", "sequence", "due_ns", "sent_ns", "pace_changes"):
            frame.header.ClearField(field)
    return {name: [one.SerializeToString() for one in found] for name, found in topics.items()}
