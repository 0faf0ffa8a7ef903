"""The nodes of level.glb that draw nothing: markers, volumes and zones."""

from collections.abc import Iterator, Sequence

import numpy as np

from bake.gltf import JsonObject
from engine_runtime.level import Level
from engine_runtime.level.audio import SphereShape
from engine_runtime.records import Record, encode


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
