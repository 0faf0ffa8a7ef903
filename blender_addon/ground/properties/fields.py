"""Properties that change the ground, with their defaults taken from a settings record."""

from typing import Any

import bpy
from bpy import props

from blender_addon.core.properties.settings import colour_channels
from blender_addon.ground.current import settings_changed
from engine_runtime.authoring.plan import Style
from engine_runtime.ground.palette import MATERIALS
from engine_runtime.records import Record

_COLOURS = ("low", "high", "waterline")
MATERIAL_ITEMS = [(name, name.title(), f"The engine's {name} colours") for name in MATERIALS]


class Fields:
    def __init__(self, defaults: Record) -> None:
        self._defaults = defaults

    def length(self, key: str, name: str, description: str, **limits: float) -> Any:
        return self.number(key, name, description, subtype="DISTANCE", step=10, **limits)

    def number(self, key: str, name: str, description: str, **options: Any) -> Any:
        return self._define(props.FloatProperty, key, name, description, options)

    def count(self, key: str, name: str, description: str, **limits: int) -> Any:
        return self._define(props.IntProperty, key, name, description, limits)

    def switch(self, key: str, name: str, description: str) -> Any:
        return self._define(props.BoolProperty, key, name, description, {})

    def text(self, key: str, name: str, description: str) -> Any:
        return self._define(props.StringProperty, key, name, description, {})

    def choice(self, key: str, name: str, description: str, items: Any) -> Any:
        return self._define(props.EnumProperty, key, name, description, {"items": items})

    def colour(self, key: str, name: str, description: str) -> Any:
        default = colour_channels(getattr(self._defaults, key))
        options = {"subtype": "COLOR_GAMMA", "min": 0, "max": 1, "default": default}
        return self._define(props.FloatVectorProperty, key, name, description, options)

    def _define(self, kind: Any, key: str, name: str, description: str, own: dict[str, Any]) -> Any:
        shared = {"default": getattr(self._defaults, key), "options": set()}
        return kind(name=name, description=description, update=settings_changed, **shared | own)


def source_property() -> Any:
    return props.StringProperty(
        description="The JSON that it was imported from", options={"HIDDEN"}
    )


def _material_changed(style: Any, _context: bpy.types.Context) -> None:
    """A custom colour starts from the material's."""
    for name, colour in zip(_COLOURS, MATERIALS[style.material], strict=True):
        if not getattr(style, f"use_{name}"):
            setattr(style, name, colour_channels(colour))
    settings_changed(style)


_style = Fields(Style())


class StyleProperties:
    material: props.EnumProperty(
        name="Material", items=MATERIAL_ITEMS, update=_material_changed, options=set()
    )
    use_low: _style.switch("use_low", "Custom Low", "Replace the colour of low ground")
    low: _style.colour("low", "Low", "The colour of low ground")
    use_high: _style.switch("use_high", "Custom High", "Replace the colour of high ground")
    high: _style.colour("high", "High", "The colour of high ground")
    use_waterline: _style.switch("use_waterline", "Custom Waterline", "Replace the water's tint")
    waterline: _style.colour("waterline", "Waterline", "The tint of ground under the water level")
    source: source_property()


def draw_style(layout: bpy.types.UILayout, settings: Any) -> None:
    layout.prop(settings, "material")
    column = layout.column(align=True)
    for name in _COLOURS:
        draw_optional(column, settings, name)


def draw_optional(layout: bpy.types.UILayout, settings: Any, name: str) -> None:
    """A value with the checkbox `use_<name>` before it."""
    row = layout.row(align=True, heading=settings.bl_rna.properties[name].name)
    row.prop(settings, f"use_{name}", text="")
    sub = row.row(align=True)
    sub.active = getattr(settings, f"use_{name}")
    sub.prop(settings, name, text="")
