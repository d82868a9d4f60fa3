"""One sensor in a small scene, as `export` gives it."""

import itertools
import json

import numpy as np
from harness import hilsense
from PIL import Image
from plyfile import PlyData

DARK = {"sun": {"ambient": 0, "brightness": 0}, "sky": 0}
EVEN = {"sun": {"ambient": 1}, "sky": 0}
"""Every surface then shows its own colour."""
DOWN = {"rpy": [0, "90 deg", "90 deg"]}
"""East is then to the right, and north is up."""


def linear(srgb):
    srgb = np.asarray(srgb, float)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb(light):
    light = np.asarray(light, float)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


class Stage:
    def __init__(self, folder, backend):
        self.folder = folder
        self._backend = backend
        self._numbers = itertools.count()

    def export(self, world, sensor, duration="1ns", status=0, **more):
        """Gives the path of the sensor's files without an ending, or else the error."""
        file = self.folder / f"stage{next(self._numbers)}.yaml"
        file.write_text(json.dumps({"world": world, "sensors": {"s": sensor}, **more}))
        options = (
            f"--duration={duration}",
            f"--backend={self._backend}",
            "--out",
            file.with_suffix(""),
        )
        messages = hilsense("export", file, *options, status=status).stderr
        assert "warning" not in messages
        return messages if status else file.with_suffix("") / "s"

    def film(self, world, camera, duration, **more):
        camera = {"type": "camera", "rate": 10, "width": 64, "height": 48} | camera
        files = sorted(self.export(world, camera, duration, **more).glob("*.png"))
        return [np.array(Image.open(file)) for file in files]

    def pixels(self, world, camera, **more):
        return self.film(world, camera, "1ns", **more)[0]

    def light(self, world, camera, **more):
        return linear(self.pixels(world, camera, **more) / 255)

    def cloud(self, world, lidar):
        folder = self.export(world, {"type": "lidar", "rate": 10, "output": "organised"} | lidar)
        return PlyData.read(folder / "000000.ply")["vertex"].data

    def picture(self, name, texels):
        Image.fromarray(np.uint8(texels)).save(self.folder / name)
        return name
