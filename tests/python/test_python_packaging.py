"""Installs the package without a network, and uses it away from the checkout."""

import shutil
import subprocess
import sys

import pytest
from harness import PATIENCE_S, ROOT, hilsense

pytest.importorskip("hatchling")

OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--quiet"]
USE = """
import importlib.metadata, importlib.resources, hilsense
assert importlib.resources.files(hilsense).joinpath("py.typed").is_file()
with hilsense.Simulator({"sensors": {"imu": {"type": "imu", "rate": 100}}}) as simulator:
    assert simulator.subscribe().receive().accel.shape == (1, 1, 3)
print(hilsense.__file__, importlib.metadata.version("hilsense"))
"""


def call(*command, **options):
    return subprocess.check_output(command, text=True, timeout=3 * PATIENCE_S, **options)


def pip(*arguments):
    call(sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments, *OFFLINE)


def built_wheel(folder):
    pip("wheel", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("hilsense-*-py3-none-any.whl")
    return wheel


def git_url(folder):
    """Of a repository of its own, since the checkout may be an archive or have changes."""
    if not shutil.which("git"):
        pytest.skip("there is no git")
    git = ["git", f"--git-dir={folder}/.git", f"--work-tree={ROOT}"]
    call("git", "init", "--quiet", folder)
    call(*git, "add", "pyproject.toml", "CMakeLists.txt", "docs/python.md", "python", cwd=ROOT)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    call(*git, *identity, "commit", "--quiet", "--no-gpg-sign", "--message=package")
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_it_installs_and_has_the_programs_version(source, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    pip("install", "--target", tmp_path / "site", source(tmp_path / "source"))
    path, version = call(sys.executable, "-c", USE, cwd=tmp_path).split()
    assert path == str(tmp_path / "site/hilsense/__init__.py")
    assert version in hilsense("--version").stdout.split()
