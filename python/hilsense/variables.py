"""New values of live variables."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from .schema import Message


def add_writes(variables: Mapping[str, ArrayLike], writes: Message) -> None:
    """A value is a number, an array, or a number and its unit as text: "4.3 V"."""
    for name, value in variables.items():
        write = writes.add(variable=name)
        if isinstance(value, str):
            number, _, write.unit = value.strip().partition(" ")
            write.values.append(float(number))
            continue
        array = np.asarray(value, float)
        if array.ndim > 1 and array.size not in array.shape:
            raise ValueError(
                f"the values of {name} must have one axis, not the shape {array.shape}"
            )
        write.values.extend(array.ravel().tolist())
