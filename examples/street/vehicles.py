"""Vehicles that face along x, with their wheels on z = 0."""

from collections.abc import Sequence

from glb import Material, Mesh, Point

GLASS = Material((0.07, 0.09, 0.11), roughness=0.08, metallic=0.7)
RUBBER = Material((0.015, 0.015, 0.015), roughness=0.8)
STEEL = Material((0.6, 0.6, 0.62), roughness=0.4, metallic=0.8)
PLATE = Material((0.8, 0.8, 0.75))
HEADLIGHT = Material(emissive=(1, 0.95, 0.8))
TAIL_LIGHT = Material((0.3, 0, 0), roughness=0.3, emissive=(0.5, 0.01, 0.01))


def shell(mesh: Mesh, material: Material, profile: Sequence[Point]) -> None:
    """From a side view, whose points are x, the half-width there, and z."""
    mesh.skin(material, [(x, -y, z) for x, y, z in profile], profile)


def add_running_gear(mesh: Mesh, length: float, width: float) -> None:
    for side in (-1, 1):
        for x in (0.31 * length, -0.3 * length):
            inner, outer, hub = ((x, side * (width / 2 + y), 0.33) for y in (-0.22, 0.01, 0.02))
            mesh.rod(RUBBER, (inner, outer), (0.33, 0.33), 18)
            mesh.rod(STEEL, (outer, hub), (0.21, 0.19), 14)
        for end, lamp in ((length / 2, HEADLIGHT), (-length / 2, TAIL_LIGHT)):
            y = side * (width / 2 - 0.27)
            mesh.box(lamp, (end - 0.03, y - 0.16, 0.62), (end + 0.03, y + 0.16, 0.73))
        end = side * length / 2
        mesh.box(RUBBER, (end - 0.06, 0.05 - width / 2, 0.22), (end + 0.06, width / 2 - 0.05, 0.4))
        mesh.box(PLATE, (end - 0.04, -0.26, 0.44), (end + 0.04, 0.26, 0.55))


def car(colour: Point) -> Mesh:
    mesh = Mesh()
    paint = Material(colour, roughness=0.25)
    lower = [(-2.15, 0.88, 0.22), (2.15, 0.88, 0.22), (2.15, 0.88, 0.72), (1.9, 0.88, 0.84)]
    shell(mesh, paint, [*lower, (0.95, 0.88, 0.97), (-2.05, 0.88, 0.99), (-2.15, 0.88, 0.8)])
    shell(
        mesh, GLASS, [(-1.85, 0.82, 0.96), (1, 0.82, 0.96), (0.2, 0.64, 1.42), (-1.2, 0.64, 1.42)]
    )
    shell(mesh, paint, [(-1.24, 0.66, 1.41), (0.24, 0.66, 1.41), (0, 0.6, 1.46), (-1, 0.6, 1.46)])
    for side in (-1, 1):
        for foot, top in ((1, 0.2), (-0.4, -0.45), (-1.85, -1.2)):
            mesh.rod(paint, ((foot, side * 0.81, 0.96), (top, side * 0.63, 1.42)), (0.05, 0.04), 5)
        mesh.box(paint, (0.7, side * 0.95 - 0.09, 0.98), (0.78, side * 0.95 + 0.09, 1.09))
    add_running_gear(mesh, 4.3, 1.76)
    return mesh


def van(colour: Point) -> Mesh:
    mesh = Mesh()
    paint = Material(colour, roughness=0.3)
    nose = [(2.6, 0.98, 0.25), (2.6, 0.98, 0.95), (1.95, 0.98, 1.3), (1.3, 0.9, 2.3)]
    shell(mesh, paint, [(-2.6, 0.98, 0.25), *nose, (-2.6, 0.9, 2.35)])
    shell(
        mesh, GLASS, [(0.6, 0.99, 1.35), (1.94, 0.99, 1.35), (1.47, 0.93, 2.07), (0.6, 0.93, 2.07)]
    )
    for side in (-1, 1):
        mesh.box(GLASS, (-2.62, side * 0.42 - 0.34, 1.4), (-2.5, side * 0.42 + 0.34, 2.05))
    mesh.box(RUBBER, (-2.61, -0.012, 0.56), (-2.5, 0.012, 2.3))
    add_running_gear(mesh, 5.2, 1.96)
    return mesh
