"""Blender's Speaker objects, as loops at a point."""

from dataclasses import replace

import bpy

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import tidy
from engine_runtime.level.audio import FARTHEST, Sound, Speaker

from .library import AMBIENCE_BUS, put_sound, restored_sound, sound_id

ROLE = "speaker"
COLLECTION = "Audio"


def speaker_range(speaker: bpy.types.Speaker) -> tuple[float, float] | None:
    """Where it starts to fade and where it is silent. None if it does not fade."""
    settings = speaker.sound.fieldwalk_sound if speaker.sound else None
    if not settings or not settings.positional or settings.falloff == "NONE":
        return None
    if speaker.fieldwalk_speaker.own_range:
        return speaker.distance_reference, speaker.distance_max
    return settings.min_distance, settings.max_distance


def read_speakers(reading: Reading) -> tuple[Speaker, ...]:
    # One from Blender's own Add menu has no role, and counts all the same.
    objects = [obj for role in (ROLE, "") for obj in reading.objects(role) if obj.type == "SPEAKER"]
    speakers = [_read_speaker(reading, obj) for obj in sorted(objects, key=reading.id_of)]
    return tuple(speaker for speaker in speakers if speaker)


def _read_speaker(reading: Reading, obj: bpy.types.Object) -> Speaker | None:
    data, identifier = obj.data, reading.id_of(obj)
    if data.muted:
        return None
    key = sound_id(reading, data.sound, AMBIENCE_BUS)
    if key is None:
        reading.warn(obj, "The speaker has no sound", "Choose one in the Speaker panel")
        return None
    if data.pitch != 1 or data.cone_angle_inner < 360:
        cause = "A level's speakers have no pitch and no cone, so both are left out"
        reading.warn(obj, cause, "Set Pitch to 1 and the cone's angles to 360°")
    position = reading.space.point(world_matrix(obj).translation)
    if not all(abs(value) <= FARTHEST for value in position):
        reading.error(obj, "The speaker is too far from the origin", "Move it")
        return None
    sound = replace(reading.level.audio.sounds[key], loop=True)
    put_sound(reading, sound)
    if data.fieldwalk_speaker.own_range:
        # In the engine a range belongs to a sound, so this speaker gets a copy of its own.
        near, far = map(reading.space.metres, (data.distance_reference, data.distance_max))
        falloff = replace(sound.falloff, min_distance=near, max_distance=far)
        sound = replace(sound, id=f"{key}/{identifier}", falloff=falloff)
        put_sound(reading, sound)
    return Speaker(
        id=identifier,
        sound=sound.id,
        position=position,
        gain=tidy(data.volume),
        lowpass_hz=tidy(data.fieldwalk_speaker.lowpass),
    )


def shared_sound(speaker: Speaker, sounds: dict[str, Sound]) -> str:
    """The library's sound, for a speaker that plays a copy of it with a range of its own."""
    original = speaker.sound.removesuffix(f"/{speaker.id}")
    return original if {original, speaker.sound} <= sounds.keys() else speaker.sound


def restore_speaker(restoring: Restoring, speaker: Speaker) -> None:
    sounds = restoring.level.audio.sounds
    data, key = (
        bpy.data.speakers.new(restoring.level.name_of(speaker.id)),
        shared_sound(speaker, sounds),
    )
    data.sound, data.volume = restored_sound(restoring, key), speaker.gain
    data.fieldwalk_speaker.lowpass = speaker.lowpass_hz
    if key != speaker.sound:
        falloff = sounds[speaker.sound].falloff
        data.distance_reference = restoring.space.units(falloff.min_distance)
        data.distance_max = restoring.space.units(falloff.max_distance)
    restoring.new_object(speaker.id, ROLE, collection=COLLECTION, data=data, point=speaker.position)
