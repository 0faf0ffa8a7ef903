"""The Game Loop panel and its parts."""

from typing import Any

import bpy

from blender_addon.audio.library import draw_sound
from blender_addon.core.ui.base import GAMEPLAY, SidebarPanel
from blender_addon.core.ui.widgets import (
    draw_add_row,
    draw_list,
    draw_optional,
    draw_properties,
    draw_remove_row,
    draw_rows,
    section,
)
from blender_addon.gameplay.game_loop.derived_numbers import throw
from blender_addon.gameplay.game_loop.operators import draw_add_menu


class FIELDWALK_PT_game_loop(SidebarPanel):
    bl_label = "Game Loop"
    bl_parent_id = GAMEPLAY
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 3

    def draw(self, context: bpy.types.Context) -> None:
        draw_add_menu(
            self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        )


class _LoopSubpanel(SidebarPanel):
    bl_parent_id = FIELDWALK_PT_game_loop.__name__
    bl_options = {"DEFAULT_CLOSED"}


class FIELDWALK_PT_changes(_LoopSubpanel):
    bl_label = "Changes"

    def draw(self, context: bpy.types.Context) -> None:
        layout, loop = self.settings_layout(), context.scene.fieldwalk_loop
        draw_properties(layout, loop, "choices", "seed")
        if change := draw_list(layout, loop, "changes", "fieldwalk.add_change"):
            draw_properties(layout, change)
            if body := section(layout, "change_effects", "Effects"):
                draw_properties(body, change.value)


class FIELDWALK_PT_abilities(_LoopSubpanel):
    bl_label = "Abilities"

    def draw(self, context: bpy.types.Context) -> None:
        layout, loop = self.settings_layout(), context.scene.fieldwalk_loop
        if ability := draw_list(layout, loop, "abilities", "fieldwalk.add_ability"):
            draw_properties(layout, ability, "action", "cast_type", "cooldown", "charges_max")
            draw_properties(layout, ability, "resource_cost", "flash", "dash", "heal")
            draw_sound(layout, ability, "sound", text="Sound")
            if body := section(layout, "ability_shot", "Shot", switch=(ability, "use_shot")):
                _draw_shot(body, context.scene, ability.shot)
        if body := section(layout, "ability_groups", "Cooldown Groups"):
            draw_rows(body, loop, "groups", "name", "cooldown", add="New Group")
            if ability and (loop.groups or ability.groups):
                body.label(text=f"{ability.name} Is In")
                draw_rows(body, ability, "groups", "name", add="Join Group")


def _draw_shot(layout: bpy.types.UILayout, scene: bpy.types.Scene, shot: Any) -> None:
    delivery, contact = shot.delivery, shot.contact
    layout.row().prop(delivery, "kind", expand=True)
    layout.prop(delivery, "range")
    if delivery.kind == "BODY":
        draw_properties(layout, delivery, "speed", "gravity", "drag", "radius", "homing")
        draw_optional(layout, delivery, "lifetime")
        draw_optional(layout, delivery, "fuse")
        if delivery.gravity:
            layout.label(text=throw(scene, shot), icon="SPHERECURVE")
    for part in ("damage", "falloff", "penetration", "splash", "ricochet"):
        if body := section(layout, f"shot_{part}", part.title(), switch=(contact, f"use_{part}")):
            draw_properties(body, getattr(contact, part))


class FIELDWALK_PT_loot(_LoopSubpanel):
    bl_label = "Loot"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        if table := draw_list(layout, context.scene.fieldwalk_loop, "loot"):
            for index, drop in enumerate(table.drops):
                column = layout.box().column()
                row = column.row(align=True)
                row.prop(drop, "item", text="", placeholder="Currency")
                draw_remove_row(row, table, "drops", index)
                draw_properties(column, drop, "count", "worth", "chance")
                if drop.item:
                    drop.model.draw(column, "Model")
            draw_add_row(layout.column(), table, "drops", "Add Drop")


class FIELDWALK_PT_damage(_LoopSubpanel):
    bl_label = "Damage"

    def draw(self, context: bpy.types.Context) -> None:
        layout, loop = self.settings_layout(), context.scene.fieldwalk_loop
        if kind := draw_list(layout, loop.damage, "types"):
            layout.prop(kind, "bypass_armor")
            draw_rows(layout, kind, "vs", "name", "factor", add="Add Resistance")
        layout.prop(loop.damage, "default_multiplier")
        draw_properties(layout, loop.damage.armor)
        if body := section(layout, "hit_zones", "Hit Zones"):
            draw_properties(body, loop.zones, "crit_chance", "crit_multiplier", "default_zone")
            if zone := draw_list(body, loop.zones, "zones"):
                draw_properties(body, zone, "above", "multiplier", "crit_chance")
                draw_optional(body, zone, "crit_multiplier")


class FIELDWALK_PT_vitals(_LoopSubpanel):
    bl_label = "Health and Energy"

    def draw(self, context: bpy.types.Context) -> None:
        layout, player = self.settings_layout(), context.scene.fieldwalk_loop.player
        draw_properties(layout, player)
        draw_properties(layout, player.defence)
