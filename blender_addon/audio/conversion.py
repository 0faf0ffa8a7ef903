"""A scene's audio to the Level, and back."""

import json
from typing import Any

import bpy

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from engine_runtime.audio.occlusion import resolve
from engine_runtime.errors import Problem
from engine_runtime.ground.ground import Ground
from engine_runtime.level.audio import (
    ANY_MATERIAL,
    OF_MESH,
    Audio,
    Occlusion,
    Trigger,
    VoiceBudget,
)

from .floors import read_floors, restored_material, surface_of
from .library import AMBIENCE_BUS, EFFECTS_BUS, restore_sound, restored_sound, sound_id
from .properties.sounds import SURFACES
from .speakers import read_speakers, restore_speaker, shared_sound
from .zones import ROLE as ZONE_ROLE
from .zones import read_zones, restore_zones


def start(scene: bpy.types.Scene) -> None:
    for name in (AMBIENCE_BUS, EFFECTS_BUS, "music"):
        scene.fieldwalk_audio.buses.add().name = name


def read(reading: Reading, ground: Ground | None = None) -> None:
    settings = reading.scene.fieldwalk_audio
    zones = read_zones(reading, ground or Ground.of(reading.level))
    speakers = read_speakers(reading)
    triggers, footsteps = _read_triggers(reading), _read_footsteps(reading)
    for sound in bpy.data.sounds:
        if sound.use_fake_user:  # Kept for the game's own code to play.
            sound_id(reading, sound)
    _warn_of_instances(reading)
    if len(speakers) > settings.max_voices:
        cause = f"There are {len(speakers)} speakers and only {settings.max_voices} voices"
        reading.warn(reading.scene, cause, "Raise Most Voices under Sound > Voices")
    audio = Audio(
        sounds=reading.level.audio.sounds,
        buses={bus.name: bus.to_record(reading.space) for bus in settings.buses},
        muted=tuple(bus.name for bus in settings.buses if bus.muted),
        zones=zones,
        speakers=speakers,
        triggers=triggers,
        footsteps=footsteps,
        floors=tuple(read_floors(reading, _stepped_on(reading.scene))),
        occlusion=settings.use_occlusion and _read_occlusion(reading, settings),
        voices=VoiceBudget(
            **settings.read_fields(VoiceBudget, reading.space),
            overflow="reject" if settings.overflow == "REJECT" else "steal-lowest",
        ),
        extra=json.loads(settings.extra or "{}"),
    )
    reading.update(audio=audio)


def _read_occlusion(reading: Reading, settings: Any) -> Occlusion:
    interval = round(settings.occlusion_interval * 1000, 3)
    return Occlusion(interval_ms=interval, **settings.read_fields(Occlusion, reading.space))


def _read_triggers(reading: Reading) -> tuple[Trigger, ...]:
    return tuple(
        row.to_record(reading.space, volume=reading.id_of(obj), sound=key)
        for obj in reading.objects("volume")
        for row in obj.fieldwalk_triggers
        if (key := sound_id(reading, row.sound))
    )


def _read_footsteps(reading: Reading) -> dict[str, tuple[str, ...]]:
    footsteps: dict[str, tuple[str, ...]] = {}
    for row in reading.scene.fieldwalk_audio.footsteps:
        if row.surface == "MATERIAL" and not row.material:
            cause = "One of its footsteps is for a material, and names none"
            reading.warn(reading.scene, cause, "Choose one, under Sound > Footsteps")
        elif key := sound_id(reading, row.sound):
            surface = ANY_MATERIAL if row.surface == "ANY" else row.surface.lower()
            surface = surface_of(row.material) if row.surface == "MATERIAL" else surface
            footsteps[surface] = (*footsteps.get(surface, ()), key)
    return footsteps


def _stepped_on(scene: bpy.types.Scene) -> dict[bpy.types.Material, str]:
    rows = (it for it in scene.fieldwalk_audio.footsteps if it.surface == "MATERIAL" and it.sound)
    return {row.material: surface_of(row.material) for row in rows if row.material}


def _warn_of_instances(reading: Reading) -> None:
    sounding = {
        collection.session_uid
        for collection in {obj.instance_collection for obj in reading.objects("")} - {None}
        for obj in list(collection.all_objects)
        if obj.type == "SPEAKER" or obj.fieldwalk.role == ZONE_ROLE
    }
    for obj in reading.objects("") if sounding else ():
        if obj.instance_collection and obj.instance_collection.session_uid in sounding:
            cause = "The speakers and zones inside a collection instance are not heard"
            reading.warn(obj, cause, "Add them to the level itself")


def restore(restoring: Restoring) -> None:
    audio, settings = restoring.level.audio, restoring.scene.fieldwalk_audio
    settings.buses.clear()
    for name in dict.fromkeys([*(bus.id for bus in audio.buses.values()), *audio.muted]):
        bus = settings.buses.add()
        bus.name, bus.muted = name, name in audio.muted
        bus.gain = next((known.gain for known in audio.buses.values() if known.id == name), 1.0)
    copies = {s.sound for s in audio.speakers if shared_sound(s, audio.sounds) != s.sound}
    for key, sound in audio.sounds.items():
        if key not in copies:
            restore_sound(restoring, key, sound)
    restore_zones(restoring)
    for speaker in audio.speakers:
        restore_speaker(restoring, speaker)
    _restore_one_shots(restoring)
    _restore_budgets(restoring, settings)
    settings.extra = json.dumps(audio.extra) if audio.extra else ""


def _restore_one_shots(restoring: Restoring) -> None:
    def leave_out(place: str, cause: str) -> None:
        restoring.problems.append(Problem("warning", place, cause, "Add its sound again"))

    for trigger in restoring.level.audio.triggers:
        if volume := restoring.objects.get(trigger.volume):
            row = volume.fieldwalk_triggers.add()
            row.from_record(trigger, restoring.space)
            row.sound = restored_sound(restoring, trigger.sound)
        else:
            leave_out(trigger.volume, "A sound's trigger names a volume that the level lacks")
    for material, keys in restoring.level.audio.footsteps.items():
        surface = "ANY" if material == ANY_MATERIAL else material.upper()
        if of_mesh := material.startswith(OF_MESH) and restored_material(restoring, material):
            surface = "MATERIAL"
        elif surface == "MATERIAL" or surface not in (item[0] for item in SURFACES):
            leave_out(material, "Footsteps name a surface that Fieldwalk does not know")
            continue
        for key in keys:
            row = restoring.scene.fieldwalk_audio.footsteps.add()
            row.surface, row.sound = surface, restored_sound(restoring, key)
            row.material = of_mesh or None


def _restore_budgets(restoring: Restoring, settings: Any) -> None:
    audio = restoring.level.audio
    settings.write_fields(audio.voices, restoring.space)
    settings.overflow = "REJECT" if audio.voices.overflow == "reject" else "STEAL"
    settings.use_occlusion = bool(audio.occlusion)
    occlusion = resolve(audio.occlusion or Occlusion())
    settings.write_fields(occlusion, restoring.space)
    settings.occlusion_interval = occlusion.interval_ms / 1000
