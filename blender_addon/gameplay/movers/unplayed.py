"""Names the animation that a level does not play."""

from collections.abc import Container, Iterator

import bpy

from blender_addon.core.reading import Reading
from blender_addon.core.scene import GENERATED, holder_of, is_version_1
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.mover_settings import STILL, mover_of, start_of
from blender_addon.models.scene.keyframes import frame_range, has_other_animation


def warn_of_unplayed(
    reading: Reading, found: Container[bpy.types.Object], playing: Container[bpy.types.Object]
) -> None:
    """`found` have been sampled, and `playing` are those of them that move."""
    if not (bpy.data.actions or catalog_of(reading).traversal.evaluation.motions.frames):
        return
    scene, catalog = reading.scene, catalog_of(reading)
    drawn = {piece.obj for it in catalog.shapes.values() for one in it for piece, _ in one.parts}
    drawn |= {placed.obj for placed in catalog.placed} | reading.parts_of.keys()
    drawn = {obj for obj in drawn if not holder_of(obj)}
    holders = {it for obj in drawn for it in _with_ancestors(obj)}
    keyed = {obj for obj in holders if obj not in found and frame_range(obj, scene)}
    if is_version_1(scene):
        unchosen = (obj for obj in keyed if not mover_of(obj).is_property_set("start"))
        cause = "In a version-1 level its keyframes do not play until you say so"
        reading.warn_all(unchosen, cause, "Set Moves, in its Mover panel")
        return
    cause = "Its keyframes do not play, since it is a part of one model or of a pattern of copies"
    cure = "Place it by itself or in a collection instance, or set its Moves to Never"
    reading.warn_all((obj for obj in keyed if start_of(scene, obj) != STILL), cause, cure)
    cause = (
        "Only where an object stands is animated in a level, so the rest of its keys do not play"
    )
    cure = "Make a rig a character, or remove those keys"
    reading.warn_all(
        (obj for obj in holders if any(map(has_other_animation, _blocks(obj)))), cause, cure
    )
    own = (it for it in scene.objects if it.fieldwalk.role != GENERATED)
    fixed = (it for it in own if it.fieldwalk.role or it.type == "SPEAKER")
    left = (obj for obj in fixed if any(it in playing for it in _with_ancestors(obj)))
    cause = "It stays where it is, though its parent moves"
    reading.warn_all(left, cause, "Clear its parent. A mover can have a sound of its own")


def _with_ancestors(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    while obj:
        yield obj
        obj = obj.parent


def _blocks(obj: bpy.types.Object) -> Iterator[bpy.types.ID | None]:
    yield from (obj, obj.data, getattr(obj.data, "shape_keys", None), obj.find_armature())
    yield from (slot.material.node_tree for slot in obj.material_slots if slot.material)
