"""The sections of the sidebar that several features share."""

import bpy

from blender_addon.core.jobs import draw_job_button
from blender_addon.core.scene import is_level
from blender_addon.core.ui.base import SidebarPanel
from blender_addon.core.ui.widgets import button_grid, draw_note
from blender_addon.gameplay.characters import panels as characters
from blender_addon.gameplay.game_loop import operators as game_loop
from blender_addon.gameplay.routes import panels as routes
from blender_addon.gameplay.traffic import operators as traffic
from blender_addon.ground.properties.roads import PRESET_ITEMS
from blender_addon.ground.properties.terrain import has_terrain
from blender_addon.models.choice import selected_models
from blender_addon.models.lod.generating import FIELDWALK_OT_generate_lods
from blender_addon.models.lod.level_settings import level_lods_of
from blender_addon.models.lod.operators import FIELDWALK_OT_bake_lods
from blender_addon.models.lod.preview import shown_collection
from blender_addon.starting.operators import has_spawn, lacks_sun

_DRAWN = ("MESH", "CURVE", "SURFACE", "FONT", "META")


class FIELDWALK_PT_build(SidebarPanel):
    bl_label = "Build"
    bl_order = 10

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return True

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        if not SidebarPanel.poll(context):
            draw_note(layout, "Saved by a newer Fieldwalk. Update it to edit this level", "ERROR")
        elif is_level(scene) or any(
            it.type in _DRAWN or it.instance_collection for it in scene.objects
        ):
            _draw_beginnings(layout, scene)
            _draw_tools(layout, context)
        else:
            row = layout.row()
            row.scale_y = 1.5
            row.operator("fieldwalk.new_level", icon="WORLD")


def _draw_beginnings(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    row = layout.row(align=True)
    if not has_terrain(scene):
        row.operator("fieldwalk.add_terrain", icon="RNDCURVE")
    elif lacks_sun(scene):
        row.operator("fieldwalk.add_sun", icon="LIGHT_SUN")
    if not has_spawn(scene):
        row.operator("fieldwalk.add_spawn", icon="USER")


def _draw_tools(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    grid = button_grid(layout)
    if has_terrain(context.scene):
        for preset, name, _, icon, _ in PRESET_ITEMS:
            grid.operator("fieldwalk.draw_road", text=name, icon=icon).preset = preset
        grid.menu("FIELDWALK_MT_add_region")
    grid.menu("FIELDWALK_MT_add_scatter")
    cell = grid.row(align=True)
    cell.enabled = bool(selected_models(context))
    cell.operator("fieldwalk.add_repeat", text="Repeat")
    grid.menu("FIELDWALK_MT_add_marker")


class FIELDWALK_PT_optimise(SidebarPanel):
    bl_label = "Optimise"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 30

    def draw(self, context: bpy.types.Context) -> None:
        layout, generate = self.layout, FIELDWALK_OT_generate_lods
        layout.label(text="Levels of detail")
        if everything := draw_job_button(
            layout, generate, text="Generate for Scene", icon="MOD_DECIM"
        ):
            everything.scope = "SCENE"
        layout.operator(generate.bl_idname, text="Generate for Selected")
        draw_job_button(layout, FIELDWALK_OT_bake_lods, icon="FILE_REFRESH")
        layout.prop(level_lods_of(context.scene), "follow_scale")
        if shown_collection(context.scene):
            layout.operator("fieldwalk.hide_lods", icon="X")


class FIELDWALK_PT_gameplay(SidebarPanel):
    bl_label = "Gameplay"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 50

    def draw(self, _context: bpy.types.Context) -> None:
        draw_note(self.layout, "Doors and lifts need only keyframes")


class FIELDWALK_MT_add_gameplay(bpy.types.Menu):
    bl_label = "Gameplay"

    def draw(self, _context: bpy.types.Context) -> None:
        for number, part in enumerate((characters, routes, traffic, game_loop)):
            if number:
                self.layout.separator()
            part.draw_add_menu(self.layout)
