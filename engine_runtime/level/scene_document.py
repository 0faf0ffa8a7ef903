"""The engine's editor.scene.json, read strictly and written in full."""

import re
from collections.abc import Iterator
from itertools import islice

from engine_runtime.errors import InputError
from engine_runtime.records import Json, Record, decode, encode
from engine_runtime.records.base import stored_fields
from engine_runtime.records.codec import wrong_value

from .document import Annotation, DocumentPath, Marker, SceneDocument, Volume

FILE_NAME = "editor.scene.json"
_ITEMS: dict[str, type[Record]] = {
    "markers": Marker,
    "volumes": Volume,
    "paths": DocumentPath,
    "annotations": Annotation,
}
_LISTS = (*_ITEMS, "prefabs", "collections", "catalogs")
_MOST_SHOWN = 20


def is_scene_document(data: Json) -> bool:
    return isinstance(data, dict) and any(key in data for key in _LISTS)


def read_document(data: Json) -> SceneDocument:
    """Any error rejects the whole document. The message lists the first few."""
    if errors := list(islice(document_errors(data), _MOST_SHOWN)):
        first, others = errors[0], "".join(f".\n{error}"[:-1] for error in errors[1:])
        raise InputError(first.place, first.cause, first.cure + others)
    kept = {key: value for key, value in data.items() if key not in _LISTS or value}
    kept.pop("version", None)
    return decode(SceneDocument, kept)


def document_json(document: SceneDocument) -> Json:
    return {"version": 1} | {key: [] for key in _LISTS} | encode(document)


def document_errors(data: Json) -> Iterator[InputError]:
    if not isinstance(data, dict):
        yield wrong_value("$", data, "an object")
        return
    ids = set()
    for key in _LISTS:
        items = data.get(key, [])
        if not isinstance(items, list):
            yield wrong_value(f"$.{key}", items, "a list")
            continue
        for index, item in enumerate(items if key in _ITEMS else ()):
            path = f"$.{key}[{index}]"
            if faults := list(_item_errors(_ITEMS[key], item, path)):
                yield from faults
            elif item["id"] in ids:
                cause = f'The id "{item["id"]}" is used twice'
                yield InputError(f"{path}.id", cause, "Give each item its own")
            else:
                ids.add(item["id"])


def _item_errors(kind: type[Record], item: Json, path: str) -> Iterator[InputError]:
    if not isinstance(item, dict):
        yield wrong_value(path, item, "an object")
        return
    for field in stored_fields(kind):
        place, value = f"{path}.{field.key}", item.get(field.key)
        try:
            if value is not None:
                decode(field.type, value, place)
            elif field.required:
                yield InputError(place, "This key is missing", "Add it")
        except InputError as error:
            # The engine blames a point as a whole.
            point = re.sub(r"\.[xyz]$", "", error.place)
            cure = error.cure if point == error.place else "Write numbers for x, y and z"
            yield InputError(point, error.cause, cure)
