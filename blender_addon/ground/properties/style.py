"""The material and colours that the terrain, its bands and regions each have."""

from typing import Any

import bpy
from bpy import props

from blender_addon.core.properties.makers import colour, hidden_text, on_change, switch
from blender_addon.core.properties.mirror import Mirror
from blender_addon.ground.current import settings_changed
from engine_runtime.authoring.plan import Style
from engine_runtime.colour import hex_to_srgb
from engine_runtime.ground.palette import MATERIALS

COLOURS = ("low", "high", "waterline")
MATERIAL_ITEMS = [(name, name.title(), f"The engine's {name} colours") for name in MATERIALS]
IMPORTED = "The JSON that it was imported from"


def _material_changed(style: Any, _context: bpy.types.Context) -> None:
    """A custom colour starts from the material's."""
    for name, own in zip(COLOURS, MATERIALS[style.material], strict=True):
        if not getattr(style, f"use_{name}"):
            setattr(style, name, hex_to_srgb(own))
    settings_changed(style)


@on_change(settings_changed)
class StyleProperties(Mirror):
    mirrors = Style

    material: props.EnumProperty(
        name="Material", items=MATERIAL_ITEMS, update=_material_changed, options=set()
    )
    use_low: switch("Custom Low", "Replace the colour of low ground")
    low: colour("Low", "The colour of low ground")
    use_high: switch("Custom High", "Replace the colour of high ground")
    high: colour("High", "The colour of high ground")
    use_waterline: switch("Custom Waterline", "Replace the water's tint")
    waterline: colour("Waterline", "The tint of ground under the water level")
    source: hidden_text(IMPORTED)
