"""Turns the bytes of clouds and images into arrays."""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from .schema import Message

Array = NDArray[Any]

_POINT_TYPES = {2: "u1", 4: "<u2", 7: "<f4"}
_PIXEL_TYPES = {"rgb8": ("u1", (3,)), "yuv422_yuy2": ("u1", (2,)), "32FC1": ("<f4", ())}


def points(cloud: Message, data: Array) -> Array:
    point = np.dtype(
        {
            "names": [field.name for field in cloud.fields],
            "formats": [_POINT_TYPES[field.type] for field in cloud.fields],
            "offsets": [field.offset for field in cloud.fields],
            "itemsize": cloud.point_step,
        }
    )
    return data.view(point).reshape((cloud.height, cloud.width) if cloud.height else -1)


def xyz(cloud: Message, records: Array) -> Array:
    if not cloud.range_scale:
        return np.asarray(structured_to_unstructured(records[["x", "y", "z"]]))
    ranges = np.where(records["range"] > 0, records["range"] * cloud.range_scale, np.nan)
    elevation = np.array(cloud.ring_elevations)[:, None]
    azimuth = np.array(cloud.ring_azimuths)[:, None] + np.arange(cloud.width) * cloud.azimuth_step
    level = ranges * np.cos(elevation)
    axes = [level * np.cos(azimuth), level * np.sin(azimuth), ranges * np.sin(elevation)]
    return np.stack(axes, axis=-1).astype(np.float32)


def pixels(image: Message, data: Array) -> Array:
    number, channels = _PIXEL_TYPES.get(image.encoding, ("u1", ()))
    return data.view(number).reshape(image.height, image.width, *channels)
