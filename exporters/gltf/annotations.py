"""The nodes of level.glb that draw nothing: markers, volumes and zones."""

from collections.abc import Iterator, Sequence

import numpy as np

from bake.gltf import JsonObject
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.level import Level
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
    field = ZoneField.of(level.audio.zones)
    for zone, middle in zip(
        level.audio.zones, ((field.low + field.high).T / 2).tolist(), strict=True
    ):
        yield _empty(level, zone.id, zone, middle)


def _empty(level: Level, identifier: str, record: Record, point: Sequence[float]) -> JsonObject:
    return {"name": level.name_of(identifier), "translation": list(point), "extras": encode(record)}
