"""Buildings whose front lies along x from the origin, and faces minus y."""

import math
from collections.abc import Iterator

import textures
from glb import Material, Mesh, Placed
from vehicles import GLASS

BAY = 3.0
STOREY = 3.2
DEPTH = 11
PLASTER = textures.mottled((235, 235, 235), 0.015, 0.025)
WALLS = [
    Material(texture=textures.masonry((168, 88, 66), (176, 168, 154), 24, 8), tile=(2, 2)),
    Material((0.95, 0.8, 0.55), texture=PLASTER, tile=(4, 4)),
    Material(texture=textures.masonry((205, 186, 150), (150, 140, 122), 8, 4), tile=(3, 3)),
    Material((0.9, 0.9, 0.86), texture=PLASTER, tile=(4, 4)),
    Material((0.85, 0.5, 0.38), texture=PLASTER, tile=(4, 4)),
    Material((0.55, 0.66, 0.66), texture=PLASTER, tile=(4, 4)),
    Material(texture=textures.masonry((128, 84, 70), (160, 154, 146), 24, 8), tile=(2, 2)),
]
TILES = Material(texture=textures.masonry((140, 76, 58), (70, 44, 38), 12, 12), tile=(3, 3))
STONE = Material((0.42, 0.41, 0.39), texture=PLASTER, tile=(2, 2))
TRIM = Material((0.8, 0.79, 0.75))


def opening(pane: Material, width: float, low: float, high: float) -> Mesh:
    mesh = Mesh()
    half = width / 2
    mesh.face(
        pane, (-half, -0.05, low), (half, -0.05, low), (half, -0.05, high), (-half, -0.05, high)
    )
    for x, bar in ((-half, 0.06), (0, 0.025), (half, 0.06)):
        mesh.box(TRIM, (x - bar, -0.1, low), (x + bar, 0, high))
    mesh.box(TRIM, (-half, -0.09, high - 0.5), (half, 0, high - 0.45))
    for z in (low - 0.1, high):
        mesh.box(TRIM, (-half - 0.13, -0.18, z), (half + 0.13, 0, z + 0.1))
    return mesh


WINDOW = opening(GLASS, 1.3, 1.1, 2.7)
SHOP_WINDOW = opening(GLASS, 2.3, 0.8, 2.8)
DOOR = opening(Material((0.03, 0.09, 0.07), roughness=0.4), 1.3, 0.25, 2.7)


def building(wall: Material, bays: int, storeys: int, has_shop: bool) -> Iterator[Placed]:
    mesh = Mesh()
    width, height = bays * BAY, storeys * STOREY + 0.4
    mesh.box(wall, (0, 0, 0), (width, DEPTH, height))
    mesh.box(STONE, (-0.03, -0.03, 0), (width + 0.03, DEPTH, 0.7))
    mesh.box(TRIM, (0, -0.08, STOREY), (width, 0, STOREY + 0.18))
    mesh.box(TRIM, (-0.1, -0.35, height - 0.2), (width + 0.1, DEPTH + 0.3, height + 0.02))
    if storeys <= 5:
        gable = [(-0.4, height), (DEPTH / 2, height + 3.8), (DEPTH + 0.4, height)]
        mesh.skin(TILES, [(-0.15, *p) for p in gable], [(width + 0.15, *p) for p in gable])
        mesh.box(wall, (1, 3, height), (1.7, 4, height + 4.2))
    yield Placed(mesh)
    for storey in range(storeys):
        for bay in range(bays):
            ground_floor = DOOR if bay == 1 else SHOP_WINDOW if has_shop else WINDOW
            yield Placed(
                WINDOW if storey else ground_floor, ((bay + 0.5) * BAY, 0, storey * STOREY)
            )
        for x, yaw in ((0, -math.pi / 2), (width, math.pi / 2)):
            if storeys <= 5:
                yield Placed(WINDOW, (x, DEPTH / 2, storey * STOREY), yaw)
