"""What the sidebar offers a scene that is not yet a whole level."""

import bpy

from blender_addon.core.scene import DATA_VERSION, is_level
from blender_addon.core.ui.base import SidebarPanel

from .operators import has_spawn, has_terrain

_DRAWN = ("MESH", "CURVE", "SURFACE", "FONT", "META")


class FIELDWALK_PT_start(SidebarPanel):
    bl_label = "Level"
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        scene = context.scene
        return _is_newer(scene) or not has_terrain(scene) or not has_spawn(scene)

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        if _is_newer(scene):
            layout.label(text="Saved by a newer Fieldwalk", icon="ERROR")
            layout.label(text="Update it to edit this level")
        elif is_level(scene) or _has_content(scene):
            row = layout.row(align=True)
            if not has_terrain(scene):
                row.operator("fieldwalk.add_terrain", icon="RNDCURVE")
            if not has_spawn(scene):
                row.operator("fieldwalk.add_spawn", icon="USER")
        else:
            row = layout.row()
            row.scale_y = 1.5
            row.operator("fieldwalk.new_level", icon="WORLD")


def _is_newer(scene: bpy.types.Scene) -> bool:
    return scene.fieldwalk.data_version > DATA_VERSION


def _has_content(scene: bpy.types.Scene) -> bool:
    return any(obj.type in _DRAWN or obj.instance_collection for obj in scene.objects)
