"""Property groups whose properties are named after a record's fields, and so convert themselves.

A field `x_ms` is the property `x` in seconds, `x_deg` is `x` in radians, and `id` is `name`. A
field is absent when its text is empty or a switch `use_x` is off. Fields with no property, and
unknown keys, are kept as JSON in the group, so that they survive an import.
"""

import json
import math
from collections.abc import Container
from types import NoneType
from typing import Any, get_args

import bpy
from bpy.props import FloatProperty, StringProperty

from engine_runtime.records import Record, decode, encode
from engine_runtime.records.base import StoredField, stored_fields
from engine_runtime.records.codec import alternatives

from .space import Space, tidy

_SUFFIXES = {"_ms": 1000.0, "_deg": 180 / math.pi}
_SCALED_UNITS = ("LENGTH", "VELOCITY", "ACCELERATION")


class Mirror:
    """A mix-in for such a property group."""

    kept: StringProperty(options={"HIDDEN"})


def number(name: str, description: str, default: float, **options: Any) -> Any:
    """A float from 0 up, unless the options say otherwise."""
    options = {"min": 0, "options": set()} | options
    if options.get("subtype") == "TIME_ABSOLUTE":
        options["unit"] = "TIME_ABSOLUTE"
    return FloatProperty(name=name, description=description, default=default, **options)


def to_record[R: Record](kind: type[R], group: Any, space: Space, **given: Any) -> R:
    """`given` holds the fields that need more than copying, such as references."""
    kept = json.loads(group.kept or "{}")
    for item in stored_fields(kind):
        stored = kept.pop(item.key, None)
        if item.name in given:
            continue
        if found := _property(group, item):
            given[item.name] = _read(group, *found, item, space)
        elif stored is not None:
            given[item.name] = decode(item.type, stored)
    return kind(extra=kept, **given)


def from_record(group: Any, record: Record, space: Space, *, skip: Container[str] = ()) -> None:
    kept = dict(record.extra)
    for item in stored_fields(type(record)):
        value = getattr(record, item.name)
        if item.name in skip:
            continue
        if found := _property(group, item):
            _write(group, *found, value, space)
        elif value is not None:
            kept[item.key] = encode(value)
    group.kept = json.dumps(kept) if kept else ""


def scale_defaults(group: Any, space: Space) -> None:
    """Make a new group's lengths mean metres, whatever the Unit Scale."""
    for prop in group.bl_rna.properties:
        if prop.type == "POINTER" and isinstance(inner := getattr(group, prop.identifier), Mirror):
            scale_defaults(inner, space)
        elif prop.unit in _SCALED_UNITS and not group.is_property_set(prop.identifier):
            setattr(group, prop.identifier, space.units(prop.default))


def _property(group: Any, item: StoredField) -> tuple[bpy.types.Property, float] | None:
    """The field's property, and what to multiply it by."""
    name, factor = "name" if item.name == "id" else item.name, 1.0
    for suffix, size in _SUFFIXES.items():
        if name.endswith(suffix):
            name, factor = name.removesuffix(suffix), size
    prop = group.bl_rna.properties.get(name)
    return (prop, factor) if prop else None


def _read(group: Any, prop: Any, factor: float, item: StoredField, space: Space) -> Any:
    value = getattr(group, prop.identifier)
    if not getattr(group, f"use_{prop.identifier}", True):
        return None
    match prop.type:
        case "FLOAT":
            return space.metres(value) if prop.unit in _SCALED_UNITS else tidy(tidy(value) * factor)
        case "ENUM":
            return value.lower()
        case "STRING":
            return None if not value and NoneType in get_args(item.type) else value
        case "POINTER":
            return to_record((alternatives(item.type) or [item.type])[0], value, space)
        case "COLLECTION":
            return tuple(to_record(get_args(item.type)[0], row, space) for row in value)
    return value


def _write(group: Any, prop: Any, factor: float, value: Any, space: Space) -> None:
    name = prop.identifier
    if hasattr(group, f"use_{name}"):
        setattr(group, f"use_{name}", value is not None)
    if prop.type == "POINTER":
        scale_defaults(getattr(group, name), space)
    if value is None:
        return
    match prop.type:
        case "FLOAT":
            is_length = prop.unit in _SCALED_UNITS
            setattr(group, name, space.units(value) if is_length else value / factor)
        case "INT":
            setattr(group, name, int(max(prop.hard_min, min(prop.hard_max, value))))
        case "ENUM":
            if value.upper() in prop.enum_items:
                setattr(group, name, value.upper())
        case "POINTER":
            from_record(getattr(group, name), value, space)
        case "COLLECTION":
            getattr(group, name).clear()
            for row in value:
                from_record(getattr(group, name).add(), row, space)
        case _:
            setattr(group, name, value)
