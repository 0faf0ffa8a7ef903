"""The Add menu and the sky's panel."""

import math
from itertools import batched

import bpy

from blender_addon.core.registration import features
from blender_addon.core.scene import is_level
from blender_addon.core.ui.base import SidebarPanel

from .conversion import sky_gradient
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


class FIELDWALK_PT_sky(SidebarPanel):
    bl_label = "Sky"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 35

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        if gradient := sky_gradient(context.scene.world):
            layout.prop(gradient.elements[-1], "color", text="Zenith")
            layout.prop(gradient.elements[0], "color", text="Horizon")
        else:
            layout.label(text="Set in the World properties", icon="INFO")
