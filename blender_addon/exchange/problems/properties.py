"""The scene's budgets."""

import bpy
from bpy.props import FloatProperty, IntProperty

from blender_addon.core.properties.mirror import Mirror
from engine_runtime.level.budgets import Budgets

BUDGETS = ("view_triangles", "model_triangles", "instances", "texture_size", "megabytes")
_LARGEST = 10**9


def _count(name: str, description: str, subtype: str = "NONE") -> object:
    description += ". Zero sets no budget"
    return IntProperty(name=name, description=description, min=0, max=_LARGEST, subtype=subtype)


class BudgetProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Budgets
    absent_at_zero = BUDGETS

    view_triangles: _count(
        "View Triangles", "Triangles of all instances from the heaviest spot, each at its LOD"
    )
    model_triangles: _count("Model Triangles", "Triangles of any one model at full detail")
    instances: _count("Instances", "Props and scattered instances together")
    texture_size: _count("Texture Size", "The longer side of any model's texture", "PIXEL")
    megabytes: FloatProperty(
        name="Megabytes",
        description="Models, textures and sounds together. Zero sets no budget",
        min=0,
        max=_LARGEST,
        step=100,
    )
