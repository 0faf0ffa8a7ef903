"""The panels of a character and of a place, and the one for all characters."""

from typing import Any

import bpy

from blender_addon.audio.library import draw_sound
from blender_addon.core.ui.base import GAMEPLAY, SelectionPanel, SidebarPanel
from blender_addon.core.ui.widgets import draw_add_row, draw_properties, draw_remove_row, draw_rows

from .mind_widgets import draw_boxes, draw_mind, draw_refills
from .roles import PLACE, character_of, model_owner

_FOLDED = {"DEFAULT_CLOSED"}


class _CharacterPanel(SelectionPanel):
    """Shown for a character and for any part of its model."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and character_of(context.object) is not None

    def form(self, context: bpy.types.Context) -> Any:
        character: Any = character_of(context.object)
        return character.fieldwalk_character

    def rig(self, context: bpy.types.Context) -> Any:
        return model_owner(self.form(context).id_data).fieldwalk_rig


class FIELDWALK_PT_character(_CharacterPanel):
    bl_label = "Character"

    def draw(self, context: bpy.types.Context) -> None:
        layout, form = self.settings_layout(), self.form(context)
        if form.same_model_as or not form.id_data.children:
            layout.prop(form, "same_model_as")
        layout.prop(form, "behaviour")
        follows_route = form.behaviour == "ROUTE"
        if follows_route:
            row = layout.row()
            row.alert = form.route is None
            row.prop(form, "route")
        column = layout.column(align=True)
        column.prop(form, "count")
        if not follows_route:
            column.prop(form, "spread")
        column = layout.column(align=True)
        if form.behaviour != "STAND":
            column.prop(form, "speed")
        column.prop(form, "variation")
        column.prop(form, "pause")
        draw_properties(layout, form, "gesture", "greeting")


class _NeedsPanel(_CharacterPanel):
    bl_parent_id = FIELDWALK_PT_character.__name__

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        character = character_of(context.object)
        return character is not None and character.fieldwalk_character.behaviour == "NEEDS"


class FIELDWALK_PT_character_schedule(_NeedsPanel):
    bl_label = "Schedule"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        for box, stop in draw_boxes(layout, self.form(context), "schedule", "place"):
            box.prop(stop, "hour")
            draw_refills(box, stop, "Refill Once")
        layout.operator("fieldwalk.add_schedule_stop", icon="ADD")


class FIELDWALK_PT_character_mind(_NeedsPanel):
    bl_label = "Own Needs"
    bl_options = _FOLDED

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.label(text="Replace the level's of the same name", icon="INFO")
        draw_mind(self.settings_layout(), self.form(context).mind, "own")


class FIELDWALK_PT_character_animation(_CharacterPanel):
    bl_label = "Animation"
    bl_parent_id = FIELDWALK_PT_character.__name__
    bl_options = _FOLDED

    def draw(self, context: bpy.types.Context) -> None:
        layout, rig = self.settings_layout(), self.rig(context)
        if rig.id_data != self.form(context).id_data:
            layout.label(text=f"Shared with {rig.id_data.name}", icon="LINKED")
        row = layout.row(align=True)
        row.prop(rig, "graph")
        if not rig.graph:
            row.operator("fieldwalk.new_animation_graph", text="", icon="ADD")
        row.operator("fieldwalk.open_animation_graph", text="", icon="FILEBROWSER")
        if rig.graph:
            layout.prop(rig, "root_bone", icon="BONE_DATA")
            draw_rows(layout, self.form(context), "params", "name", "value", add="Add Parameter")
            return
        draw_properties(layout, rig.gaits, "idle", "walk", "run")
        draw_properties(layout, rig.gaits, "walk_speed", "run_speed", "fade_sec")
        layout.label(text="One-Shots")
        column = layout.column(align=True)
        column.use_property_split = False
        for index, shot in enumerate(rig.one_shots):
            row = column.row(align=True)
            row.prop(shot, "name", text="")
            row.prop(shot, "action", text="")
            draw_remove_row(row, rig, "one_shots", index)
        column.operator("fieldwalk.add_one_shot", icon="ADD")


class FIELDWALK_PT_character_events(_CharacterPanel):
    bl_label = "Clip Events"
    bl_parent_id = FIELDWALK_PT_character.__name__
    bl_options = _FOLDED

    def draw(self, context: bpy.types.Context) -> None:
        layout, rig = self.settings_layout(), self.rig(context)
        for box, event in draw_boxes(layout, rig, "events"):
            draw_properties(box, event, "action", "at_sec")
        layout.operator("fieldwalk.add_clip_event", icon="ADD")
        for box, cue in draw_boxes(layout, rig, "sounds"):
            draw_sound(box, cue, "sound")
        layout.operator("fieldwalk.add_event_sound", icon="ADD")


class FIELDWALK_PT_character_lod(_CharacterPanel):
    bl_label = "Level of Detail"
    bl_parent_id = FIELDWALK_PT_character.__name__
    bl_options = _FOLDED

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(self.rig(context).lod, "is_on", text="")

    def draw(self, context: bpy.types.Context) -> None:
        layout, lod = self.settings_layout(), self.rig(context).lod
        if not lod.is_on:
            return
        draw_properties(layout, lod, "full_rate_distance", "half_rate_distance")
        draw_properties(layout, lod, "crowd_distance", "crowd_hysteresis", "crowd_capacity")


class FIELDWALK_PT_place(SelectionPanel):
    bl_label = "Place"
    roles = (PLACE,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, form = self.settings_layout(), context.object.fieldwalk_place
        layout.prop(form, "option")
        layout.prop(context.object, "empty_display_size", text="Radius")
        draw_properties(layout, form, "capacity", "cost")
        draw_properties(layout, form, "opens", "closes")
        draw_properties(layout, form, "mood", "trigger")
        draw_refills(layout, form, "Refill Each Second")


class FIELDWALK_PT_characters(SidebarPanel):
    bl_label = "Characters"
    bl_parent_id = GAMEPLAY
    bl_options = _FOLDED
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        draw_add_menu(self.layout.column(align=True))


class _ScenePanel(SidebarPanel):
    bl_parent_id = FIELDWALK_PT_characters.__name__
    bl_options = _FOLDED


class FIELDWALK_PT_characters_needs(_ScenePanel):
    bl_label = "Needs and Activities"

    def draw(self, context: bpy.types.Context) -> None:
        layout, form = self.settings_layout(), context.scene.fieldwalk_characters
        draw_mind(layout, form.mind, "shared")
        draw_properties(layout, form.choosing)


class FIELDWALK_PT_characters_day(_ScenePanel):
    bl_label = "Day and Moods"

    def draw(self, context: bpy.types.Context) -> None:
        layout, form = self.settings_layout(), context.scene.fieldwalk_characters
        draw_properties(layout, form.day)
        for box, tier in draw_boxes(layout, form, "mood_tiers"):
            draw_properties(box, tier, "at", "pace")
        draw_add_row(layout, form, "mood_tiers", "Add Mood")


class FIELDWALK_PT_characters_rates(_ScenePanel):
    bl_label = "Update Rates"

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.fieldwalk_characters.scheduling, "is_custom", text="")

    def draw(self, context: bpy.types.Context) -> None:
        layout, form = self.settings_layout(), context.scene.fieldwalk_characters.scheduling
        if not form.is_custom:
            return
        draw_rows(layout, form, "bands", "max_distance", "interval", add="Add Band")
        row = layout.row()
        row.active = not form.freeze_beyond
        row.prop(form, "beyond_interval")
        draw_properties(layout, form, "freeze_beyond", "stagger")


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.operator("fieldwalk.add_figure", text="Figure", icon="OUTLINER_OB_ARMATURE")
    layout.operator(
        "fieldwalk.make_character", text="Character from Selection", icon="ARMATURE_DATA"
    )
    row = layout.row()
    row.enabled = character_of(bpy.context.object) is not None
    row.operator("fieldwalk.add_character", text="Character Like the Active", icon="COMMUNITY")
    layout.operator("fieldwalk.add_place", text="Place", icon="PINNED")
