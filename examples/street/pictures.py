#!/usr/bin/env python3
"""Draw the README's pictures of the street: pictures.py HILSENSE FOLDER

It needs Matplotlib and plyfile. Without a GPU the camera's picture takes some minutes.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from plyfile import PlyData

STREET = Path(__file__).parents[1] / "street.yaml"
METRES_PER_DEGREE = {"latitude": 111_180, "longitude": 76_062}  # at the street's origin


def export(out: Path, duration: str, **sensors: str) -> Path:
    """With these sensors in place of the street's own."""
    entries = ", ".join(f"{name}: {{platform: car, {own}}}" for name, own in sensors.items())
    rig = (
        STREET.read_text().partition("\nsensors:")[0].replace("street/", f"{STREET.parent}/street/")
    )
    (out / "rig.yaml").write_text(f"{rig}\nsensors: {{{entries}}}\n")
    command = [sys.argv[1], "export", str(out / "rig.yaml"), "--duration", duration]
    subprocess.run([*command, "--out", str(out), "--force"], check=True)
    return out


def camera(out: Path, picture: Path) -> None:
    settings = "width: 1200, height: 675, samples: 256, lighting: bounce, exposure: 0.85"
    export(out, "1s", eye=f"type: camera, rate: 1, {settings}, mount: {{position: [1, 0, 1.5]}}")
    Image.open(out / "eye/000000.png").save(picture, quality=90)


def cloud(out: Path, picture: Path) -> None:
    export(
        out, "1ms", lidar="preset: os1-128, columns: 2048, rate: 10, mount: {position: [0, 0, 1.9]}"
    )
    points = PlyData.read(out / "lidar/000000.ply")["vertex"].data
    offset = np.array([points["x"] + 9, points["y"], points["z"] - 4])  # seen from behind and above
    tilt = np.radians(13)
    depth = np.cos(tilt) * offset[0] - np.sin(tilt) * offset[2]
    rise = np.sin(tilt) * offset[0] + np.cos(tilt) * offset[2]
    seen = np.argsort(-depth)[: np.sum(depth > 1)]
    ranges = np.linalg.norm([points[axis] for axis in "xyz"], axis=0)
    shade = np.log(points["intensity"] * ranges + 1e-3)[seen]
    figure = plt.figure(figsize=(8, 4.5), facecolor="#10141c")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.8, 0.8), ylim=(-0.5, 0.4))
    low, high = np.quantile(shade, [0.01, 0.99])
    x, y = (-offset[1] / depth)[seen], (rise / depth)[seen]
    axes.scatter(x, y, 0.7, shade, cmap="viridis", vmin=low - 0.5, vmax=high, linewidths=0)
    axes.set_axis_off()
    figure.savefig(picture, dpi=120)
    Image.open(picture).convert("RGB").quantize(48).save(picture, optimize=True)


def canyon(out: Path, picture: Path) -> None:
    receiver = "preset: ublox-f9p, rate: 10, constellations: [gps, galileo], true_bias: true"
    export(out, "38s", gnss=f"{receiver}, mount: {{position: [0, 0, 1.5]}}")
    rows = np.genfromtxt(out / "gnss.csv", delimiter=",", names=True)
    east = (rows["longitude"] - 8.5) * METRES_PER_DEGREE["longitude"]
    north = (rows["latitude"] - 47) * METRES_PER_DEGREE["latitude"]
    along = 8e-9 * rows["time_ns"]
    reflected = sum(rows[f"extra_path_{i}"] > 0 for i in range(32))
    figure, (plan, counts) = plt.subplots(
        2, sharex=True, figsize=(11, 4), height_ratios=(5, 2), layout="constrained"
    )
    for south in (9, -20):
        plan.broken_barh([(0, 135) if south > 0 else (76, 59), (0, 33)], (south, 11), color="0.92")
        plan.broken_barh([(135, 125)], (south, 11), color="0.75")
    plan.text(197, -17, "8 to 12 storeys", ha="center", va="center")
    plan.text(105, -17, "2 to 4 storeys", ha="center", va="center")
    plan.plot(along, np.full_like(along, -2), "k", linewidth=1, label="true path")
    plan.plot(east, north, ".", markersize=4, label="fixes")
    plan.set(ylabel="north (m)", xlim=(0, 304))
    counts.stackplot(
        along, rows["satellites"] - reflected, reflected, labels=("direct", "reflected")
    )
    counts.set(xlabel="east (m)", ylabel="satellites", ylim=(0, 16))
    plan.legend(loc="upper left", ncols=2)
    counts.legend(loc="upper center", ncols=2, frameon=False, borderaxespad=0)
    figure.savefig(picture, dpi=100)


def main() -> None:
    for draw, name in ((cloud, "cloud.png"), (canyon, "canyon.png"), (camera, "camera.jpg")):
        with tempfile.TemporaryDirectory() as scratch:
            draw(Path(scratch), Path(sys.argv[2]) / name)


if __name__ == "__main__":
    main()
