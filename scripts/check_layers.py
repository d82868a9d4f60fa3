"""Fails if any source file includes something that its layer may not see."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder with the folders it may include. The first entry that matches a path is its layer.
LAYERS = {
    "models/": ["models/"],
    "kernels/cuda/": ["kernels/cuda/", "kernels/", "models/"],
    "kernels/": ["kernels/", "models/"],
    "sim/include/": ["sim/", "kernels/cuda/", "kernels/", "models/"],
    "sim/cli/": ["sim/cli/", "bench/", "sim/", "kernels/", "models/"],
    "sim/": ["sim/", "kernels/", "models/"],
    "bench/": ["bench/", "sim/", "kernels/", "models/"],
}

# Each library with the only folders that may include it.
LIBRARIES = {
    "cuda": ("kernels/cuda/",),
    "boost/program_options": ("sim/cli/",),
    "google/protobuf": ("sim/", "bench/"),
    "hilsense/v1": ("sim/", "bench/"),
    "zmq": ("sim/", "bench/"),
}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"](.+)[>"]')
SENSOR_MODEL = re.compile(r"models/(?!all\.h)\w+\.h")


def layer_of(path: str) -> str | None:
    return next((layer for layer in LAYERS if path.startswith(layer)), None)


def is_allowed(path: str, header: str) -> bool:
    if path.startswith(("kernels/", "sim/runtime/", "sim/transport/")) and SENSOR_MODEL.match(
        header
    ):
        return False
    if target := layer_of(header):
        return target in LAYERS[layer_of(path) or ""]
    homes = [homes for library, homes in LIBRARIES.items() if header.startswith(library)]
    return not header.startswith(("..", "tests/")) and all(map(path.startswith, homes))


def violations(root: Path) -> Iterator[str]:
    for file in sorted({file for layer in LAYERS for file in (root / layer).rglob("*")}):
        if file.suffix not in (".h", ".cpp", ".cu", ".cuh"):
            continue
        path = file.relative_to(root).as_posix()
        if file.suffix == ".cu" and layer_of(path) != "kernels/cuda/":
            yield f"{path}: only kernels/cuda/ may hold CUDA sources"
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if (include := INCLUDE.match(line)) and not is_allowed(path, include[1]):
                yield f"{path}:{number}: this layer may not include {include[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path.cwd())) or None)
