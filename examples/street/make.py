#!/usr/bin/env python3
"""Write the meshes of the demo's street: make.py [FOLDER]

The street runs east. It begins with houses, has a park on its right from 40 to 76 m, and is a
canyon of tall buildings from 130 to 250 m. It needs NumPy and Pillow.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import textures
from buildings import BAY, WALLS, building
from glb import Glb, Material, Mesh, Placed
from vehicles import STEEL, car, van

WEST, EAST = -45, 315
KERB, FRONT = 4.5, 9.0  # from the middle of the road
PARK = (40, 76)
CANYON = (130, 250)
CROSSING = 27
random = np.random.default_rng(3)


def grass() -> Iterator[Placed]:
    lawn = Material(texture=textures.mottled((96, 128, 62), 0.12, 0.08), tile=(5, 5))
    mesh = Mesh()
    mesh.face(lawn, *[(1000 * x, 1000 * y, -0.05) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
    yield Placed(mesh)


def road() -> Iterator[Placed]:
    plain, crossing = Mesh(), Mesh()
    for mesh in (plain, crossing):
        asphalt = Material(texture=textures.asphalt(mesh is crossing), tile=(9, 9))
        mesh.face(asphalt, (0, KERB, 0), (0, -KERB, 0), (9, -KERB, 0), (9, KERB, 0))
    for x in range(WEST, EAST, 9):
        yield Placed(crossing if x == CROSSING - 9 else plain, (x, 0, 0))


def pavements() -> Iterator[Placed]:
    slabs = Material(texture=textures.masonry((172, 168, 160), (112, 108, 102), 6, 4), tile=(3, 3))
    kerb = Material(texture=textures.masonry((190, 190, 188), (110, 110, 110), 1, 3), tile=(3, 3))
    mesh = Mesh()
    mesh.box(kerb, (WEST, KERB, -0.1), (EAST, KERB + 0.2, 0.14))
    mesh.box(slabs, (WEST, KERB + 0.2, -0.1), (EAST, FRONT, 0.13))
    yield Placed(mesh)
    yield Placed(mesh, (WEST + EAST, 0, 0), math.pi)


def houses() -> Iterator[Placed]:
    for side in (1, -1):
        x = float(WEST)
        while x < CANYON[1]:
            bays = int(random.integers(3, 6))
            if side < 0 and PARK[0] - bays * BAY < x < PARK[1]:
                x = PARK[1]
            is_tall = x > CANYON[0]
            storeys = int(random.integers(8, 13) if is_tall else random.integers(2, 5))
            wall = WALLS[int(x // 9 * 3 + side) % len(WALLS)]
            corner = (x if side > 0 else x + bays * BAY, side * FRONT, 0)
            for part in building(wall, bays, storeys, random.random() < 0.4):
                position = np.multiply(part.position, (side, side, 1)) + corner
                yield Placed(part.mesh, position.tolist(), part.yaw + (side < 0) * math.pi)
            x += bays * BAY + (4 if random.random() < 0.25 and not is_tall else 0.3)


def tree() -> Mesh:
    bark = Material(texture=textures.mottled((98, 82, 66), 0.15, 0.08, 64), tile=(0.5, 2))
    spray = Material(texture=textures.leaves(), tile=(1.1, 1.1))
    mesh = Mesh()
    mesh.rod(bark, ((0, 0, 0), (0, 0, 3)), (0.17, 0.12))
    for branch in range(9):
        reach, turn = 1.7 * math.sqrt(1 - branch / 9), 2.4 * branch
        tip = np.array((reach * math.cos(turn), reach * math.sin(turn), 4.2 + 0.33 * branch))
        mesh.rod(bark, ((0, 0, 2.8), tip.tolist()), (0.08, 0.02), 5)
        for _ in range(34):
            right, up, _ = 0.55 * np.linalg.qr(random.normal(size=(3, 3)))[0]
            centre = tip + random.normal(0, 0.45, 3)
            mesh.face(
                spray, *(centre + np.array([-right - up, right - up, right + up, up - right]))
            )
    return mesh


def trees() -> Iterator[Placed]:
    mesh = tree()
    places = [(x + 7.0 * (y > 0), y) for x in range(-20, 120, 17) for y in (-5.6, 5.6)]
    places += [(random.uniform(*PARK), -random.uniform(12, 34)) for _ in range(8)]
    places += [(random.uniform(280, 400), y * random.uniform(14, 50)) for y in (-1, 1) * 6]
    for x, y in places:
        size = random.uniform(0.85, 1.05) * (1 if abs(y) < FRONT else 1.6)
        yield Placed(mesh, (x, y, -0.05), random.uniform(0, math.tau), size)


def furniture() -> Iterator[Placed]:
    iron = Material((0.03, 0.04, 0.04), roughness=0.5)
    post = Mesh()
    post.rod(iron, ((0, 0, 0), (0, 0, 6.5)), (0.08, 0.05))
    post.rod(iron, ((0, 0, 6.4), (0, -1.3, 6.8)), (0.04, 0.03))
    post.box(STEEL, (-0.12, -1.9, 6.74), (0.12, -1.2, 6.86))
    for x in range(-12, CANYON[1], 34):
        yield Placed(post, (x + 10, 5.1, 0))
        yield Placed(post, (x + 17, -5.1, 0), math.pi)
    sign = Mesh()
    sign.rod(STEEL, ((0, 0, 0), (0, 0, 2.9)), (0.03, 0.03))
    sign.box(Material((0.02, 0.12, 0.55)), (-0.05, -0.3, 2.3), (-0.03, 0.3, 2.9))
    sign.face(Material(), (-0.06, -0.24, 2.38), (-0.06, 0.24, 2.38), (-0.06, 0, 2.82))
    yield Placed(sign, (CROSSING - 7, -5, 0))
    yield Placed(sign, (CROSSING - 2, 5, 0), math.pi)
    fence = Mesh()
    ends = [(x, -FRONT) for x in (PARK[0] - 12, PARK[1])]
    bars = Material(texture=textures.railings(), tile=(0.13, 1.4))
    fence.face(bars, (*ends[0], 0), (*ends[1], 0), (*ends[1], 1.39), (*ends[0], 1.39))
    yield Placed(fence)


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for part in (grass, road, pavements, houses, trees, furniture):
        Glb(list(part())).write(folder / f"{part.__name__}.glb")
    Glb([Placed(car((0.45, 0.02, 0.02)))]).write(folder / "car.glb")
    Glb([Placed(van((0.85, 0.6, 0.08)))]).write(folder / "van.glb")


if __name__ == "__main__":
    main()
