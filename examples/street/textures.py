"""Pictures that tile, made from noise. Colours are sRGB, from 0 to 255."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Array = NDArray[Any]
random = np.random.default_rng(7)


def noise(rows: int, columns: int, slope: float) -> Array:
    """Of deviation 1. The greater the slope of its spectrum, the larger its blotches."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(columns), np.fft.fftfreq(rows)))
    frequency[0, 0] = math.inf
    values = np.fft.ifft2(np.fft.fft2(random.normal(size=(rows, columns))) / frequency**slope).real
    return np.asarray(values / values.std())[..., None]


def picture(values: Array) -> Image.Image:
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def mottled(colour: Sequence[float], fine: float, coarse: float, size: int = 128) -> Image.Image:
    return picture(colour * (1 + fine * noise(size, size, 0.3) + coarse * noise(size, size, 1.3)))


def asphalt(has_crossing: bool) -> Image.Image:
    """9 m across and 9 m along, with the markings of two lanes."""
    size = 512
    along, across = (np.mgrid[:size, :size][..., None] + 0.5) * 9 / size - 4.5
    tracks = np.exp(-(((abs(abs(across) - 2) - 0.8) / 0.35) ** 2))
    road = (92, 92, 96) * (
        1 + 0.06 * noise(size, size, 0.1) + 0.045 * noise(size, size, 1.2) - 0.08 * tracks
    )
    lines = (abs(abs(across) - 4) < 0.06) | ((abs(across) < 0.06) & (abs(along) < 1.5))
    stripes = ((across + 0.25) % 1 < 0.5) & (abs(along) < 2) & (abs(across) < 4.3)
    paint = (stripes if has_crossing else lines) * (0.9 + 0.1 * noise(size, size, 0.8)).clip(0, 1)
    return picture(road + paint * ((232, 230, 220) - road))


def masonry(
    colour: Sequence[float], joint: Sequence[float], rows: int, columns: int
) -> Image.Image:
    """Bricks, slabs or tiles, in courses that are staggered by half of one."""
    size = 256
    down, across = np.mgrid[:size, :size] / size
    course = down * rows
    place = across * columns + course // 1 % 2 / 2
    shade = random.normal(1, 0.07, (rows, columns))[course.astype(int), place.astype(int) % columns]
    is_joint = (course % 1 < 2 * rows / size) | (place % 1 < 2 * columns / size)
    plain = np.where(is_joint[..., None], joint, shade[..., None] * colour)
    return picture(plain * (1 + 0.03 * noise(size, size, 0.3) + 0.03 * noise(size, size, 1.3)))


def leaves() -> Image.Image:
    """A spray of them, with holes between."""
    image = Image.new("RGBA", (128, 128), (84, 122, 48, 0))
    turns = np.linspace(0, math.tau, 12)
    for _ in range(75):
        centre = 64 + 54 * math.sqrt(random.random()) * np.exp(1j * random.uniform(0, math.tau))
        leaf = (7 * np.cos(turns) + 3.5j * np.sin(turns)) * np.exp(1j * random.uniform(0, math.tau))
        red, green, blue = (np.array((100, 140, 52)) * random.uniform(0.7, 1.25)).astype(int)
        outline = [(point.real, point.imag) for point in centre + leaf]
        ImageDraw.Draw(image).polygon(outline, (red, green, blue, 255))
    return image


def railings() -> Image.Image:
    image = Image.new("RGBA", (32, 128), (35, 40, 40, 0))
    for bar in ((13, 0, 18, 127), (0, 12, 31, 16), (0, 110, 31, 114)):
        ImageDraw.Draw(image).rectangle(bar, (35, 40, 40, 255))
    return image
