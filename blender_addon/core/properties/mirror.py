"""Property groups whose properties are named after a record's fields, and so convert themselves.

A field `x_ms` is the property `x` in seconds, `x_deg` is `x` in radians, and `id` is `name`. A
field is absent when its text is empty or a switch `use_x` is off. Fields with no property, and
unknown keys, are kept as JSON in the group, so that they survive an import.
"""

import json
import math
from collections.abc import Iterator
from types import NoneType
from typing import Any, ClassVar, get_args

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from engine_runtime.records import Record, decode, encode
from engine_runtime.records.base import StoredField, stored_fields

_SUFFIXES = {"_ms": 1000.0, "_deg": 180 / math.pi}
_SCALED_UNITS = ("LENGTH", "VELOCITY", "ACCELERATION")


class Mirror:
    """A mix-in for such a property group. What needs more than copying, it converts itself."""

    mirrors: ClassVar[type[Record]]
    own_fields: ClassVar[tuple[str, ...]] = ()
    kept: StringProperty(options={"HIDDEN"})

    def record_type(self) -> type[Record]:
        return self.mirrors

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        """With no `reading`, as in a panel, references to other data-blocks are left out."""
        return {}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        pass

    def to_record(self, space: Space, reading: Reading | None = None) -> Any:
        kind, fields = self.record_type(), self.read_own(space, reading)
        kept = json.loads(self.kept or "{}")
        for item in stored_fields(kind):
            stored = kept.pop(item.key, None)
            if item.name in self.own_fields:
                continue
            if found := _property(self, item):
                fields[item.name] = _read(self, *found, item, space, reading)
            elif stored is not None:
                fields[item.name] = decode(item.type, stored)
        return kind(extra=kept, **fields)

    def from_record(self, record: Record, space: Space, restoring: Restoring | None = None) -> None:
        scale_defaults(self, space)
        kept = dict(record.extra)
        for item in stored_fields(type(record)):
            value = getattr(record, item.name)
            if item.name in self.own_fields:
                continue
            if found := _property(self, item):
                _write(self, *found, value, space, restoring)
            elif value is not None and value != ():
                kept[item.key] = encode(value)
        self.kept = json.dumps(kept) if kept else ""
        self.write_own(record, space, restoring)


def number(name: str, description: str, default: float, **options: Any) -> Any:
    """A float from 0 to 1000, unless the options say otherwise."""
    options = {"min": 0, "max": 1000, "options": set()} | options
    if options.get("unit") in _SCALED_UNITS:  # Under a small Unit Scale, these are large.
        options |= {"max": 1e7, "precision": 2}
    return FloatProperty(name=name, description=description, default=default, **options)


def length(name: str, description: str, default: float, **options: Any) -> Any:
    return number(name, description, default, unit="LENGTH", **options)


def seconds(name: str, description: str, default: float) -> Any:
    return number(name, description, default, subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE")


def fraction(name: str, description: str, default: float) -> Any:
    return number(name, description, default, max=1, subtype="FACTOR")


def switch(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=set())


def groups_in(group: Any) -> Iterator[Any]:
    """The group, and those inside it at any depth."""
    yield group
    for prop in group.bl_rna.properties[1:]:  # The first is its own type.
        if prop.type == "COLLECTION":
            for row in getattr(group, prop.identifier):
                yield from groups_in(row)
        elif prop.type == "POINTER" and isinstance(
            inner := getattr(group, prop.identifier), Mirror
        ):
            yield from groups_in(inner)


def scale_defaults(outer: Any, space: Space) -> None:
    """Make a new group's lengths mean metres, whatever the Unit Scale."""
    for group in groups_in(outer) if space.metres_per_unit != 1 else ():
        for prop in group.bl_rna.properties:
            if prop.unit in _SCALED_UNITS and not group.is_property_set(prop.identifier):
                setattr(group, prop.identifier, space.units(prop.default))


def _property(group: Any, item: StoredField) -> tuple[bpy.types.Property, float] | None:
    """The field's property, and what to multiply it by."""
    name, factor = "name" if item.name == "id" else item.name, 1.0
    for suffix, size in _SUFFIXES.items():
        if name.endswith(suffix):
            name, factor = name.removesuffix(suffix), size
    prop = group.bl_rna.properties.get(name)
    return (prop, factor) if prop else None


def _read(
    group: Any, prop: Any, factor: float, item: StoredField, space: Space, reading: Reading | None
) -> Any:
    value = getattr(group, prop.identifier)
    if not getattr(group, f"use_{prop.identifier}", True):
        return None
    match prop.type:
        case "FLOAT" if prop.unit in _SCALED_UNITS:
            return space.metres(value)
        case "FLOAT":
            return tidy(value) if factor == 1 else round(tidy(value * factor), 3)
        case "ENUM":
            return value.lower()
        case "STRING":
            return None if not value and NoneType in get_args(item.type) else value
        case "POINTER":
            return value.to_record(space, reading)
        case "COLLECTION":
            return tuple(row.to_record(space, reading) for row in value)
    return float(value) if item.type is float else value


def _write(
    group: Any, prop: Any, factor: float, value: Any, space: Space, restoring: Restoring | None
) -> None:
    name = prop.identifier
    if hasattr(group, f"use_{name}"):
        setattr(group, f"use_{name}", value is not None)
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
            getattr(group, name).from_record(value, space, restoring)
        case "COLLECTION":
            getattr(group, name).clear()
            for row in value:
                getattr(group, name).add().from_record(row, space, restoring)
        case _:
            setattr(group, name, value)
