"""Property groups whose properties are named after a record's fields, and so convert themselves.

A field `x_ms` is the property `x` in seconds, `x_deg` is `x` in radians, and `id` is `name`.
Lengths are scene units in the group and metres in the record. A field is absent when its text is
empty, or when a switch `use_x`, which the record does not have itself, is off.
"""

import json
import math
from collections.abc import Iterator
from functools import cache
from types import NoneType
from typing import Any, ClassVar, NamedTuple, get_args

from bpy import props

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from engine_runtime.colour import hex_to_srgb
from engine_runtime.records import Record, decode, encode
from engine_runtime.records.base import StoredField, stored_fields

from .makers import SCALED_UNITS, hidden_text

_SUFFIXES = {"_ms": 1000.0, "_deg": 180 / math.pi}


class Mirror:
    """A mix-in for such a property group. What needs more than copying, it converts itself."""

    mirrors: ClassVar[type]  # Also gives the default of each property that states none.
    own_fields: ClassVar[tuple[str, ...]] = ()  # Those that are not copied.
    renamed: ClassVar[dict[str, str]] = {}  # Properties by field, where the names differ.
    absent_at_zero: ClassVar[tuple[str, ...]] = ()
    # A hidden text that holds unknown keys, and fields with no property, through an import.
    unknown_in: ClassVar[str] = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, definition in cls.__annotations__.items():
            default = getattr(getattr(cls, "mirrors", None), name, None)
            if default is not None and name not in cls.own_fields:
                _give_default(definition, default)

    def record_type(self) -> type[Record]:
        return self.mirrors

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        """With no `reading`, as in a panel, references to other data-blocks are left out."""
        return {}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        pass

    def to_record(self, space: Space, reading: Reading | None = None, **given: Any) -> Any:
        """`given` are fields that the group does not hold."""
        kind, fields = self.record_type(), self.read_own(space, reading)
        fields |= self.read_fields(kind, space, reading) | given
        unknown = json.loads(getattr(self, self.unknown_in) or "{}") if self.unknown_in else {}
        for item in stored_fields(kind) if unknown else ():
            stored = unknown.pop(item.key, None)
            if stored is not None and item.name not in (*fields, *self.own_fields):
                fields[item.name] = decode(item.type, stored)
        return kind(extra=unknown, **fields)

    def from_record(self, record: Record, space: Space, restoring: Restoring | None = None) -> None:
        scale_defaults(self, space)
        self.write_fields(record, space, restoring)
        if self.unknown_in:
            unknown, held = (
                dict(record.extra),
                (*self._links(type(record)), *self.own_fields),
            )
            for item in stored_fields(type(record)):
                value = getattr(record, item.name)
                if item.name not in held and value is not None and value != ():
                    unknown[item.key] = encode(value)
            setattr(self, self.unknown_in, json.dumps(unknown) if unknown else "")
        self.write_own(record, space, restoring)

    def read_fields(
        self, kind: type, space: Space, reading: Reading | None = None
    ) -> dict[str, Any]:
        """Those of `kind` that have a property. A flat group so stands for several records."""
        links = self._links(kind)
        return {name: _read(self, link, space, reading) for name, link in links.items()}

    def write_fields(self, record: Any, space: Space, restoring: Restoring | None = None) -> None:
        for name, link in self._links(type(record)).items():
            _write(self, link, getattr(record, name), space, restoring)

    def _links(self, kind: Any) -> "dict[str, _Link]":
        group: Any = type(self)
        return _links_between(group, kind)


class OpenMirror(Mirror):
    """For a record that a game may give more than Fieldwalk knows or shows."""

    unknown_in = "kept"
    kept: hidden_text()  # Saved files hold it under this id.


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
            if prop.unit in SCALED_UNITS and not group.is_property_set(prop.identifier):
                setattr(group, prop.identifier, space.units(prop.default))


def _give_default(definition: Any, default: Any) -> None:
    kind, keywords = definition.function, definition.keywords
    if keywords.get("subtype") == "COLOR_GAMMA":
        default = hex_to_srgb(default)
    elif kind is props.EnumProperty:
        items = () if callable(keywords["items"]) else keywords["items"]
        default = next((item[0] for item in items if item[0] in (default, default.upper())), None)
    elif not isinstance(default, int | float | str) or default in (math.inf, -math.inf):
        return
    if default is not None:
        keywords.setdefault("default", int(default) if kind is props.IntProperty else default)


class _Link(NamedTuple):
    """A field and its property. Worked out once, since a dragged road is read at every step."""

    field: StoredField
    name: str
    form: str  # Blender's type of property, or LENGTH or COLOUR.
    factor: float
    switch: str
    may_be_empty: bool
    literals: tuple[Any, ...]


@cache
def _links_between(group: Any, kind: Any) -> dict[str, _Link]:
    links, properties, fields = {}, group.bl_rna.properties, stored_fields(kind)
    for item in fields:
        name, factor = "name" if item.name == "id" else item.name, 1.0
        for suffix, size in _SUFFIXES.items():
            if name.endswith(suffix):
                name, factor = name.removesuffix(suffix), size
        name = group.renamed.get(item.name, name)
        if item.name in group.own_fields or not (prop := properties.get(name)):
            continue
        form = "LENGTH" if prop.unit in SCALED_UNITS else prop.type
        if getattr(prop, "is_array", False) and prop.subtype == "COLOR_GAMMA":
            form = "COLOUR"
        switch = group.renamed.get(f"use_{name}", f"use_{name}")
        if switch not in properties or any(other.name == switch for other in fields):
            switch = ""
        options = get_args(getattr(item.type, "__value__", item.type))
        may_be_empty = NoneType in options if form == "STRING" else name in group.absent_at_zero
        links[item.name] = _Link(item, name, form, factor, switch, may_be_empty, options)
    return links


def _read(group: Any, link: _Link, space: Space, reading: Reading | None) -> Any:
    value = getattr(group, link.name)
    if (link.switch and not getattr(group, link.switch)) or (link.may_be_empty and not value):
        return None
    match link.form:
        case "LENGTH":
            return space.metres(value)
        case "FLOAT":
            return tidy(value) if link.factor == 1 else round(tidy(value * link.factor), 3)
        case "COLOUR":
            return "#" + bytes(round(min(max(part, 0), 1) * 255) for part in value).hex()
        case "ENUM":
            return value if value in link.literals else value.lower()
        case "POINTER":
            return value.to_record(space, reading)
        case "COLLECTION":
            return tuple(row.to_record(space, reading) for row in value)
    return float(value) if link.field.type is float else value


def _write(group: Any, link: _Link, value: Any, space: Space, restoring: Restoring | None) -> None:
    name, prop = link.name, group.bl_rna.properties[link.name]
    if link.switch:
        value = None if value in (math.inf, -math.inf) else value  # A limit that limits nothing.
        setattr(group, link.switch, value is not None)
    if value is None:
        if name in group.absent_at_zero:
            setattr(group, name, 0)
        return
    match link.form:
        case "LENGTH":
            setattr(group, name, space.units(value))
        case "FLOAT":
            setattr(group, name, value / link.factor)
        case "INT":
            setattr(group, name, int(max(prop.hard_min, min(prop.hard_max, value))))
        case "COLOUR":
            setattr(group, name, hex_to_srgb(value))
        case "ENUM":
            for spelling in {value, value.upper()}.intersection(prop.enum_items.keys()):
                setattr(group, name, spelling)
        case "POINTER":
            getattr(group, name).from_record(value, space, restoring)
        case "COLLECTION":
            getattr(group, name).clear()
            for row in value:
                getattr(group, name).add().from_record(row, space, restoring)
        case _:
            setattr(group, name, value)
