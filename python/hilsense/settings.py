"""Python values in the rate file's language, of which JSON is a part."""

import json
import os
from collections.abc import Mapping

import numpy as np


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise ValueError(f"a setting cannot be {value!r}")
