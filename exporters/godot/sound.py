"""Buses, the sounds that play on them, ambience zones with their reverb, and sound triggers."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from engine_runtime.audio.engine_zones import plain_pieces
from engine_runtime.audio.occlusion import resolve
from engine_runtime.audio.reverb import PRESETS
from engine_runtime.level.audio import FULL_RANGE_HZ, Audio, BoxShape, Bus, Sound, SphereShape, Zone
from engine_runtime.level.level import source_id
from engine_runtime.records import encode

from .project import FOLDER, Project, stem_for
from .sound_files import IMPORTERS
from .text_scene import ROOT, Literal, TextScene, metadata, node_path, numbers, transform

_NO_ATTENUATION = 3  # speaker.gd does the fading.
_AMBIENCE = "Ambience"


class SoundNodes:
    def __init__(self, scene: TextScene, project: Project) -> None:
        self._scene, self._project, self._level = scene, project, project.given.level
        self._audio = audio = self._level.audio
        urls = {key: it.url for key, it in audio.sounds.items() if it.url}
        names = {urls[key]: key for key in sorted(urls, reverse=True)}  # Sounds may share a file.
        streams = {url: self._stream(key, url) for url, key in names.items()}
        self._streams = {key: streams[url] for key, url in urls.items()}
        self._has_interiors = any(zone.indoor_mix for zone in audio.zones)
        if audio.sounds or audio.zones:  # First, so that the buses are there before any sound.
            own = {"script": project.script(scene, "buses.gd"), "buses": self._buses()}
            scene.add(ROOT, "Buses", "Node", own)
        self._add_zones()
        self._add_speakers()
        self.one_shots = {key: self._add_sound("Sounds", key, key) for key in self._streams}

    def add_triggers(self, volumes: Mapping[str, str]) -> None:
        for trigger in self._audio.triggers:
            if trigger.volume in volumes and trigger.sound in self.one_shots:
                node = self._scene.add(volumes[trigger.volume], "Sound", "Node")
                own = {"sound": node_path(node, self.one_shots[trigger.sound])}
                settings = {"on": trigger.on, "at": trigger.at, "once": trigger.once}
                script = self._project.script(self._scene, "cue.gd")
                self._scene.set(node, {"script": script, **own, **settings})

    def _stream(self, key: str, url: str) -> Literal:
        suffix, content = PurePosixPath(url).suffix, self._project.bundle.assets[url]
        path = f"{FOLDER}/sounds/{stem_for(key)}{suffix}"
        self._project.add_imported(path, content, IMPORTERS[suffix], {})
        return self._scene.file("AudioStream", path)

    def _buses(self) -> list[dict[str, Any]]:
        audio, scene = self._audio, self._scene
        names = dict.fromkeys([*audio.buses, *(it.bus for it in audio.sounds.values())])
        buses: list[dict[str, Any]] = [
            {"name": it, "gain": audio.buses.get(it, Bus(id=it)).gain, "muted": it in audio.muted}
            for it in names
        ]
        for key in dict.fromkeys(it.sound for it in audio.zones if it.sound in audio.sounds):
            if self._has_interiors:
                dulling = scene.resource("AudioEffectLowPassFilter", resource_name=key)
                bus = {"name": self._bed_bus(key), "send": audio.sounds[key].bus}
                buses.append({**bus, "effect": dulling})
        for preset in dict.fromkeys(it.reverb_send.preset for it in audio.zones if it.reverb_send):
            buses.append({"name": _reverb_bus(preset), "effect": _reverb(scene, preset)})
        return buses

    def _bed_bus(self, key: str) -> str:
        """Each bed has its own where an interior may muffle it."""
        return f"Bed {key}" if self._has_interiors else self._audio.sounds[key].bus

    def _add_zones(self) -> None:
        audio, scene, project = self._audio, self._scene, self._project
        if not audio.zones:
            return
        own = {"script": project.script(scene, "ambience.gd")}
        mixer = scene.add(ROOT, _AMBIENCE, "Node3D", {**own, "muffled_hz": _muffled_hz(audio)})
        for zone in audio.zones:
            sound, interior = audio.sounds.get(zone.sound), zone.indoor_mix
            bus = sound and self._bed_bus(zone.sound)
            bed = {"stream": self._streams.get(zone.sound), "bus": bus, **_extent(zone)}
            bed |= metadata(id=zone.id, zone=source_id(zone.id), sound=zone.sound, bus=bus)
            bed |= metadata(crossfade=zone.crossfade, gain=zone.gain * sound.gain if sound else 0.0)
            bed |= metadata(priority=zone.priority, outside=interior and interior.outside)
            bed["script"] = project.script(scene, "loop.gd")
            scene.add(mixer, self._level.name_of(zone.id), "AudioStreamPlayer", bed, ["zones"])
            self._add_reverb(zone)

    def _add_reverb(self, zone: Zone) -> None:
        """Godot's own, so it also serves the game's sounds."""
        if not (reverb := zone.reverb_send):
            return
        scene, bus = self._scene, _reverb_bus(reverb.preset)
        own = {"priority": zone.priority, "monitoring": False, "reverb_bus_enabled": True}
        settings = {
            **own,
            "reverb_bus_name": bus,
            "reverb_bus_amount": min(max(reverb.amount, 0), 1),
        }
        name = self._level.name_of(zone.id)
        area = scene.add(scene.group("Reverb"), name, "Area3D", {**settings, **metadata(bus=bus)})
        for piece in (it.shape for it in plain_pieces(zone)):
            if isinstance(piece, SphereShape):
                middle = np.array(piece.center)
                shape = scene.resource("SphereShape3D", radius=abs(piece.radius))
            elif isinstance(piece, BoxShape):
                middle, size = np.add(piece.min, piece.max) / 2, np.subtract(piece.max, piece.min)
                shape = scene.resource("BoxShape3D", size=numbers("Vector3", np.abs(size)))
            scene.add(
                area, "Shape", "CollisionShape3D", {"transform": transform(middle), "shape": shape}
            )

    def _add_speakers(self) -> None:
        blocking = resolve(self._audio.occlusion)
        for speaker in (it for it in self._audio.speakers if it.sound in self._streams):
            name = self._level.name_of(speaker.id)
            node = self._add_sound("Speakers", name, speaker.sound)
            gain = min(max(speaker.gain, 0), 1) * self._audio.sounds[speaker.sound].gain
            own = {"transform": transform(speaker.position), "loops": True}
            own |= {"area_mask": 0, "gain": gain}  # Loops have no reverb.
            if speaker.lowpass_hz < FULL_RANGE_HZ:
                own["lowpass_hz"] = speaker.lowpass_hz
            if blocking.max_tests_per_tick:
                own |= {
                    "blocked_gain": blocking.attenuation,
                    "blocked_within": blocking.max_distance,
                    "look_seconds": blocking.interval_ms / 1000,
                }
            self._scene.set(node, own | metadata(id=speaker.id))

    def _add_sound(self, group: str, name: str, key: str) -> str:
        scene, sound = self._scene, self._audio.sounds[key]
        own = {"stream": self._streams[key], "bus": sound.bus, "attenuation_model": _NO_ATTENUATION}
        own |= {
            "max_db": 6.0,
            "attenuation_filter_db": 0.0,
            "panning_strength": float(sound.positional),
        }
        own |= {"script": self._project.script(scene, "speaker.gd"), **_falloff(sound)}
        own |= {
            "muffled_hz": _muffled_hz(self._audio),
            **metadata(bus=sound.bus, data=_data(sound)),
        }
        node = scene.add(scene.group(group), name, "AudioStreamPlayer3D", own)
        if self._has_interiors and sound.positional:
            scene.set(node, {"ambience": node_path(node, _AMBIENCE)})
        return node


def _data(sound: Sound) -> Any:
    return {key: value for key, value in encode(sound).items() if key != "url"}


def _falloff(sound: Sound) -> dict[str, Any]:
    fade = sound.falloff
    own = {"gain": sound.gain, "curve": fade.curve if sound.positional else "none"}
    return own | {"near": fade.min_distance, "far": fade.max_distance}


def _muffled_hz(audio: Audio) -> float:
    return resolve(audio.occlusion).lowpass_hz


def _extent(zone: Zone) -> Mapping[str, Any]:
    shape = zone.shape
    if isinstance(shape, SphereShape):
        return metadata(center=numbers("Vector3", shape.center), radius=shape.radius)
    if isinstance(shape, BoxShape):
        return metadata(min=numbers("Vector3", shape.min), max=numbers("Vector3", shape.max))
    points = shape.corners.reshape(-1, 3)
    low, high = (numbers("Vector3", it) for it in (points.min(axis=0), points.max(axis=0)))
    return metadata(min=low, max=high, corners=numbers("PackedVector3Array", points))


def _reverb_bus(preset: str) -> str:
    return f"Reverb {PRESETS[preset].label}"


def _reverb(scene: TextScene, preset: str) -> Literal:
    """Godot's has no time. Its combs of about 31 ms feed back 0.7 to 0.98, by the room's size."""
    _, seconds, delay, dull_hz = PRESETS[preset]
    size = min(max((10 ** (-3 * 0.031 / seconds) - 0.7) / 0.28, 0), 1)
    return scene.resource(
        "AudioEffectReverb",
        predelay_msec=max(20.0, 1000 * delay),
        predelay_feedback=0.0,
        room_size=round(size, 3),
        damping=round(min(1, dull_hz / 6000), 3),
        dry=0.0,
        wet=0.5,
    )
