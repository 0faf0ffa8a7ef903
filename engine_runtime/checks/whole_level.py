"""Faults that no single record can see: dangling references, repeated ids, and limits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.tracks import chain_of
from engine_runtime.instances.instances import catalog_id
from engine_runtime.level.instance_sets import MAX_TILES, MOST_INLINE
from engine_runtime.level.level import Level, source_id
from engine_runtime.level.lighting import MAX_LAMPS
from engine_runtime.level.placements import Placements
from engine_runtime.lod.variants import switch_distances
from engine_runtime.records import Record
from engine_runtime.records.base import stored_fields
from engine_runtime.records.walk import Keys, json_path, records_in

LARGEST_NUMBER = 1e9
MAX_PLACEMENTS = 500_000
MAX_MODELS = 20_000

_FEWER = {
    "placements": "Make fewer, or let one object or a scatter make them: "
    f"over {MOST_INLINE:,} from one do not count",
    "models": "Share meshes between objects, or split the level",
}
_OTHER_ID = "Give one of them another id"
_SMALLER = f"Keep it between -{LARGEST_NUMBER:,.0f} and {LARGEST_NUMBER:,.0f}"


def level_problems(level: Level) -> list[Problem]:
    """The errors. A level that has none is safe to hand to the rules and the targets."""
    records = list(records_in(level))
    found = [
        *_beyond_limits(level, records),
        *_repeated_ids(level, records),
        *_dangling(level),
        *_bad_movers(level),
        *_bad_variants(level),
    ]
    return list(dict.fromkeys(found))


def error_at(level: Level, keys: Keys, cause: str, cure: str) -> Problem:
    """Placed at the authored object where the level names one, and at the path otherwise."""
    subject = _subject(level, keys)
    place = level.names.get(subject) or json_path(keys)
    return Problem("error", place, cause, cure, subject)


def placed_example(level: Level, model: str) -> str:
    """The id of an object that shows the model, to select for a problem with it."""
    placed = level.placements
    if model in placed.models:
        return source_id(placed.ids[placed.models.index(model)])
    owners = (it.id for it in level.instance_sets if any(s.model == model for s in it.species))
    return next(owners, model)


def _subject(level: Level, keys: Keys) -> str:
    if keys[:1] == ("models",) and len(keys) > 1:
        return placed_example(level, str(keys[1]))
    held: Any = level
    for key in keys:
        if isinstance(held, Record):
            key = next(item.name for item in stored_fields(type(held)) if item.key == key)
            held = vars(held)
        if isinstance(held, Placements):
            return source_id(held.ids[int(key)])
        held = held[key]
        if isinstance(identifier := getattr(held, "id", None), str):
            return source_id(identifier)
    return ""


def _beyond_limits(level: Level, records: list[tuple[Keys, Record]]) -> Iterator[Problem]:
    for key, limit in (("placements", MAX_PLACEMENTS), ("models", MAX_MODELS)):
        if (count := len(getattr(level, key))) > limit:
            cause = f"There are {count:,} {key}; the limit is {limit:,}"
            yield error_at(level, (key,), cause, _FEWER[key])
    if (count := sum(len(it.tiles) for it in level.instance_sets)) > MAX_TILES:
        cause = f"The instances fill {count:,} tiles; the limit is {MAX_TILES:,}"
        yield error_at(level, ("instanceSets",), cause, "Make fewer, or split the level")
    if (count := len(level.lighting.lamps)) > MAX_LAMPS:
        cause = f"There are {count:,} lamps; the limit is {MAX_LAMPS:,}"
        yield error_at(level, ("lighting", "lamps"), cause, "Remove some, or split the level")
    for keys, placed in _tables(level):
        for row in np.flatnonzero(~placed.are_within(LARGEST_NUMBER))[:100].tolist():
            yield error_at(level, (*keys, row), "Its transform is too large", _SMALLER)
    for keys, record in records:
        for item in stored_fields(type(record)):
            if item.name != "seed" and _is_too_large(getattr(record, item.name)):
                cause = f"A number in {item.key} is too large"
                yield error_at(level, (*keys, item.key), cause, _SMALLER)


def _tables(level: Level) -> Iterator[tuple[Keys, Placements]]:
    yield ("placements",), level.placements
    if meshes := level.mesh_collision:
        yield ("meshCollision", "placements"), meshes.placements
        if meshes.fitted:
            yield ("meshCollision", "fitted", "placements"), meshes.fitted.placements


def _is_too_large(value: Any) -> bool:
    if isinstance(value, float | int):
        return not abs(value) <= LARGEST_NUMBER
    if isinstance(value, np.ndarray):
        return not -LARGEST_NUMBER <= value.min(initial=0) <= value.max(initial=0) <= LARGEST_NUMBER
    holds_numbers = isinstance(value, tuple) and value and isinstance(value[0], float | tuple)
    return bool(holds_numbers) and any(map(_is_too_large, value))


def _repeated_ids(level: Level, records: list[tuple[Keys, Record]]) -> Iterator[Problem]:
    """The document's four lists share their ids. Any other list has its own."""
    seen = set()
    for keys, record in records:
        identifier = vars(record).get("id")
        if isinstance(identifier, str) and isinstance(keys[-1], int):
            entry = (keys[:1] if keys[0] == "document" else keys[:-1]), identifier
            if entry in seen:
                yield error_at(
                    level, (*keys, "id"), f'The id "{identifier}" is used twice', _OTHER_ID
                )
            seen.add(entry)
    props = {marker.id for marker in level.document.markers if catalog_id(marker)}
    for row, identifier in enumerate(level.placements.ids if props else ()):
        if identifier in props:
            yield error_at(
                level, ("placements", row), f'The id "{identifier}" is used twice', _OTHER_ID
            )


def _dangling(level: Level) -> Iterator[Problem]:
    """Traffic, characters and the game loop check their own references, and play without them."""

    def missing(keys: Keys, kind: str, name: str) -> Problem:
        cure = f"Add the {kind}, or choose another"
        return error_at(level, keys, f'The level has no {kind} "{name}"', cure)

    for model in dict.fromkeys(level.placements.models):
        if model not in level.models:
            yield missing(("placements", level.placements.models.index(model)), "model", model)
    for number, owner in enumerate(level.instance_sets):
        for model in (it.model for it in owner.species if it.model not in level.models):
            yield missing(("instanceSets", number, "species"), "model", model)
    if meshes := level.mesh_collision:
        drawn, unseen = set(level.placements.ids), meshes.placements
        for row, (identifier, model) in enumerate(zip(unseen.ids, unseen.models, strict=True)):
            keys: Keys = "meshCollision", "placements", row
            if model not in meshes.meshes and model not in level.collision:
                yield missing(keys, "collision mesh", model)
            if identifier in drawn:
                yield error_at(level, keys, f'The id "{identifier}" is used twice', _OTHER_ID)
    audio = level.audio
    known = {"sound": audio.sounds.keys(), "volume": {item.id for item in level.document.volumes}}
    for keys, record in records_in(audio, ("audio",)):
        for kind, names in known.items():
            # A zone may name no sound, and then only quietens its neighbours.
            if isinstance(name := vars(record).get(kind), str) and name and name not in names:
                yield missing((*keys, kind), kind, name)
    for material, sounds in audio.footsteps.items():
        for sound in (sound for sound in sounds if sound not in audio.sounds):
            yield missing(("audio", "footsteps", material), "sound", sound)


def _bad_movers(level: Level) -> Iterator[Problem]:
    if not level.movers:
        return
    unseen = level.mesh_collision.placements.ids if level.mesh_collision else ()
    free = {*level.placements.ids, *unseen, *(lamp.id for lamp in level.lighting.lamps)}
    known = {"sound": level.audio.sounds.keys(), "volume": {it.id for it in level.document.volumes}}
    links = {key: {it.id: getattr(it, key) for it in level.movers} for key in ("parent", "leader")}
    for number, mover in enumerate(level.movers):
        for key, names in (known | links).items():
            if (name := getattr(mover, key)) is not None and name not in names:
                cause = f'The level has no {"mover" if key in links else key} "{name}"'
                yield error_at(level, ("movers", number, key), cause, "Choose another")
            elif key in links and links[key][chain_of(mover.id, links[key])[-1]] == mover.id:
                cause = f"It is its own {key}, or that of its {key}"
                yield error_at(level, ("movers", number, key), cause, "Break the ring")
        for member in [it for it in mover.members if it not in free][:1]:
            cause = f'Its member "{member}" is no placement or lamp, or is another mover\'s'
            yield error_at(level, ("movers", number, "members"), cause, "Take it out of the list")
        free.difference_update(mover.members)


def _bad_variants(level: Level) -> Iterator[Problem]:
    for key, model in level.models.items():
        try:
            if model.variants:
                switch_distances(model.variants)
        except InputError as error:
            yield error_at(level, ("models", key, "variants"), error.cause, error.cure)
