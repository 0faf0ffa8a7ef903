"""Keys, mouse, field of view and quality: the preferences of play."""

import math
from dataclasses import dataclass, field
from typing import Self

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from blender_addon.core.preferences import preferences
from engine_runtime.lod.quality_tiers import DEFAULT_QUALITY, TIERS

# What a key does, then its label and its default. The first are the game's actions.
ACTION_KEYS = {
    "moveForward": ("Forward", "W"),
    "moveBack": ("Back", "S"),
    "moveLeft": ("Left", "A"),
    "moveRight": ("Right", "D"),
    "sprint": ("Sprint", "LEFT_SHIFT"),
    "jump": ("Jump", "SPACE"),
    "crouch": ("Crouch", "C"),
    "interact": ("Interact", "E"),
    "fire": ("Fire", "LEFTMOUSE"),
    "fly": ("Fly", "F"),
}
TOOL_KEYS = {
    "pick": ("Identify", "RIGHTMOUSE"),
    "page": ("Next Page", "TAB"),
    "pause": ("Pause", "P"),
    "step": ("Single Step", "PERIOD"),
    "tint": ("Tint by Level", "T"),
    "collision": ("Show Collision", "V"),
    "quality": ("Next Quality", "G"),
    "record": ("Record", "R"),
    "save": ("Save", "F5"),
    "load": ("Load", "F9"),
}
KEYS = ACTION_KEYS | TOOL_KEYS

QUALITY_ITEMS = [
    (tier, tier.title(), f"Draw up to {profile.draw_distance:g} m")
    for tier, profile in TIERS.items()
]
_EVENT_TYPES = bpy.types.Event.bl_rna.properties["type"].enum_items
_PLAIN_NAMES = {
    "LEFTMOUSE": "Click",
    "RIGHTMOUSE": "Right Click",
    "SPACE": "Space",
    "PERIOD": "Period",
}


@dataclass(frozen=True)
class PlayOptions:
    quality: str = DEFAULT_QUALITY
    field_of_view: float = math.radians(60)  # From the top to the bottom.
    sensitivity: float = math.radians(0.12)  # For each pixel.
    invert_mouse: bool = False
    keys: dict[str, str] = field(default_factory=lambda: {k: key for k, (_, key) in KEYS.items()})

    @classmethod
    def read(cls) -> Self:
        stored = getattr(preferences(), "play", None)
        if stored is None:
            return cls()
        keys = {name: getattr(stored, _property(name)) or key for name, (_, key) in KEYS.items()}
        return cls(
            stored.quality, stored.field_of_view, stored.sensitivity, stored.invert_mouse, keys
        )


def key_name(key: str) -> str:
    item = _EVENT_TYPES.get(key)
    return _PLAIN_NAMES.get(key) or (item.name if item else key)


def _property(name: str) -> str:
    return f"key_{name.removeprefix('move').lower()}"


class PlayPreferenceProperties(bpy.types.PropertyGroup):
    quality: EnumProperty(
        name="Quality",
        description="Caps the scene's own draw distance, resolution and shadows",
        items=QUALITY_ITEMS,
        default=PlayOptions.quality,
    )
    field_of_view: FloatProperty(
        name="Field of View",
        description="The angle from the top of the view to its bottom",
        subtype="ANGLE",
        default=PlayOptions.field_of_view,
        min=math.radians(20),
        max=math.radians(120),
    )
    sensitivity: FloatProperty(
        name="Mouse Sensitivity",
        description="How far the view turns when the mouse moves by one pixel",
        subtype="ANGLE",
        default=PlayOptions.sensitivity,
        min=math.radians(0.005),
        max=math.radians(2),
        precision=3,
        step=1,
    )
    invert_mouse: BoolProperty(name="Invert Mouse", description="Push the mouse to look down")

    def draw(self, layout: bpy.types.UILayout) -> None:
        header, body = layout.panel("fieldwalk_play")
        header.label(text="Play")
        if body is None:
            return
        for name in ("quality", "field_of_view", "sensitivity", "invert_mouse"):
            body.prop(self, name)
        row = body.row()
        for keys in ACTION_KEYS, TOOL_KEYS:
            col = row.column(align=True)
            for name in keys:
                col.prop(self, _property(name), event=True)


# A button that waits for a key stores the event's own number.
PlayPreferenceProperties.__annotations__ |= {
    _property(name): EnumProperty(
        name=label,
        description=f"The key for {label} in play",
        items=[(item.identifier, item.name, "", item.value) for item in _EVENT_TYPES],
        default=key,
    )
    for name, (label, key) in KEYS.items()
}
