"""Names the animation that a level does not play."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

import bpy

from blender_addon.core.reading import Reading
from blender_addon.core.scene import GENERATED, holder_of, is_version_1
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.mover_settings import STILL, mover_of, start_of
from blender_addon.models.scene.keyframes import frame_range, has_other_animation
from engine_runtime import cures


def warn_of_unplayed(
    reading: Reading, found: Container[bpy.types.Object], playing: Container[bpy.types.Object]
) -> None:
    """`found` have been sampled, and `playing` are those of them that move."""
    scene, catalog = reading.scene, catalog_of(reading)
    trees = (*bpy.data.node_groups, *(it.node_tree for it in bpy.data.materials if it.node_tree))
    is_driven = any(it.animation_data for it in (*trees, *bpy.data.lights, *bpy.data.shape_keys))
    is_moved = catalog.traversal.evaluation.motions.frames or scene.rigidbody_world
    if not (bpy.data.actions or is_driven or is_moved):
        return
    drawn = {piece.obj for it in catalog.shapes.values() for one in it for piece, _ in one.parts}
    drawn |= {placed.obj for placed in catalog.placed} | reading.parts_of.keys()
    drawn = {obj for obj in drawn if not holder_of(obj)}
    holders = {it for obj in drawn for it in _with_ancestors(obj)}
    keyed = {obj for obj in holders if obj not in found and frame_range(obj, scene)}
    if is_version_1(scene):
        unchosen = (obj for obj in keyed if not mover_of(obj).is_property_set("start"))
        cause = "In a version-1 level its keyframes do not play until you say so"
        reading.warn_all(unchosen, cause, cures.PLAY_KEYS)
        return
    cause = "Its keyframes do not play, since it is a part of one model or of a pattern of copies"
    cure = "Place it by itself or in a collection instance, or set its Moves to Never"
    reading.warn_all((obj for obj in keyed if start_of(scene, obj) != STILL), cause, cure)
    for part, (blocks_of, cure) in _PARTS.items():
        cause = f"The animation of its {part} does not play, since a level only moves whole objects"
        animated = {obj for obj in holders if any(map(has_other_animation, blocks_of(obj)))}
        if part == "rig":  # A figure is named once, and not again for each of its meshes.
            animated -= {obj for obj in animated if obj.find_armature() in animated}
        reading.warn_all(animated, cause, cure)
    falling = (obj for obj in holders if (body := obj.rigid_body) and body.type == "ACTIVE")
    cause = "A level simulates no rigid bodies, so it stays where it is now"
    cure = "Choose Object > Rigid Body > Bake to Keyframes, or make it passive"
    reading.warn_all((obj for obj in falling if not obj.rigid_body.kinematic), cause, cure)
    own = (it for it in scene.objects if it.fieldwalk.role != GENERATED)
    fixed = (it for it in own if it.fieldwalk.role or it.type == "SPEAKER")
    left = (obj for obj in fixed if any(it in playing for it in _with_ancestors(obj)))
    cause = "It stays where it is, though its parent moves"
    reading.warn_all(left, cause, "Clear its parent. A mover can have a sound of its own")


def _with_ancestors(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    while obj:
        yield obj
        obj = obj.parent


def _trees_of(obj: bpy.types.Object) -> list[bpy.types.NodeTree]:
    trees = [it.material.node_tree for it in obj.material_slots if it.material]
    for tree in filter(None, trees):  # It grows on the way.
        trees += {it.node_tree for it in tree.nodes if it.type == "GROUP"}.difference(trees)
    return trees


_ACCEPT = "Remove it, or accept how it looks at the current frame"
_PARTS: dict[str, tuple[Callable[[bpy.types.Object], Iterable[Any]], str]] = {
    "rig": (
        lambda obj: [obj.find_armature(), obj.pose and obj],
        "Choose Gameplay > Characters > Character from Selection",
    ),
    "shape keys": (lambda obj: [getattr(obj.data, "shape_keys", None)], _ACCEPT),
    "material": (_trees_of, _ACCEPT),
    "settings": (lambda obj: [] if obj.pose else [obj, obj.data], _ACCEPT),
}
