"""Interiors, meshes and reverb, for an engine whose zones are only spheres and boxes."""

from collections.abc import Iterator
from dataclasses import replace

from engine_runtime.audio.engine_zones import fitted_zones, needs_fitting
from engine_runtime.errors import Problem
from engine_runtime.level import Level, LoadedLevel
from engine_runtime.level.audio import MeshShape
from engine_runtime.level.level import source_id


def with_fitted_zones(loaded: LoadedLevel) -> LoadedLevel:
    audio = loaded.level.audio
    fitted = fitted_zones(audio.zones) if needs_fitting(audio.zones) else None
    return replace(loaded, level=replace(loaded.level, audio=replace(audio, fitted_zones=fitted)))


def zone_problems(level: Level, engine: str) -> Iterator[Problem]:
    for key, zone in {source_id(zone.id): zone for zone in level.audio.zones}.items():
        losses = ["has no reverb"] * bool(zone.reverb_send)
        if zone.indoor_mix:
            losses.append("makes the zones outside quieter but not muffled, and no other sound")
        if isinstance(zone.shape, MeshShape):
            losses.append("has its shape only roughly, as upright boxes")
        if losses:
            cause = f"In {engine} this zone {'; it '.join(losses)}"
            cure = "Accept that, or do it in the game from level.json's audio.zones"
            yield Problem("warning", level.name_of(key), cause, cure, key)
