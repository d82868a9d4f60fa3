"""The pytest fixture, as a user's own test run sees it."""

import os
import subprocess
import sys

from harness import HILSENSE, ROOT

USERS_TESTS = """
def rig(limit):
    low = {"name": "low", "value": "x", "max": limit}
    return {"variables": {"x": {"initial": 2}}, "expect": [low]}

def test_that_holds(hilsense_test):
    assert hilsense_test(rig(3), duration="1s", speed="max").expectations[0].passed

def test_that_does_not(hilsense_test):
    hilsense_test(rig(1), duration="1s", speed="max")
"""


def test_the_fixture_fails_a_test_with_what_did_not_hold(tmp_path):
    (tmp_path / "test_user.py").write_text(USERS_TESTS)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "hilsense.pytest_plugin"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "python"), "HILSENSE": HILSENSE},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 passed" in result.stdout
    assert "low: x was 2 at 0 s, above 1" in result.stdout
