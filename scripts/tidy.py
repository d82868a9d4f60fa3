"""Runs clang-tidy on every .cpp file, except those that passed before with the same inputs.

clang-tidy 14 cannot parse CUDA 13, so the .cu files are left to nvcc's warnings.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-14"
ROOT = Path.cwd()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hilsense" / "tidy"


def fingerprint(entry: dict[str, str]) -> str:
    """Covers the checks, the flags, and the source with all that it includes and its comments."""
    command = shlex.split(entry["command"])
    command[command.index("-o") + 1] = "-"
    source = subprocess.check_output([*command, "-E", "-P", "-C"], cwd=entry["directory"])
    checks = subprocess.check_output([TIDY, "--dump-config", entry["file"], "--"])
    inputs = entry["command"].encode() + checks + source
    return hashlib.sha256(inputs.replace(bytes(ROOT), b"")).hexdigest()


def passes(entry: dict[str, str], build: Path) -> bool:
    mark = CACHE / fingerprint(entry)
    if mark.exists():
        return True
    result = subprocess.run(
        [TIDY, "--quiet", "-p", build, entry["file"]], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    mark.touch()
    return True


def main(build: Path) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    entries = [
        entry
        for entry in json.loads((build / "compile_commands.json").read_text())
        if entry["file"].endswith(".cpp") and not Path(entry["file"]).is_relative_to(build)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda entry: passes(entry, build), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
