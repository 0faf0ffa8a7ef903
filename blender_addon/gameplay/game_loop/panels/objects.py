"""The panels of the active pickup, target or volume."""

from typing import Any

import bpy

from blender_addon.audio.library import draw_sound
from blender_addon.core.ui.base import SelectionPanel
from blender_addon.core.ui.widgets import draw_optional, draw_properties, draw_rows, section
from blender_addon.gameplay.game_loop.derived_numbers import kills
from blender_addon.gameplay.game_loop.properties.combat import REFILL
from blender_addon.gameplay.game_loop.properties.objects import PICKUP, TARGET
from blender_addon.gameplay.stand_in_objects import draw_placing
from blender_addon.objects.markers.properties import VOLUME


def _draw_common(layout: bpy.types.UILayout, settings: Any) -> None:
    layout.prop(settings, "only_in", placeholder="Every run")
    draw_sound(layout, settings, "sound", text="Sound")


class FIELDWALK_PT_pickup(SelectionPanel):
    bl_label = "Pickup"
    roles = (PICKUP,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, pickup = self.settings_layout(), context.object.fieldwalk_pickup
        draw_placing(layout, pickup)
        draw_properties(layout, pickup, "worth", "radius")
        _draw_common(layout, pickup)


class FIELDWALK_PT_target(SelectionPanel):
    bl_label = "Target"
    roles = (TARGET,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, target = self.settings_layout(), context.object.fieldwalk_target
        draw_placing(layout, target)
        layout.prop(target, "health")
        draw_properties(layout, target.defence)
        column = layout.column(align=True)
        for line in kills(context.scene, target):
            column.label(text=line, icon="TIME")
        draw_optional(layout, target, "respawn_seconds")
        _draw_common(layout, target)
        death = target.on_death
        if body := section(layout, "target_loot", "Loot"):
            draw_rows(body, death, "drops", "table", "when", add="Add Table")
            body.row().prop(death, "drop_mode", expand=True)
            if death.drop_mode == "WORLD":
                draw_properties(body, death.scatter)
        if body := section(layout, "target_command", "Command", switch=(death, "use_command")):
            draw_properties(body, death.command, "name", "when")
            if death.command.name == REFILL:
                body.prop(death.command, "ability", placeholder="All")
        if body := section(layout, "target_blast", "Blast", switch=(target, "use_blast")):
            draw_properties(body, target.blast.damage)
            draw_properties(body, target.blast)


class FIELDWALK_PT_loop_volume(SelectionPanel):
    bl_label = "Bank and Hazard"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = SelectionPanel.bl_order + 1
    roles = (VOLUME,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, volume = self.settings_layout(), context.object.fieldwalk_loop_volume
        layout.prop(volume, "use_bank")
        if volume.use_bank:
            layout.prop(volume.bank, "multiplier")
            _draw_common(layout, volume.bank)
        layout.prop(volume, "use_hazard")
        if volume.use_hazard:
            layout.prop(volume.hazard, "use_damage")
            if volume.hazard.use_damage:
                draw_properties(layout, volume.hazard.damage)
            _draw_common(layout, volume.hazard)
