"""The scene's budgets."""

import bpy
from bpy.props import FloatProperty, IntProperty

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import tidy
from engine_runtime.level.budgets import Budgets

NAMES = ("view_triangles", "model_triangles", "instances", "texture_size", "megabytes")
_LARGEST = 10**9


def _count(name: str, description: str, subtype: str = "NONE") -> object:
    description += ". Zero sets no budget"
    return IntProperty(name=name, description=description, min=0, max=_LARGEST, subtype=subtype)


class BudgetProperties(bpy.types.PropertyGroup):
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


def read(reading: Reading) -> None:
    values = {name: getattr(reading.scene.fieldwalk_budgets, name) for name in NAMES}
    values["megabytes"] = tidy(values["megabytes"])
    if chosen := {name: value for name, value in values.items() if value}:
        reading.update(budgets=Budgets(**chosen))


def restore(restoring: Restoring) -> None:
    for name in NAMES:
        value = getattr(restoring.level.budgets, name, None)
        setattr(restoring.scene.fieldwalk_budgets, name, value or 0)
