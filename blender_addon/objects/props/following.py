"""Moves the objects that stay on the ground, as they and the ground are edited."""

from collections.abc import Sequence

import bpy

from blender_addon.core.scene import is_level
from blender_addon.core.space import Space
from blender_addon.core.watching import Edit, edited_objects
from blender_addon.ground.current import current_ground, tracker_of

from .grounding import settle


def settle_all(scene: bpy.types.Scene) -> None:
    if grounded := [obj for obj in scene.objects if obj.fieldwalk_prop.on_ground]:
        ground, space = current_ground(scene), Space.of(scene)
        for obj in grounded:
            settle(obj, ground, space)


def settle_edited(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    """Settling at once, not from a timer, keeps an object on the ground while it is dragged."""
    moved = [obj for obj in edited_objects(edits) if obj.fieldwalk_prop.on_ground]
    if moved and is_level(scene):
        ground, space = tracker_of(scene).update(scene).ground, Space.of(scene)
        for obj in moved:
            settle(obj, ground, space)


def before_saving(*_: object) -> None:
    for scene in filter(is_level, bpy.data.scenes):
        settle_all(scene)
