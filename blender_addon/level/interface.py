"""New Level, the Add menu and the sky's panel."""

import math
from itertools import batched

import bpy

from blender_addon.core.registration import features
from blender_addon.core.scene import DATA_VERSION, is_level
from blender_addon.core.space import Space
from blender_addon.core.ui.base import SidebarPanel

from .conversion import sky_gradient


class FIELDWALK_OT_new_level(bpy.types.Operator):
    """Make this scene a level, with terrain, a sun, a sky and a spawn. Nothing is buried"""

    bl_idname = "fieldwalk.new_level"
    bl_label = "New Level"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if is_level(context.scene):
            cls.poll_message_set("This scene is a level already. Add a scene for another")
            return False
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.fieldwalk.data_version = DATA_VERSION
        for feature in features:
            if feature.start_level:
                feature.start_level(context.scene)
        if context.area and context.area.type == "VIEW_3D":
            show_outdoors(context.space_data, Space.of(context.scene))
        return {"FINISHED"}


def show_outdoors(viewport: bpy.types.SpaceView3D, space: Space) -> None:
    viewport.clip_start = max(viewport.clip_start, space.units(0.1))
    viewport.clip_end = max(viewport.clip_end, space.units(3000))
    viewport.region_3d.view_distance = max(viewport.region_3d.view_distance, space.units(90))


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
