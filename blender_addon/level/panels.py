"""The Add menu."""

import bpy

from blender_addon.core.feature import features
from blender_addon.core.scene import is_level

from .operators import FIELDWALK_OT_new_level


class FIELDWALK_MT_add(bpy.types.Menu):
    bl_label = "Fieldwalk"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        if not is_level(context.scene):
            self.layout.operator(FIELDWALK_OT_new_level.bl_idname, icon="WORLD")
            self.layout.separator()
        for draw in filter(None, (item.add_menu for item in features)):
            draw(self.layout)


def draw_add_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.menu("FIELDWALK_MT_add", icon="WORLD")
