"""Makes the properties of a group. None is animated, and in a Mirror the record gives defaults."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy import props

from blender_addon.core.space import Space

SCALED_UNITS = ("LENGTH", "VELOCITY", "ACCELERATION")


def define(kind: Callable[..., Any], name: str, description: str, **options: Any) -> Any:
    given = {key: value for key, value in options.items() if value is not None}
    return kind(name=name, description=description, **{"options": set()} | given)


def any_number(name: str, description: str, default: float | None = None, **options: Any) -> Any:
    """A float with no limits but those given."""
    return define(props.FloatProperty, name, description, default=default, **options)


def any_length(name: str, description: str, default: float | None = None, **options: Any) -> Any:
    return any_number(name, description, default, **{"subtype": "DISTANCE", "step": 10} | options)


def number(name: str, description: str, default: float | None = None, **options: Any) -> Any:
    """A float from 0 to 1000, unless the options say otherwise."""
    options = {"min": 0, "max": 1000} | options
    if options.get("unit") in SCALED_UNITS:  # Under a small Unit Scale, these are large.
        options |= {"max": 1e7, "precision": 2}
    return any_number(name, description, default, **options)


def length(name: str, description: str, default: float | None = None, **options: Any) -> Any:
    return number(name, description, default, unit="LENGTH", **options)


def length_in_metres(name: str, description: str, metres: float) -> Any:
    """For a group that no operator fills: until set, it is these metres at any Unit Scale."""

    def shown(_owner: Any, value: float, is_set: bool) -> float:
        return value if is_set else Space.of(bpy.context.scene).units(metres)

    return any_number(name, description, metres, min=0, subtype="DISTANCE", get_transform=shown)


def seconds(name: str, description: str, default: float | None = None) -> Any:
    return number(name, description, default, subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE")


def fraction(name: str, description: str, default: float | None = None) -> Any:
    return number(name, description, default, max=1, subtype="FACTOR")


def count(name: str, description: str, default: int | None = None, **options: Any) -> Any:
    return define(props.IntProperty, name, description, default=default, **options)


def switch(name: str, description: str, default: bool | None = None, **options: Any) -> Any:
    return define(props.BoolProperty, name, description, default=default, **options)


def text(name: str, description: str, **options: Any) -> Any:
    return define(props.StringProperty, name, description, **options)


def choice(name: str, description: str, items: Any, **options: Any) -> Any:
    return define(props.EnumProperty, name, description, items=items, **options)


def colour(name: str, description: str, **options: Any) -> Any:
    """In sRGB, as a record's colours are."""
    return define(
        props.FloatVectorProperty, name, description, subtype="COLOR_GAMMA", min=0, max=1, **options
    )


def hidden_text(description: str = "") -> Any:
    return props.StringProperty(description=description, options={"HIDDEN"})


def on_change[T: type](update: Callable[..., None], *, but: str = "") -> Callable[[T], T]:
    """Decorates a group: each of its shown properties calls `update`, unless it has its own."""

    def decorated(group: T) -> T:
        for name, definition in group.__annotations__.items():
            is_list = definition.function is props.CollectionProperty
            is_hidden = "HIDDEN" in definition.keywords.get("options", ())
            if not (is_list or is_hidden or name in but.split()):
                definition.keywords.setdefault("update", update)
        return group

    return decorated
