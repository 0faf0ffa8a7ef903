"""Keeps the unknown keys of the records that a level has only one of, such as `audio`.

Those of a list's items belong to objects, so each feature keeps its own.
"""

import json
from dataclasses import replace

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from engine_runtime.errors import InputError
from engine_runtime.records import Json, Record, decode
from engine_runtime.records.base import stored_fields
from engine_runtime.records.text import parse_json

type _ByPath = dict[str, dict[str, Json]]


def restore(restoring: Restoring) -> None:
    if found := _collect(restoring.level, "$"):
        restoring.scene.fieldwalk_unknown_keys = json.dumps(found)


def read(reading: Reading) -> None:
    if text := reading.scene.fieldwalk_unknown_keys:
        try:
            unknown = decode(dict[str, dict[str, Json]], parse_json(text))
        except InputError:
            cause = "The unknown keys that were kept from its import are damaged"
            reading.warn(reading.scene, cause, "Import the level again")
        else:
            reading.level = _apply(reading.level, "$", unknown)


def _collect(record: Record, path: str) -> _ByPath:
    found = {path: record.extra} if record.extra else {}
    for item in stored_fields(type(record)):
        if isinstance(part := getattr(record, item.name), Record):
            found |= _collect(part, f"{path}.{item.key}")
    return found


def _apply[R: Record](record: R, path: str, unknown: _ByPath) -> R:
    if not any(f"{other}.".startswith(f"{path}.") for other in unknown):
        return record
    parts: dict[str, Json] = {"extra": unknown.get(path, {}) | record.extra}
    for item in stored_fields(type(record)):
        if isinstance(part := getattr(record, item.name), Record):
            parts[item.name] = _apply(part, f"{path}.{item.key}", unknown)
    return replace(record, **parts)
