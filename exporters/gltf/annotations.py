"""The nodes of level.glb that draw nothing: the sun, markers, volumes and zones."""

from collections.abc import Iterator, Sequence

import numpy as np

from bake.gltf import Document, JsonObject
from bake.gltf.transforms import quaternions
from engine_runtime.colour import hex_to_linear
from engine_runtime.level import Level
from engine_runtime.level.audio import SphereShape
from engine_runtime.level.lighting import Sun
from engine_runtime.records import Floats, Record, encode

_LIGHTS = "KHR_lights_punctual"


def sun_node(document: Document, sun: Sun) -> JsonObject:
    """Its intensity is Blender's strength, which lights a real-time viewer as it does EEVEE."""
    light = {
        "name": "Sun",
        "type": "directional",
        "color": [round(channel, 6) for channel in hex_to_linear(sun.color)],
        "intensity": max(0.0, sun.strength),
    }
    document.json["extensions"] = {_LIGHTS: {"lights": [light]}}
    document.use_extension(_LIGHTS)

    rotation = quaternions(light_basis(sun)[None])[0].round(8).tolist()
    return {"name": "Sun", "rotation": rotation, "extensions": {_LIGHTS: {"light": 0}}}


def light_basis(sun: Sun) -> Floats:
    back = -np.array(sun.direction)  # A light shines along its -Z.
    back = back / length if (length := np.linalg.norm(back)) > 0 else np.array([0.0, 1.0, 0.0])
    right = np.cross((0, 1, 0) if abs(back[1]) < 0.999 else (0, 0, 1), back)
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(back, right), back], axis=1)


def marker_nodes(level: Level) -> Iterator[JsonObject]:
    for marker in level.document.markers:
        node = _empty(level, marker.id, marker, marker.position.point)
        if half := (marker.rotation_y or 0) / 2:
            node["rotation"] = np.round([0, np.sin(half), 0, np.cos(half)], 8).tolist()
        yield node
    for note in level.document.annotations:
        yield _empty(level, note.id, note, note.position.point)


def volume_nodes(level: Level) -> Iterator[JsonObject]:
    for volume in level.document.volumes:
        yield _empty(level, volume.id, volume, volume.center.point)


def zone_nodes(level: Level) -> Iterator[JsonObject]:
    for zone in level.audio.zones:
        shape = zone.shape
        ends = [shape.center] if isinstance(shape, SphereShape) else [shape.min, shape.max]
        yield _empty(level, zone.id, zone, np.mean(ends, axis=0).tolist())


def _empty(level: Level, identifier: str, record: Record, point: Sequence[float]) -> JsonObject:
    return {"name": level.name_of(identifier), "translation": list(point), "extras": encode(record)}
