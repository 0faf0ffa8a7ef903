"""Whether a level collides by meshes or by boxes, and how steep a slope its player climbs."""

import math

import bpy
from bpy.props import EnumProperty, FloatProperty

from engine_runtime.level.collision import STEEPEST_LIMIT

from .scene.traversal import Traversal
from .tagging import reporting_changes

MODES = "collisionModes"  # In `authoring`: each model's, where its triangles alone do not tell.
ALL_LEAVES = "leaves"  # Automatic, which has found nothing solid.


@reporting_changes
class LevelCollisionProperties(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Collide With",
        items=(
            ("MESHES", "Meshes", "The models' own surfaces, as they were modelled"),
            ("BOXES", "Boxes", "Upright boxes, by the rules of jgengine's default walker"),
        ),
    )
    slope_limit: FloatProperty(
        name="Slope Limit",
        description="The steepest slope that the player walks up",
        default=math.radians(45),
        min=0,
        max=math.radians(STEEPEST_LIMIT),
        subtype="ANGLE",
    )


def level_collision_of(scene: bpy.types.Scene) -> LevelCollisionProperties:
    return scene.fieldwalk_collision


def collides_by_meshes(scene: bpy.types.Scene) -> bool:
    return bool(level_collision_of(scene).kind == "MESHES")


def choose_boxes_unless_chosen(scene: bpy.types.Scene) -> None:
    """Release 1 had only boxes, and so stored no choice."""
    settings = level_collision_of(scene)
    if not settings.is_property_set("kind"):
        settings.kind = "BOXES"


def scene_traversal(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> Traversal:
    """One that finds the shapes that reading the scene finds."""
    return Traversal(scene, depsgraph, separates_collision=collides_by_meshes(scene))
