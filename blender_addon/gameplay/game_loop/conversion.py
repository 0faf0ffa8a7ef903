"""The game loop to the Level, and back."""

from dataclasses import replace
from typing import Any

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.gameplay.stand_in_objects import read_actors, restore_actor
from blender_addon.objects.markers.properties import VOLUME
from blender_addon.objects.props.grounding import restore_grounded, store_grounded
from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.game_loop import GameLoop
from engine_runtime.play.game_loop.checks import loop_problems

from .properties.objects import COLLECTION, PICKUP, TARGET

_GROUNDED = "groundedLoop"


def read(reading: Reading) -> None:
    parts: dict[str, Any] = {
        "pickups": tuple(record for _, record in read_actors(reading, PICKUP)),
        "targets": tuple(record for _, record in read_actors(reading, TARGET)),
        "banks": _read_volumes(reading, "bank"),
        "hazards": _read_volumes(reading, "hazard"),
    }
    settings = reading.scene.fieldwalk_loop
    if not (any(parts.values()) or settings.abilities or settings.changes):
        return
    try:
        loop = settings.to_record(reading.space, reading)
    except InputError as error:
        loop = GameLoop()
        reading.error(reading.scene, f"Game Loop, {error.place}: {error.cause}", error.cure)
    reading.update(game_loop=replace(loop, **parts))
    store_grounded(reading, _GROUNDED, [*reading.objects(PICKUP), *reading.objects(TARGET)])


def restore(restoring: Restoring) -> None:
    if not (loop := restoring.level.game_loop):
        return
    restoring.problems += loop_problems(restoring.level)
    restoring.scene.fieldwalk_loop.from_record(loop, restoring.space, restoring)
    for role, records in ((PICKUP, loop.pickups), (TARGET, loop.targets)):
        for record in records:
            restore_actor(restoring, record, role, COLLECTION)
    for kind, parts in (("bank", loop.banks), ("hazard", loop.hazards)):
        for part in parts:
            if obj := restoring.objects.get(part.volume):
                setattr(obj.fieldwalk_loop_volume, f"use_{kind}", True)
                getattr(obj.fieldwalk_loop_volume, kind).from_record(
                    part, restoring.space, restoring
                )
    restore_grounded(restoring, _GROUNDED)


def _read_volumes(reading: Reading, kind: str) -> tuple[Any, ...]:
    known = {volume.id for volume in reading.level.document.volumes}
    return tuple(
        getattr(obj.fieldwalk_loop_volume, kind).to_record(reading.space, reading)
        for obj in reading.objects(VOLUME)
        if getattr(obj.fieldwalk_loop_volume, f"use_{kind}") and reading.id_of(obj) in known
    )
