"""examples/battery. With HILSENSE_TEST_FIRMWARE set, its controller runs on a Cortex-M3 in QEMU."""

import os
import shutil
import subprocess

import fmus
import numpy as np
import pytest
from harness import ROOT, hilsense, read_csv

from hilsense import run_test

pytestmark = pytest.mark.alone

CASES = sorted(path.name for path in (ROOT / "examples/battery/cases").glob("*.yaml"))
ON_FIRMWARE = "HILSENSE_TEST_FIRMWARE" in os.environ


@pytest.fixture(scope="module")
def battery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "battery"
    shutil.copytree(ROOT / "examples/battery", folder, ignore=shutil.ignore_patterns("build"))
    targets = ["all", "firmware"] if ON_FIRMWARE else ["all"]
    subprocess.run(["make", "CFLAGS=-O2 -Wall -Wextra -Werror", *targets], cwd=folder, check=True)
    return folder


def judged(battery, file, program):
    return run_test(battery / file, duration="2s", grace=0, command=[battery / program])


@pytest.mark.parametrize("file", ["rig.yaml", *(f"cases/{name}" for name in CASES)])
def test_the_controller_passes(battery, file):
    verdict = judged(battery, file, "emulate" if ON_FIRMWARE else "build/controller")
    assert verdict.passed, verdict.log


def test_the_controller_with_a_planted_bug_fails_the_case_that_needs_it(battery):
    assert len(CASES) == 20
    assert judged(battery, "cases/overvoltage.yaml", "build/controller-with-bug").passed
    verdict = judged(battery, "cases/overvoltage-last-cell.yaml", "build/controller-with-bug")
    assert "opens: it never came within the limits" in str(verdict)


def test_the_pack_gives_what_fmpy_gets_from_it(battery, tmp_path):
    charges = np.linspace(0.1, 0.9, 96)
    more = f"--set=plants.pack.parameters.SOC={charges.tolist()}"
    hilsense("export", battery / "rig.yaml", more, "--duration=0.5s", "--out", tmp_path)
    fmu = fmus.instantiated(battery / "build/pack.fmu", tmp_path / "unpacked")
    fmu.setFloat64([3], charges)
    fmu.enterInitializationMode()
    fmu.setFloat64([5, 6], [1, 20])
    fmu.exitInitializationMode()
    expected = []
    for step in range(500):
        expected.append(fmu.getFloat64([7], 96))
        fmu.setFloat64([6], [20 + 120 * step / 1000])
        fmu.doStep(step / 1000, 1e-3)
    found = read_csv(tmp_path / "variables/cell_v.csv")["values"].reshape(-1, 96)
    assert found == pytest.approx(np.array(expected), rel=1e-13)
