"""A property group and a Record with the same field names, each made from the other.

Lengths are scene units in the group and metres in the record. Colours are sRGB in both.
"""

from dataclasses import fields
from typing import Any, get_args, get_type_hints

import bpy

from blender_addon.core.space import Space, tidy
from engine_runtime.records import Record

_FORMS: dict[type[Record], dict[str, str | type[Record]]] = {}


def read_settings[T: Record](group: bpy.types.PropertyGroup, kind: type[T], space: Space) -> T:
    values = {}
    for name, form in _forms(group, kind).items():
        value = getattr(group, name)
        if form == "LENGTH":
            value = space.metres(value)
        elif form == "FLOAT":
            value = tidy(value)
        elif form == "COLOUR":
            value = "#" + bytes(round(min(max(part, 0), 1) * 255) for part in value).hex()
        elif isinstance(form, type):
            value = tuple(read_settings(item, form, space) for item in value)
        values[name] = value
    return kind(**values)


def write_settings(group: bpy.types.PropertyGroup, record: Record, space: Space) -> None:
    for name, form in _forms(group, type(record)).items():
        value = getattr(record, name)
        if isinstance(form, type):
            getattr(group, name).clear()
            for item in value:
                write_settings(getattr(group, name).add(), item, space)
        elif form == "COLOUR":
            setattr(group, name, colour_channels(value))
        elif form == "INT":
            setattr(group, name, min(max(value, -(2**31)), 2**31 - 1))
        else:
            setattr(group, name, space.units(value) if form == "LENGTH" else value)


def colour_channels(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour[1:])]


def _forms(group: Any, kind: type[Record]) -> dict[str, str | type[Record]]:
    """How each field is converted; for a list, the record that it holds."""
    if kind in _FORMS:
        return _FORMS[kind]
    forms = _FORMS[kind] = {}
    for name in (item.name for item in fields(kind) if item.name != "extra"):
        definition = group.bl_rna.properties[name]
        if definition.type == "COLLECTION":
            forms[name] = get_args(get_type_hints(kind)[name])[0]
        elif getattr(definition, "is_array", False) and definition.subtype == "COLOR_GAMMA":
            forms[name] = "COLOUR"
        else:
            forms[name] = "LENGTH" if definition.unit == "LENGTH" else definition.type
    return forms
