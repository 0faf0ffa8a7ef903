"""What a character stores about its model and its ways, and the scene about them all."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from blender_addon.audio.library import sound_property
from blender_addon.core.properties.makers import length, number, seconds
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space, tidy, yaw
from blender_addon.gameplay.characters.actions import clip_name, fits
from blender_addon.gameplay.characters.roles import CHARACTER, model_objects, show_as_character
from blender_addon.gameplay.routes.following import restored_route, route_id, route_property
from engine_runtime.level.gameplay.characters import (
    MAX_CHARACTERS,
    Character,
    Characters,
    ClipEvent,
    Gaits,
    Rig,
    Scheduling,
    UpdateBand,
)
from engine_runtime.level.gameplay.needs import Mind
from engine_runtime.level.models import CharacterLod
from engine_runtime.lod.character_tiers import Policy

from .mind import (
    ChoosingProperties,
    DayProperties,
    MindProperties,
    MoodTierProperties,
    StopProperties,
    amount,
    read_amounts,
    trigger_name,
    write_amounts,
)

GAITS = ("idle", "walk", "run")
BEHAVIOURS = (
    ("STAND", "Stand", "Stay where it was put"),
    ("WANDER", "Wander", "Stroll about within its spread"),
    ("ROUTE", "Follow Route", "Walk a route or a road: round if closed, else to and fro"),
    ("NEEDS", "Follow Needs", "Choose among places by its needs and its schedule"),
)


def _clip(name: str, description: str) -> Any:
    def is_choice(form: Any, action: bpy.types.Action) -> bool:
        return fits(action, form.id_data)

    return PointerProperty(
        type=bpy.types.Action, name=name, description=description, poll=is_choice
    )


def _bones(form: Any, _context: bpy.types.Context, _text: str) -> list[str]:
    objects = model_objects(form.id_data)
    bones = [bone.name for obj in objects if obj.pose for bone in obj.pose.bones]
    return bones + [obj.name for obj in objects]


def _has_model(form: Any, obj: bpy.types.Object) -> bool:
    return obj.fieldwalk.role == CHARACTER and obj != form.id_data and bool(obj.children)


def _start_from_defaults(form: Any, _context: bpy.types.Context) -> None:
    if form.is_custom and not form.bands:
        form.from_record(Characters().scheduling, Space.of(form.id_data))


class OneShotProperties(bpy.types.PropertyGroup):
    name: StringProperty(
        name="Name",
        description='Its trigger. Rows of one name are picked from by chance. "death" is final',
        default="wave",
    )
    action: _clip("Clip", "Played once")


class ClipEventProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = ClipEvent
    own_fields = ("clip",)

    name: StringProperty(name="Name", description="What the event is called", default="step")
    action: _clip("Clip", "The clip in which it happens")
    at_sec: seconds("Time", "From the start of the clip", 0)

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        return {"clip": clip_name(self.action)}


class EventSoundProperties(bpy.types.PropertyGroup):
    name: StringProperty(
        name="Event", description="A clip event's name, from the list or the graph", default="step"
    )
    sound: sound_property("Sound", "Played where the character is")


class GaitsProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Gaits
    own_fields = GAITS

    idle: _clip("Idle", "Loops while it stands")
    walk: _clip("Walk", "Loops while it walks")
    run: _clip("Run", "Loops while it runs")
    walk_speed: number(
        "Walk Speed", "The speed that the walk was animated for", 1.3, unit="VELOCITY"
    )
    run_speed: number("Run Speed", "The speed that the run was animated for", 4, unit="VELOCITY")
    fade_sec: seconds("Fade", "How long the return from a one-shot takes", 0.2)

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        names = {key: (action := getattr(self, key)) and clip_name(action) for key in GAITS}
        return names | {"idle": names["idle"] or names["walk"] or names["run"]}


class CrowdLodProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = CharacterLod

    is_on: BoolProperty(
        name="Level of Detail", description="Spend less on characters that are far", default=True
    )
    full_rate_distance: length(
        "Full Rate", "Nearer than this, pose in every frame", Policy.full_rate_distance
    )
    half_rate_distance: length(
        "Half Rate",
        "Nearer than this, pose in every second frame, and beyond it in every fourth",
        Policy.half_rate_distance,
    )
    crowd_distance: length(
        "Crowd From", "From here on, draw instances of baked poses", Policy.crowd_distance
    )
    crowd_hysteresis: length(
        "Hysteresis", "How much nearer one must come to leave the crowd", Policy.crowd_hysteresis
    )
    crowd_capacity: IntProperty(
        name="Capacity",
        description="The most in this model's crowd. Any more keep a rig of their own",
        default=int(Policy.crowd_capacity),
        min=0,
    )


class RigProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Rig
    own_fields = ("animation", "clips", "events", "sounds")

    gaits: PointerProperty(type=GaitsProperties)
    one_shots: CollectionProperty(type=OneShotProperties)
    events: CollectionProperty(type=ClipEventProperties)
    sounds: CollectionProperty(type=EventSoundProperties)
    graph: PointerProperty(
        type=bpy.types.Text,
        name="Graph",
        description="An animation graph as JSON, which takes the place of the clips chosen here",
    )
    root_bone: StringProperty(
        name="Root Bone",
        description="Whose travel is root motion. If blank, the topmost that a clip moves",
        search=_bones,
    )
    lod: PointerProperty(type=CrowdLodProperties)
    # What an import brought: the model's id, its file, and the digest of the objects made from it.
    model_id: StringProperty(options={"HIDDEN"})
    kept_file: PointerProperty(type=bpy.types.Text, options={"HIDDEN"})
    kept_digest: StringProperty(options={"HIDDEN"})


class ParamProperties(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="A parameter of the graph", default="param")
    value: amount("Value", "Use 1 for true and 0 for false")


class CharacterProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Character
    own_fields = ("id", "model", "position", "rotation_y", "scale", "route", "params", "mind")

    same_model_as: PointerProperty(
        type=bpy.types.Object,
        name="Model Of",
        description="Use this character's model and animation, rather than the objects under it",
        poll=_has_model,
    )
    behaviour: EnumProperty(name="Behaviour", items=BEHAVIOURS, default="WANDER")
    count: IntProperty(
        name="Count",
        description="How many there are of this character in play",
        default=1,
        min=1,
        soft_max=200,
        max=MAX_CHARACTERS,
    )
    spread: length("Spread", "The radius that they start in and wander in", 6)
    route: route_property("The route or road to walk")
    speed: number("Speed", "How fast it goes", 1.3, unit="VELOCITY")
    variation: number("Variation", "How much their tempos differ", 0.15, max=0.9, subtype="FACTOR")
    pause: seconds("Pause", "About how long it stands between strolls and between gestures", 4)
    gesture: trigger_name("Gesture", "The one-shot that it does when it pauses")
    greeting: trigger_name("Greeting", "The one-shot that it does when the player greets it")
    params: CollectionProperty(type=ParamProperties)
    schedule: CollectionProperty(type=StopProperties)
    mind: PointerProperty(type=MindProperties)

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        obj, matrix = self.id_data, world_matrix(self.id_data)
        mind = self.mind.to_record(space)
        return {
            "id": reading.id_of(obj),
            "model": "",  # Its owner's, which only the whole scene can tell.
            "position": space.point(matrix.translation),
            "rotation_y": yaw(matrix),
            "scale": round(abs(matrix.to_scale().z), 5),
            "route": route_id(reading, obj, self.route) if self.behaviour == "ROUTE" else None,
            "params": read_amounts(self.params),
            "mind": None if mind == Mind() else mind,
        }

    def write_own(self, record: Any, space: Space, restoring: Any) -> None:
        obj = self.id_data
        show_as_character(obj, space)
        obj.rotation_euler.z, obj.scale = record.rotation_y, (record.scale,) * 3
        self.route = restored_route(restoring, record.route)
        write_amounts(self.params, record.params)
        self.mind.from_record(record.mind or Mind(), space)


class SchedulingBandProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = UpdateBand

    max_distance: length("Within", "The distance from the player", 50)
    interval: seconds("Every", "The time between updates. Zero is every tick", 0.1)


class SchedulingProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Scheduling

    is_custom: BoolProperty(
        name="Update Rates", description="Choose your own bands", update=_start_from_defaults
    )
    bands: CollectionProperty(type=SchedulingBandProperties)
    beyond_interval: seconds(
        "Beyond", "Between updates past the last band, where only schedules are followed", 1
    )
    freeze_beyond: BoolProperty(
        name="Freeze Beyond", description="Past the last band, update neither graphs nor needs"
    )
    stagger: BoolProperty(
        name="Stagger", description="Spread the updates over the ticks", default=True
    )


class CharactersProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Characters
    own_fields = ("rigs", "cast", "places", "scheduling")

    mind: PointerProperty(type=MindProperties)
    choosing: PointerProperty(type=ChoosingProperties)
    mood_tiers: CollectionProperty(type=MoodTierProperties)
    day: PointerProperty(type=DayProperties)
    scheduling: PointerProperty(type=SchedulingProperties)

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        if not (timing := self.scheduling).is_custom:
            return {}
        beyond = None if timing.freeze_beyond else tidy(timing.beyond_interval)
        return {"scheduling": replace(timing.to_record(space), beyond_interval=beyond)}

    def write_own(self, record: Any, space: Space, restoring: Any) -> None:
        self.scheduling.is_custom = record.scheduling != Characters().scheduling
        self.scheduling.freeze_beyond = record.scheduling.beyond_interval is None
        self.scheduling.from_record(record.scheduling, space)
