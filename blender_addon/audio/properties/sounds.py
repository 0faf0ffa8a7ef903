"""What sounds, speakers, volumes and the scene store about audio."""

from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    IntProperty,
    PointerProperty,
)

from blender_addon.audio.library import sound_property
from blender_addon.core.properties.makers import (
    any_number,
    choice,
    count,
    fraction,
    hidden_text,
    length_in_metres,
    number,
    on_change,
    switch,
    text,
)
from blender_addon.core.properties.mirror import Mirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from blender_addon.core.ui.base import setting_changed
from engine_runtime.level.audio import (
    FULL_RANGE_HZ,
    Bus,
    Duck,
    Falloff,
    Occlusion,
    Sound,
    Trigger,
    VoiceBudget,
)

UNLIMITED_DISTANCE = 1e30  # Blender's speakers start with the largest float as their maximum.
_MOST_FLAGS = 31

SURFACES = (
    ("ANY", "Anything Else", "Wherever no other row applies"),
    ("ROAD", "Road", "On a road"),
    ("PROP", "Prop", "On top of a prop"),
    ("WATER", "Water", "In water"),
    *(
        (name.upper(), name, f"Where the ground's material is {name}")
        for name in ("Grass", "Sand", "Snow", "Rock", "Ash", "Highland", "Slate")
    ),
    ("MATERIAL", "Material", "On the faces of a mesh that have one material"),
)
EVENTS = (
    ("ENTER", "Enter", "When the player enters the volume"),
    ("LEAVE", "Leave", "When the player leaves the volume"),
)
ORIGINS = (
    ("LISTENER", "Listener", "From where the player is then"),
    ("VOLUME", "Volume", "From the middle of the volume"),
)


def gain(name: str, description: str) -> Any:
    return number(name, description, 1, soft_max=1, max=16, subtype="FACTOR")


def _bus_names(_owner: Any, context: bpy.types.Context, _text: str) -> list[str]:
    return [bus.name for bus in context.scene.fieldwalk_audio.buses]


_flag_items: list[tuple[str, str, str, int]] = []  # Blender borrows their text, so keep it alive.


def _bus_flags(_owner: Any, _context: Any) -> list[tuple[str, str, str, int]]:
    buses = bpy.context.scene.fieldwalk_audio.buses[:_MOST_FLAGS]
    items = [(bus.name, bus.name, "Duck this bus", 1 << n) for n, bus in enumerate(buses)]
    if items != _flag_items:
        _flag_items[:] = items
    return _flag_items


def _get_ducks(settings: Any) -> int:
    flags = _bus_flags(settings, None)
    return sum(flag for name, _, _, flag in flags if name in settings.ducked_buses)


def _set_ducks(settings: Any, chosen: int) -> None:
    settings.ducked_buses.clear()
    for name, _, _, flag in _bus_flags(settings, None):
        if chosen & flag:
            settings.ducked_buses.add().name = name


class BusNameProperties(bpy.types.PropertyGroup):
    pass


@on_change(setting_changed)
class SoundProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Sound
    own_fields = ("url", "falloff", "duck")
    renamed = {"id": "id", "use_max_voices": "limit_voices", "curve": "falloff"}
    renamed |= {"amount": "duck_amount", "seconds": "duck_seconds"}
    absent_at_zero = ("duck_seconds",)
    unknown_in = "extra"

    id: text("Id", "What games and play scripts call this sound")
    bus: text(
        "Bus",
        "The bus it is mixed through. Empty means ambience for zones and speakers, and else sfx",
        search=_bus_names,
    )
    gain: gain("Gain", "How loud the sound is, wherever it plays")
    loop: switch("Loop", "Tell the game that it loops. Zones and speakers always do")
    positional: switch("Positional", "Fade with distance, and come from a direction")
    falloff: choice(
        "Falloff",
        "How the sound fades between the two distances",
        items=(
            ("LINEAR", "Linear", "Fade evenly"),
            ("INVERSE", "Inverse", "Fade quickly at first, as real sound does"),
            ("NONE", "None", "As loud at any distance"),
        ),
    )
    min_distance: length_in_metres(
        "Full Within", "Nearer, the sound is at full gain", Falloff.min_distance
    )
    max_distance: length_in_metres(
        "Silent Beyond", "Further, the sound is silent", Falloff.max_distance
    )
    priority: any_number("Priority", "When voices run out, the lowest is stolen", step=100)
    limit_voices: switch("Limit Voices", "Limit how often it plays at once")
    max_voices: count("Most Voices", "How often it may play at once", default=4, min=0)
    ducked_buses: CollectionProperty(type=BusNameProperties)
    ducks: choice(
        "Ducks",
        "The buses that are turned down while this plays as a one-shot",
        items=_bus_flags,
        get=_get_ducks,
        set=_set_ducks,
        options={"ENUM_FLAG"},
    )
    duck_amount: fraction("Amount", "How much of the buses' level is taken away", Duck.amount)
    duck_seconds: any_number(
        "Hold",
        "How long the buses stay down. Zero means for the length of the sound",
        min=0,
        subtype="TIME_ABSOLUTE",
    )
    extra: hidden_text()

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        buses = tuple(bus.name for bus in self.ducked_buses)
        return {
            "falloff": Falloff(**self.read_fields(Falloff, space)),
            "duck": Duck(buses=buses, **self.read_fields(Duck, space)) if buses else None,
        }

    def write_own(self, record: Sound, space: Space, restoring: Restoring | None) -> None:
        self.write_fields(record.falloff, space)
        if record.duck:
            self.write_fields(record.duck, space)
            for bus in record.duck.buses:
                self.ducked_buses.add().name = bus


def sound_settings_of(sound: bpy.types.Sound) -> SoundProperties:
    return sound.fieldwalk_sound


def _rename_bus(bus: Any, wanted: str, old: str, is_set: bool) -> str:
    """Keep names distinct, and keep sounds on their bus."""
    taken = {other.name for other in bus.id_data.fieldwalk_audio.buses if other != bus}
    name = stem = wanted or old or "bus"
    count = 1
    while name in taken:
        count += 1
        name = f"{stem}-{count}"
    for sound in bpy.data.sounds if is_set and old else ():
        settings = sound.fieldwalk_sound
        if sound.is_editable and settings.bus == old:
            settings.bus = name
        if sound.is_editable and old in settings.ducked_buses:
            settings.ducked_buses[old].name = name
    return name


@on_change(setting_changed)
class BusProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Bus

    name: text("Name", "What sounds call the bus", set_transform=_rename_bus)
    gain: gain("Gain", "Where the player's slider for this bus starts")
    muted: switch("Mute", "Silence the bus")


@on_change(setting_changed)
class FootstepProperties(bpy.types.PropertyGroup):
    surface: choice("On", "What the player walks on", items=SURFACES)
    material: PointerProperty(type=bpy.types.Material, name="Material")
    sound: sound_property(description="The sound of a step. Rows for one surface take turns")


@on_change(setting_changed)
class TriggerProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Trigger
    own_fields = ("sound",)

    sound: sound_property()
    on: choice("When", "When the sound plays", items=EVENTS)
    at: choice(
        "From",
        "Where the sound comes from",
        items=ORIGINS,
    )
    once: switch("Only Once", "Play the first time only")


def _set_own_range(settings: Any, wanted: bool) -> None:
    speaker = settings.id_data
    if not wanted:
        speaker.distance_max = speaker.bl_rna.properties["distance_max"].default
    elif speaker.sound:
        speaker.distance_reference = speaker.sound.fieldwalk_sound.min_distance
        speaker.distance_max = speaker.sound.fieldwalk_sound.max_distance


@on_change(setting_changed)
class SpeakerProperties(bpy.types.PropertyGroup):
    own_range: switch(
        "Own Range",
        "Use this speaker's distances instead of its sound's",
        get=lambda settings: settings.id_data.distance_max < UNLIMITED_DISTANCE,
        set=_set_own_range,
    )
    lowpass: any_number(
        "Low-Pass",
        "Muffle the sound above this frequency, in hertz",
        default=FULL_RANGE_HZ,
        min=10,
        max=FULL_RANGE_HZ,
        step=10000,
        precision=0,
    )


@on_change(setting_changed, but="active_sound")
class AudioProperties(Mirror, bpy.types.PropertyGroup):
    renamed = {
        "max_tests_per_tick": "occlusion_tests",
        "attenuation": "occlusion_gain",
        "lowpass_hz": "occlusion_lowpass",
        "max_distance": "occlusion_distance",
        "max_total": "max_voices",
    }
    own_fields = ("overflow",)

    active_sound: IntProperty(name="Active Sound", options=set())
    buses: CollectionProperty(type=BusProperties)
    footsteps: CollectionProperty(type=FootstepProperties)
    show_zones: switch("Outlines", "Outline every zone, not only the selected", default=True)
    show_map: switch("Mix Map", "Colour the ground by what is heard at ear height")

    use_occlusion: switch(
        "Occlusion", "Muffle speakers that are behind a wall or a door", default=True
    )
    occlusion_tests: count(
        "Tests a Tick",
        "The most speakers that are tested in one tick",
        default=int(Occlusion.max_tests_per_tick),
        min=0,
    )
    occlusion_interval: any_number(
        "Interval",
        "The least time between two tests of one speaker",
        default=Occlusion.interval_ms / 1000,
        min=0,
        subtype="TIME_ABSOLUTE",
    )
    occlusion_gain: fraction(
        "Blocked Gain", "How much of a blocked speaker's level is left", Occlusion.attenuation
    )
    occlusion_lowpass: any_number(
        "Low-Pass",
        "A blocked speaker, or what is outside an interior, is muffled above this many hertz",
        default=Occlusion.lowpass_hz,
        min=10,
        soft_max=FULL_RANGE_HZ,
        step=10000,
        precision=0,
    )
    occlusion_distance: length_in_metres(
        "Within", "Speakers further away are never blocked", Occlusion.max_distance
    )

    max_voices: count(
        "Most Voices",
        "How many speakers and one-shots may play at once. Zones take no voice",
        default=int(VoiceBudget.max_total),
        min=0,
    )
    overflow: choice(
        "When Full",
        "What happens to a sound that finds no free voice",
        items=(
            ("STEAL", "Steal", "Stop the oldest of the lowest priority, unless that is higher"),
            ("REJECT", "Reject", "Do not play the new sound"),
        ),
    )
    extra: hidden_text()


def audio_of(scene: bpy.types.Scene) -> AudioProperties:
    return scene.fieldwalk_audio
