"""What an imported item had that its object cannot hold: unknown keys, and digits past 32 bits.

The object stores the item beside what reading it gave straight after the import. A value that
still reads the same has not been edited, so the imported one is used.
"""

import json

import bpy

from engine_runtime.records import Json

_ABSENT = object()


def remember(obj: bpy.types.Object, imported: Json, as_read: Json) -> None:
    if imported != as_read:
        obj.fieldwalk_prop.imported = json.dumps([imported, as_read])


def with_imported(obj: bpy.types.Object, current: Json) -> Json:
    stored = obj.fieldwalk_prop.imported
    if not stored:
        return current
    imported, as_read = json.loads(stored)
    return _merged(imported, as_read, current)


def _merged(imported: Json, as_read: Json, current: Json) -> Json:
    if current == as_read:
        return imported
    if not isinstance(current, dict) or not isinstance(imported, dict):
        return current
    as_read = as_read if isinstance(as_read, dict) else {}
    merged = {
        key: _merged(*(side.get(key, _ABSENT) for side in (imported, as_read, current)))
        for key in imported | current
    }
    return {key: value for key, value in merged.items() if value is not _ABSENT}
