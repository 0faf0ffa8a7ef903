"""The figure's bones and mesh, in metres. It faces -Y, and its left is +X."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from blender_addon.core.display.materials import plain_material
from blender_addon.core.display.modelling import MeshBuilder
from engine_runtime.colour import hex_to_linear
from engine_runtime.records import Point3

HIP, KNEE, ANKLE = 0.88, 0.48, 0.08  # Heights.
_SHOULDER, _ELBOW, _WRIST = 1.35, 1.10, 0.87
_LEG_X, _ARM_X = 0.095, 0.235
_CLOTHES, _SKIN, _HAIR, _TROUSERS, _LEATHER = range(5)


class _Ring(NamedTuple):
    z: float
    half_width: float
    half_depth: float
    bones: str  # Separated by spaces; they share it evenly.
    x: float = 0.0
    y: float = 0.0


class _Tube(NamedTuple):
    material: int
    sides: int
    rings: list[_Ring]  # From the bottom up.


def _bones() -> Iterator[tuple[str, str, Point3, Point3]]:
    yield "root", "", (0, 0, 0), (0, 0.25, 0)
    yield "hips", "root", (0, 0, HIP), (0, 0, 1.02)
    yield "spine", "hips", (0, 0, 1.02), (0, 0, 1.42)
    yield "head", "spine", (0, 0, 1.42), (0, 0, 1.76)
    for side, sign in (("L", 1), ("R", -1)):
        arm, leg = sign * _ARM_X, sign * _LEG_X
        yield f"arm.upper.{side}", "spine", (arm, 0, _SHOULDER), (arm, 0, _ELBOW)
        yield f"arm.lower.{side}", f"arm.upper.{side}", (arm, 0, _ELBOW), (arm, 0, _WRIST)
        yield f"leg.upper.{side}", "hips", (leg, 0, HIP), (leg, 0, KNEE)
        yield f"leg.lower.{side}", f"leg.upper.{side}", (leg, 0, KNEE), (leg, 0, ANKLE)
        yield f"leg.foot.{side}", f"leg.lower.{side}", (leg, 0, ANKLE), (leg, -0.16, 0.03)


def _tubes() -> Iterator[_Tube]:
    def tube(material: int, sides: int, *rings: tuple[Any, ...]) -> _Tube:
        return _Tube(material, sides, [_Ring(*ring) for ring in rings])

    def head(material: int, sides: int, *rings: tuple[float, ...]) -> _Tube:
        return _Tube(material, sides, [_Ring(z, w, d, "head", x, y) for z, w, d, x, y in rings])

    yield tube(
        _CLOTHES,
        8,
        (0.84, 0.21, 0.16, "hips"),
        (1.0, 0.17, 0.12, "hips spine"),
        (1.26, 0.205, 0.135, "spine"),
        (1.38, 0.2, 0.11, "spine"),
        (1.43, 0.08, 0.07, "spine"),
    )
    yield tube(_LEATHER, 8, (0.96, 0.186, 0.135, "hips"), (1.02, 0.18, 0.13, "hips spine"))
    yield tube(_SKIN, 6, (1.41, 0.055, 0.055, "spine"), (1.5, 0.05, 0.05, "head"))
    face = (1.46, 0.06, 0.06, 0, -0.03), (1.52, 0.115, 0.115, 0, -0.01), (1.62, 0.13, 0.13, 0, 0)
    yield head(_SKIN, 8, *face, (1.7, 0.12, 0.12, 0, 0))
    nape = (1.53, 0.09, 0.07, 0, 0.06), (1.61, 0.142, 0.115, 0, 0.035)
    crown = (1.68, 0.146, 0.15, 0, 0), (1.75, 0.115, 0.125, 0, 0), (1.785, 0.05, 0.06, 0, 0)
    yield head(_HAIR, 8, *nape, *crown)
    yield head(_SKIN, 4, (1.555, 0.024, 0.03, 0, -0.125), (1.605, 0.012, 0.01, 0, -0.118))
    for side, sign in (("L", 1), ("R", -1)):
        eye, arm, leg = sign * 0.04, sign * _ARM_X, sign * _LEG_X
        yield head(
            _LEATHER, 4, (1.595, 0.015, 0.012, eye, -0.116), (1.63, 0.015, 0.012, eye, -0.116)
        )
        upper, lower = f"arm.upper.{side}", f"arm.lower.{side}"
        yield tube(
            _CLOTHES,
            6,
            (_WRIST + 0.02, 0.046, 0.046, lower, arm + sign * 0.015),
            (_ELBOW, 0.05, 0.052, f"{upper} {lower}", arm + sign * 0.01),
            (_SHOULDER - 0.04, 0.062, 0.066, upper, arm),
            (_SHOULDER + 0.04, 0.05, 0.055, f"{upper} spine", arm - sign * 0.04),
        )
        hand = (0.77, 0.018, 0.028), (0.82, 0.034, 0.048), (0.9, 0.028, 0.032)
        yield tube(_SKIN, 6, *((*ring, lower, arm + sign * 0.015) for ring in hand))
        upper, lower, foot = f"leg.upper.{side}", f"leg.lower.{side}", f"leg.foot.{side}"
        yield tube(
            _TROUSERS,
            6,
            (0.22, 0.054, 0.058, lower, leg),
            (KNEE, 0.068, 0.074, f"{upper} {lower}", leg),
            (HIP, 0.085, 0.095, upper, leg),
        )
        yield tube(
            _LEATHER,
            6,
            (0.0, 0.066, 0.15, foot, leg, -0.05),
            (0.055, 0.066, 0.145, foot, leg, -0.05),
            (0.115, 0.056, 0.07, f"{foot} {lower}", leg),
            (0.26, 0.066, 0.072, lower, leg),
        )


def make_armature(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    """In no collection yet."""
    obj = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    obj.data.display_type = "STICK"
    scene.collection.objects.link(obj)  # Bones can be made only in Edit Mode.
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        for bone_name, parent, head, tail in _bones():
            bone = obj.data.edit_bones.new(bone_name)
            bone.head, bone.tail, bone.parent = head, tail, obj.data.edit_bones.get(parent)
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
        scene.collection.objects.unlink(obj)
    return obj


def make_mesh(
    name: str,
    armature: bpy.types.Object,
    colour: Sequence[float],
    skin: Sequence[float],
    hair: Sequence[float],
) -> bpy.types.Object:
    dark = hex_to_linear("#3d4a5c"), hex_to_linear("#3a2a20")
    parts = "Clothes", "Skin", "Hair", "Trousers", "Leather"
    materials = []
    for part, shade in zip(parts, (colour, skin, hair, *dark), strict=True):
        materials.append(plain_material(f"Figure {part}", shade, roughness=0.85))
        materials[-1].use_backface_culling = True
    body, bones_of_points = MeshBuilder(materials), []
    for material, sides, rings in _tubes():
        angles = (np.arange(sides) + 0.5) * math.tau / sides
        circle = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=-1)
        loops = [circle * (it.half_width, it.half_depth, 0) + (it.x, it.y, it.z) for it in rings]
        body.loft(materials[material], np.array(loops))
        bones_of_points += [ring.bones.split() for ring in rings for _ in range(sides)]
    obj = bpy.data.objects.new(name, body.mesh(name))
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = armature
    groups = {bone.name: obj.vertex_groups.new(name=bone.name) for bone in armature.data.bones}
    for point, bones in enumerate(bones_of_points):
        for bone in bones:
            groups[bone].add([point], 1 / len(bones), "REPLACE")
    return obj
