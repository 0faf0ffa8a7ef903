"""What the scene, a character and a place store about needs."""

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

from blender_addon.core.properties.makers import fraction, length, number, seconds
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space, tidy
from blender_addon.gameplay.characters.roles import CHARACTER, PLACE, character_of, show_as_place
from engine_runtime.level.gameplay.characters import MAX_CHARACTERS
from engine_runtime.level.gameplay.needs import (
    FARTHEST,
    SCHEDULE,
    WANDER,
    Choosing,
    Day,
    Interrupt,
    Mind,
    MoodTier,
    Need,
    Option,
    Place,
    Stop,
    Term,
)

CURVES = (
    ("LINEAR", "Linear", "Rises evenly as the need drains"),
    ("QUADRATIC", "Quadratic", "Stays low until the need is well drained"),
    ("THRESHOLD", "Threshold", "All at once, when the need has drained to a level"),
    ("LOGISTIC", "Logistic", "A soft step"),
    ("EXPONENTIAL", "Exponential", "Shoots up as the need runs out"),
)
SIDES = (
    ("BELOW", "Below", "When the need is at or below the level"),
    ("ABOVE", "Above", "When the need is at or above the level"),
)


def amount(name: str, description: str, default: float = 0.0, **more: Any) -> Any:
    """A number that may be negative."""
    return number(name, description, default, **{"min": -FARTHEST, "max": FARTHEST} | more)


def read_amounts(rows: Any) -> dict[str, float]:
    return {row.name: tidy(row.value) for row in rows}


def write_amounts(rows: Any, amounts: dict[str, float]) -> None:
    for name, value in amounts.items():
        row = rows.add()
        row.name, row.value = name, value


def hour(name: str, description: str, default: float = 0.0) -> Any:
    return number(name, description, default, min=0, max=24, step=50, precision=1)


def _minds(context: bpy.types.Context) -> list[Any]:
    character = character_of(context.object)
    own = [character.fieldwalk_character.mind] if character else []
    return [context.scene.fieldwalk_characters.mind, *own]


def _needs(_form: Any, context: bpy.types.Context, _text: str) -> list[str]:
    return sorted({need.name for mind in _minds(context) for need in mind.needs})


def _options(_form: Any, context: bpy.types.Context, _text: str) -> list[str]:
    named = {option.name for mind in _minds(context) for option in mind.options}
    return sorted(named | {SCHEDULE, WANDER})


def _triggers(_form: Any, context: bpy.types.Context, _text: str) -> list[str]:
    characters = (obj for obj in context.scene.objects if obj.fieldwalk.role == CHARACTER)
    return sorted({shot.name for obj in characters for shot in obj.fieldwalk_rig.one_shots})


def need_name(description: str) -> Any:
    return StringProperty(name="Need", description=description, search=_needs)


def option_name(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, search=_options)


def trigger_name(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, search=_triggers)


class NeedProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Need

    name: StringProperty(name="Name", default="need")
    max: amount("Full", "The most that the need can hold", 100)
    min: amount("Empty", "The least that the need can hold")
    start: amount("Start", "Its level when play begins", 100)
    rate: amount("Drain", "How much it loses in a second", 1)
    mood_weight: amount("Mood Weight", "How much it counts in the mood", 1, min=0)


class TermProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Term

    need: need_name("The need that makes this activity attractive")
    weight: amount("Weight", "The most that this adds to the score", 1)
    curve: EnumProperty(name="Curve", description="How the score follows the need", items=CURVES)
    invert: BoolProperty(name="Invert", description="Score most when the need is full")
    from_: fraction("From", "The fraction left at which the curve is highest", 0)
    to: fraction("To", "The fraction left at which the curve reaches zero", 1)
    exponent: amount("Exponent", "Higher stays low for longer", 2, min=0.01, max=100)
    at: fraction("At", "The fraction left at which it steps", 0.5)
    value: amount("Value", "The height of the step", 1)
    steepness: amount("Steepness", "How sharply the curve falls", 10, min=0.01, max=100)


class OptionProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Option

    name: option_name("Name", 'What places offer it as. "wander" and "schedule" need no place')
    base: amount("Base Score", "What it scores whatever the needs")
    terms: CollectionProperty(type=TermProperties)


class InterruptProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Interrupt

    need: need_name("The need to watch")
    when: EnumProperty(name="When", items=SIDES)
    at: amount("Level", "In the need's own units", 10)
    option: option_name("Activity", "Taken at once. If blank, any better one is")


class MindProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Mind
    own_fields = ("mood_weights", "reach")

    needs: CollectionProperty(type=NeedProperties)
    options: CollectionProperty(type=OptionProperties)
    interrupts: CollectionProperty(type=InterruptProperties)
    fallback: option_name("Fallback", "The activity to take when one's place closes")
    reach: length("Reach", "Places further away are not considered. Zero is no limit", 0)

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        weights = {it.name: tidy(it.mood_weight) for it in self.needs if it.mood_weight != 1}
        return {"mood_weights": weights, "reach": space.metres(self.reach) or None}

    def write_own(self, record: Any, space: Space, restoring: Any) -> None:
        self.reach = space.units(record.reach or 0)
        for row, need in zip(self.needs, record.needs, strict=True):
            row.start = need.max if need.start is None else need.start
            row.mood_weight = record.mood_weights.get(need.id, 1.0)


class ChoosingProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Choosing

    min_hold_seconds: seconds("Keep For", "How long an activity is kept, whatever beats it", 8)
    switch_margin: amount("Margin", "By how much another activity must beat it", 0.05, min=0)
    jitter: amount("Jitter", "The most that chance adds to a score or takes from it", 0.05, min=0)
    cost_weight: amount("Cost Weight", "How much a place's cost and distance count against it", 1)


class MoodTierProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = MoodTier

    name: StringProperty(name="Name", default="content")
    at: fraction("From Mood", "The lowest mood that has this name", 0)
    pace: amount("Pace", "Scales the walking speed in this mood", 1, min=0, max=10)


class DayProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Day

    seconds: amount("Day Length", "How long 24 hours take", 600, min=1, unit="TIME_ABSOLUTE")
    start_hour: hour("Start Hour", "The time of day when play begins", 8)


class RefillProperties(bpy.types.PropertyGroup):
    name: need_name("The need to refill")
    value: amount("Amount", "In the need's own units. A negative amount drains it", 10)


class StopProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Stop
    own_fields = ("place", "refills")

    hour: hour("Hour", "When to set out", 12)
    place: PointerProperty(
        type=bpy.types.Object,
        name="Place",
        description="Where to be until the next stop",
        poll=lambda _form, obj: obj.fieldwalk.role == PLACE,
    )
    refills: CollectionProperty(type=RefillProperties)

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        place = reading.id_of(self.place) if reading.holds(self.place) else ""
        return {"place": place, "refills": read_amounts(self.refills)}

    def write_own(self, record: Any, space: Space, restoring: Any) -> None:
        self.place = restoring.objects.get(record.place)
        write_amounts(self.refills, record.refills)


class PlaceProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Place
    own_fields = ("id", "position", "radius", "capacity", "refills")

    option: option_name("Activity", "What it offers. If blank, only schedules lead here")
    capacity: IntProperty(
        name="Capacity", description="How many it has room for. Zero is no limit", min=0
    )
    cost: amount("Cost", "Taken from its score, so that cheaper places fill first")
    opens: hour("Opens", "The hour from which it is offered")
    closes: hour("Closes", "The hour at which its visitors leave", 24)
    refills: CollectionProperty(type=RefillProperties)
    mood: amount("Mood", "Shifts the mood of those who are here", min=-1, max=1)
    trigger: trigger_name("One-Shot", "What visitors do here, now and then")

    def read_own(self, space: Space, reading: Any) -> dict[str, Any]:
        obj, matrix = self.id_data, world_matrix(self.id_data)
        return {
            "id": reading.id_of(obj),
            "position": space.point(matrix.translation),
            "radius": space.metres(obj.empty_display_size * abs(matrix.to_scale().x)),
            "capacity": self.capacity or None,
            "refills": read_amounts(self.refills),
        }

    def write_own(self, record: Any, space: Space, restoring: Any) -> None:
        show_as_place(self.id_data, space.units(record.radius))
        self.capacity = min(record.capacity or 0, MAX_CHARACTERS)
        write_amounts(self.refills, record.refills)
