"""What every level and every object stores."""

import bpy
from bpy.props import IntProperty, StringProperty


class LevelProperties(bpy.types.PropertyGroup):
    data_version: IntProperty(
        name="Data Version", description="Zero in a scene that is not a level", options={"HIDDEN"}
    )


class ObjectProperties(bpy.types.PropertyGroup):
    id: StringProperty(
        name="Id",
        description="What exports and play scripts call this object. Renaming does not change it",
    )
    role: StringProperty(name="Role", options={"HIDDEN"})
