"""The Add menu."""

import math
from itertools import batched

import bpy

from blender_addon.core.registration import features
from blender_addon.core.scene import is_level

from .operators import FIELDWALK_OT_new_level


class FIELDWALK_MT_add(bpy.types.Menu):
    bl_label = "Fieldwalk"

    def draw(self, context: bpy.types.Context) -> None:
        if not is_level(context.scene):
            self.layout.operator(FIELDWALK_OT_new_level.bl_idname, icon="WORLD")
            self.layout.operator("fieldwalk.add_terrain", text="Terrain", icon="RNDCURVE")
            self.layout.operator("fieldwalk.add_spawn", text="Spawn", icon="USER")
            return
        # One column would be taller than a laptop's screen.
        groups, row = [item.add_menu for item in features if item.add_menu], self.layout.row()
        for part in batched(groups, math.ceil(len(groups) / 2), strict=False):
            column = row.column()
            for index, draw in enumerate(part):
                if index:
                    column.separator()
                draw(column)


def draw_add_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.menu("FIELDWALK_MT_add", icon="WORLD")
