"""The nodes of level.glb that draw nothing: the camera, markers, zones, and what a game runs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bake.gltf import Document, JsonObject
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.level import Level
from engine_runtime.level.gameplay.characters import Character, Characters
from engine_runtime.level.gameplay.game_loop import GameLoop, Placed
from engine_runtime.level.gameplay.traffic import Car
from engine_runtime.play.walking.box_walker import EYE_HEIGHT
from engine_runtime.records import Record, encode
from engine_runtime.world import World

_NEAR = 0.1


def camera_node(document: Document, world: World) -> JsonObject:
    """At the player's eye, where play starts."""
    (x, y, z), heading = world.start
    lens = {"yfov": round(math.radians(60), 6), "znear": _NEAR}
    camera = document.add("cameras", {"name": "Camera", "type": "perspective", "perspective": lens})
    eye = np.round([x, y + EYE_HEIGHT, z], 6).tolist()
    # A heading faces +Z, and a camera looks along -Z.
    return {"name": "Camera", "camera": camera, "translation": eye, **_turned(heading + math.pi)}


def settings_of(level: Level) -> JsonObject:
    """What belongs to no node, as level.json has it."""
    loop, traffic, characters = level.game_loop, level.traffic, level.characters
    parts = {
        "player": level.player,
        "groundLayers": level.ground_layers,
        "models": level.models,
        "instanceSets": tuple(replace(it, tiles=()) for it in level.instance_sets),
        "audio": replace(level.audio, zones=(), speakers=()),
        "gameLoop": loop and replace(loop, pickups=(), targets=()),
        "traffic": traffic and replace(traffic, cars=()),
        "characters": characters and replace(characters, cast=(), places=()),
    }
    return {key: encode(part) for key, part in parts.items() if part}


def gameplay_nodes(level: Level) -> dict[str, list[JsonObject]]:
    """By group."""
    loop, characters = level.game_loop or GameLoop(), level.characters or Characters()
    turned: dict[str, Sequence[Placed | Car | Character]] = {
        "Pickups": loop.pickups,
        "Targets": loop.targets,
        "Cars": level.traffic.cars if level.traffic else (),
        "Characters": characters.cast,
    }
    return {
        "Speakers": [_empty(level, it.id, it, it.position) for it in level.audio.speakers],
        "Routes": [_empty(level, it.id, it, it.points[0]) for it in level.routes],
        "Places": [_empty(level, it.id, it, it.position) for it in characters.places],
    } | {
        name: [_empty(level, it.id, it, it.position) | _turned(it.rotation_y) for it in things]
        for name, things in turned.items()
    }


def marker_nodes(level: Level) -> Iterator[JsonObject]:
    for marker in level.document.markers:
        yield _empty(level, marker.id, marker, marker.position.point) | _turned(
            marker.rotation_y or 0
        )
    for note in level.document.annotations:
        yield _empty(level, note.id, note, note.position.point)


def path_nodes(level: Level) -> Iterator[JsonObject]:
    for path in level.document.paths:
        yield _empty(level, path.id, path, path.points[0].point if path.points else (0, 0, 0))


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


def _turned(angle: float) -> JsonObject:
    turn = np.round([0, np.sin(angle / 2), 0, np.cos(angle / 2)], 8).tolist()
    return {"rotation": turn} if angle else {}
