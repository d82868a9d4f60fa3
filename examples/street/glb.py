"""Just enough of a modeller to write glTF. Here z is up, and lengths are in metres."""

import io
import itertools
import json
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Point = Sequence[float]


@dataclass(eq=False)
class Material:
    colour: Point = (1, 1, 1)  # linear
    roughness: float = 1
    metallic: float = 0
    emissive: Point = (0, 0, 0)
    texture: Image.Image | None = None
    tile: tuple[float, float] = (1, 1)  # the size that the texture covers


@dataclass(eq=False)
class Mesh:
    """For each material, rows of x, y, z, u and v, three to a triangle."""

    parts: dict[Material, list[Point]] = field(default_factory=dict)

    def face(self, material: Material, *corners: Point) -> None:
        """A convex polygon. Its texture's lower edge runs along the first two corners."""
        offsets = np.array(corners) - corners[0]
        right = offsets[1] / np.linalg.norm(offsets[1])
        up = offsets[-1] - right * (offsets[-1] @ right)
        places = offsets @ np.transpose([right, -up / np.linalg.norm(up)]) / material.tile
        rows = np.hstack([corners, places]).tolist()
        for i in range(1, len(rows) - 1):
            self.parts.setdefault(material, []).extend([rows[0], rows[i], rows[i + 1]])

    def skin(self, material: Material, lower: Sequence[Point], upper: Sequence[Point]) -> None:
        """Joins two outlines, and closes both ends."""
        pairs = list(zip(lower, upper, strict=True))
        for (a, d), (b, c) in itertools.pairwise([*pairs, pairs[0]]):
            self.face(material, a, b, c, d)
        self.face(material, *lower)
        self.face(material, *upper)

    def box(self, material: Material, low: Point, high: Point) -> None:
        plan = [(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])]
        self.skin(material, [(*p, low[2]) for p in plan], [(*p, high[2]) for p in plan])

    def rod(self, material: Material, ends: Sequence[Point], radii: Point, sides: int = 8) -> None:
        axis = np.subtract(ends[1], ends[0])
        first = np.cross(axis, (1, 0.1, 0))
        across = [v / np.linalg.norm(v) for v in (first, np.cross(axis, first))]
        turns = np.linspace(0, math.tau, sides, endpoint=False)
        ring = np.transpose([np.cos(turns), np.sin(turns)]) @ across
        lower, upper = ((ring * r + end).tolist() for end, r in zip(ends, radii, strict=True))
        self.skin(material, lower, upper)


@dataclass
class Placed:
    mesh: Mesh
    position: Point = (0, 0, 0)
    yaw: float = 0
    scale: float = 1


class Glb:
    def __init__(self, things: Sequence[Placed]) -> None:
        self._binary = b""
        self._lists: dict[str, list[Any]] = {}
        self._known: dict[int, int] = {}
        for thing in things:
            x, y, z = thing.position
            node = {"mesh": self._mesh(thing.mesh), "translation": np.round([x, z, -y], 3).tolist()}
            if thing.yaw != 0:
                half = thing.yaw / 2
                node["rotation"] = np.round([0, math.sin(half), 0, math.cos(half)], 7).tolist()
            if thing.scale != 1:
                node["scale"] = [round(thing.scale, 3)] * 3
            self._add("nodes", node)
        self._add("scenes", {"nodes": list(range(len(things)))})
        self._add("buffers", {"byteLength": len(self._binary)})

    def write(self, path: Path) -> None:
        document = {"asset": {"version": "2.0"}, "scene": 0, **self._lists}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._binary), b"BIN") + self._binary
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

    def _add(self, kind: str, entry: Any) -> int:
        self._lists.setdefault(kind, []).append(entry)
        return len(self._lists[kind]) - 1

    def _view(self, data: bytes) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)}
        self._binary += data + bytes(-len(data) % 4)
        return self._add("bufferViews", view)

    def _accessor(self, rows: Any) -> int:
        numbers = np.round(rows, 4).astype("<f4")
        entry = {"bufferView": self._view(numbers.tobytes()), "componentType": 5126}
        bounds = {"min": numbers.min(0).tolist(), "max": numbers.max(0).tolist()}
        shape = {"count": len(numbers), "type": f"VEC{numbers.shape[1]}"}
        return self._add("accessors", entry | shape | bounds)

    def _texture(self, image: Image.Image) -> int:
        if id(image) not in self._known:
            kind = "png" if image.mode == "RGBA" else "jpeg"
            file = io.BytesIO()
            image.save(file, kind, quality=80)
            source = {"bufferView": self._view(file.getvalue()), "mimeType": f"image/{kind}"}
            self._known[id(image)] = self._add("textures", {"source": self._add("images", source)})
        return self._known[id(image)]

    def _material(self, material: Material) -> int:
        if id(material) not in self._known:
            factors: dict[str, Any] = {
                "baseColorFactor": [*material.colour, 1],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            }
            entry = {"pbrMetallicRoughness": factors, "emissiveFactor": material.emissive}
            if material.texture is not None:
                factors["baseColorTexture"] = {"index": self._texture(material.texture)}
            has_holes = material.texture is not None and material.texture.mode == "RGBA"
            mode = {"alphaMode": "MASK" if has_holes else "OPAQUE", "doubleSided": True}
            self._known[id(material)] = self._add("materials", entry | mode)
        return self._known[id(material)]

    def _mesh(self, mesh: Mesh) -> int:
        if id(mesh) not in self._known:
            primitives = []
            for material, corners in mesh.parts.items():
                rows = np.array(corners)
                attributes = {"POSITION": self._accessor(rows[:, [0, 2, 1]] * (1, 1, -1))}
                if material.texture is not None:
                    attributes["TEXCOORD_0"] = self._accessor(rows[:, 3:])
                primitives.append({"attributes": attributes, "material": self._material(material)})
            self._known[id(mesh)] = self._add("meshes", {"primitives": primitives})
        return self._known[id(mesh)]
