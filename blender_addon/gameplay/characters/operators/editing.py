"""Operators that change a character."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from blender_addon.audio.library import find_sound
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.gameplay.characters.actions import clip_name, own_actions
from blender_addon.gameplay.characters.rigs import animation_of
from blender_addon.gameplay.characters.roles import PLACE, character_named, model_owner
from engine_runtime.errors import InputError
from engine_runtime.play.animation.locomotion import locomotion_graph
from engine_runtime.records import Json
from engine_runtime.records.text import format_json, read_json


class _CharacterOperator(LevelOperator):
    def rig(self, context: bpy.types.Context) -> Any:
        return model_owner(character_named(context, self.character)).fieldwalk_rig


def _character() -> Any:
    description = "A character's name. If blank, the active one"
    return StringProperty(
        name="Character", description=description, options={"HIDDEN", "SKIP_SAVE"}
    )


def _action_named(rig: Any, name: str) -> bpy.types.Action:
    own = {clip_name(action): action for action in own_actions(rig.id_data)}
    if not (action := own.get(name) or bpy.data.actions.get(name)):
        raise InputError(name, "No action has this name", f"Choose one of {', '.join(own)}")
    return action


def _set_graph(rig: Any, name: str, graph: Json) -> None:
    rig.graph = bpy.data.texts.new(name)
    rig.graph.from_string(format_json(graph))
    rig.graph.cursor_set(0)


class FIELDWALK_OT_new_animation_graph(_CharacterOperator):
    """Write the chosen clips as a graph in a new text, to build on in the Text Editor"""

    bl_idname = "fieldwalk.new_animation_graph"
    bl_label = "New Graph"

    character: _character()

    def run(self, context: bpy.types.Context) -> None:
        rig = self.rig(context)
        graph = locomotion_graph(animation_of(rig, Space.of(context.scene)))
        if graph is None:
            raise InputError(rig.id_data.name, "It has no idle clip to start from", "Choose one")
        _set_graph(rig, f"{rig.id_data.name} Graph.json", graph)


class FIELDWALK_OT_open_animation_graph(_CharacterOperator, ImportHelper):
    """Copy an animation graph from a JSON file into a text, and play by it"""

    bl_idname = "fieldwalk.open_animation_graph"
    bl_label = "Open Graph"

    character: _character()
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        _set_graph(self.rig(context), path.name, read_json(path))


class FIELDWALK_OT_add_one_shot(_CharacterOperator):
    """Add a clip that plays once. Another of the same name is a variant"""

    bl_idname = "fieldwalk.add_one_shot"
    bl_label = "Add One-Shot"

    character: _character()
    name: StringProperty(name="Name", default="wave")
    clip: StringProperty(name="Clip", description="An action's name", options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        rig = self.rig(context)
        action = _action_named(rig, self.clip) if self.clip else None
        row = rig.one_shots.add()
        row.name, row.action = self.name, action


class FIELDWALK_OT_add_clip_event(_CharacterOperator):
    """Name a moment of a clip, so that it can play a sound"""

    bl_idname = "fieldwalk.add_clip_event"
    bl_label = "Add Clip Event"

    character: _character()
    name: StringProperty(name="Name", default="step")
    clip: StringProperty(name="Clip", description="An action's name", options={"SKIP_SAVE"})
    time: FloatProperty(name="Time", min=0, subtype="TIME_ABSOLUTE")

    def run(self, context: bpy.types.Context) -> None:
        rig = self.rig(context)
        action = _action_named(rig, self.clip) if self.clip else rig.gaits.walk
        row = rig.events.add()
        row.name, row.action, row.at_sec = self.name, action, self.time


class FIELDWALK_OT_add_event_sound(_CharacterOperator):
    """Play a sound at each clip event of a name"""

    bl_idname = "fieldwalk.add_event_sound"
    bl_label = "Add Event Sound"

    character: _character()
    event: StringProperty(name="Event", default="step")
    sound: StringProperty(
        name="Sound", description="A sound's name, or its file", options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> None:
        rig, sound = self.rig(context), find_sound(self.sound)
        row = rig.sounds.add()
        row.name, row.sound = self.event, sound


class FIELDWALK_OT_add_schedule_stop(_CharacterOperator):
    """Send the character to a place at an hour of each day"""

    bl_idname = "fieldwalk.add_schedule_stop"
    bl_label = "Add Stop"

    character: _character()
    place: StringProperty(name="Place", description="A place's name", options={"SKIP_SAVE"})
    hour: FloatProperty(name="Hour", default=12, min=0, max=24)

    def run(self, context: bpy.types.Context) -> None:
        form = character_named(context, self.character).fieldwalk_character
        place = context.scene.objects.get(self.place)
        if self.place and not (place and place.fieldwalk.role == PLACE):
            raise InputError(self.place, "No place has this name", "Check the spelling")
        row = form.schedule.add()
        row.place, row.hour, form.behaviour = place, self.hour, "NEEDS"
