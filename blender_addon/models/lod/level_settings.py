"""What a level says about all its models' lods."""

import bpy
from bpy.props import BoolProperty

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.models.tagging import reporting_changes


@reporting_changes
class LevelLodProperties(bpy.types.PropertyGroup):
    follow_scale: BoolProperty(
        name="Distances Follow Scale",
        description="A copy of twice the size changes level at twice the distance",
        default=True,
    )


def level_lods_of(scene: bpy.types.Scene) -> LevelLodProperties:
    return scene.fieldwalk_lods


def ignore_scale_unless_chosen(scene: bpy.types.Scene) -> None:
    """In release 1 a distance held for every placement."""
    if not level_lods_of(scene).is_property_set("follow_scale"):
        level_lods_of(scene).follow_scale = False


def read(reading: Reading) -> None:
    reading.update(scaled_distances=level_lods_of(reading.scene).follow_scale or None)


def restore(restoring: Restoring) -> None:
    level_lods_of(restoring.scene).follow_scale = bool(restoring.level.scaled_distances)
