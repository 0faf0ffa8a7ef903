"""What all items of the scene document share: custom properties, order, and imported keys."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import tidy
from blender_addon.objects.props.imported_values import remember, with_imported
from blender_addon.objects.props.properties import prop_of
from engine_runtime.errors import InputError
from engine_runtime.level.document import Item
from engine_runtime.records import Json, decode, encode

type ItemReader = Callable[[Reading, bpy.types.Object], Sequence[Item]]


def read_items(
    reading: Reading, objects: list[bpy.types.Object], into: str, read: ItemReader
) -> None:
    """Append to one of the document's lists. An object that `read` refuses is reported."""
    items = list(getattr(reading.level.document, into))
    for obj in sorted(objects, key=lambda obj: obj.fieldwalk_item.order or math.inf):
        try:
            found = list(read(reading, obj))
            if found and prop_of(obj).imported:
                found[0] = decode(type(found[0]), with_imported(obj, encode(found[0])))
            items += found
        except InputError as error:
            reading.refuse(obj, error)
    lists: dict[str, Json] = {into: tuple(items)}
    reading.update(document=replace(reading.level.document, **lists))


def finish_restoring(restoring: Restoring, items: Sequence[Item], read: ItemReader) -> None:
    """Have the items' new objects remember their order, and whatever else they could not hold."""
    items = [item for item in items if item.id in restoring.objects]
    if not items:
        return
    is_sorted = [item.id for item in items] == sorted(item.id for item in items)
    reading = Reading(restoring.scene)
    reading.update(environment=restoring.level.environment, rivers=restoring.level.rivers)
    with reading.cleanup:
        for number, item in enumerate(items, start=1):
            obj = restoring.objects[item.id]
            obj.fieldwalk_item.order = 0 if is_sorted else number
            with suppress(InputError):  # Reading the scene will report it.
                for as_read in read(reading, obj)[:1]:
                    remember(obj, encode(item), encode(as_read))


def custom_properties(reading: Reading, obj: bpy.types.Object) -> dict[str, Json]:
    """As JSON, sorted by name. A pointer to an object becomes that object's id."""

    def plain(value: Json) -> Json:
        if isinstance(value, float):
            if not math.isfinite(value):
                raise ValueError
            return tidy(value) if abs(value) < 1e30 and float(np.float32(value)) == value else value
        if isinstance(value, bool | int | str | None):
            return value
        if isinstance(value, bpy.types.ID):
            is_in_level = isinstance(value, bpy.types.Object) and reading.holds(value)
            return reading.id_of(value) if is_in_level else value.name
        if isinstance(value, bytes):
            raise ValueError
        if hasattr(value, "keys"):
            return {key: plain(value[key]) for key in sorted(value.keys())}
        return [plain(item) for item in value]

    found = {}
    for key in sorted(obj.keys()):
        if not key.startswith("_") and key not in obj.bl_rna.properties:
            try:
                found[key] = plain(obj[key])
            except ValueError:
                cause = f'Its custom property "{key}" is left out, since JSON cannot hold it'
                reading.warn(obj, cause, "Give it text or a finite number")
    return found


def store_properties(obj: bpy.types.Object, meta: dict[str, Json], skipped: Iterable[str]) -> None:
    """What Blender cannot store is left to `finish_restoring`."""
    for key in meta.keys() - set(skipped):
        with suppress(TypeError, ValueError, OverflowError, KeyError):
            obj[key] = meta[key]
