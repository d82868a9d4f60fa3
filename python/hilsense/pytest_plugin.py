"""The fixture `hilsense_test`, which pytest finds once the package is installed."""

import sys
from collections.abc import Callable
from typing import Any

import pytest

from .testing import Verdict, run_test


@pytest.fixture
def hilsense_test() -> Callable[..., Verdict]:
    """Takes the arguments of `run_test`, and fails the test with what did not hold."""

    def run(rig: Any, **options: Any) -> Verdict:
        verdict = run_test(rig, **options)
        print(verdict.log, file=sys.stderr)
        if not verdict.passed:
            pytest.fail(str(verdict), pytrace=False)
        return verdict

    return run
