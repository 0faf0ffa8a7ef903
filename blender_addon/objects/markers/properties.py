"""What the items of the engine's scene document store: markers, volumes, paths and notes."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from blender_addon.core.properties.mirror import Mirror
from blender_addon.models.choice import ModelChoiceProperties
from blender_addon.models.tagging import reporting_changes

MARKER, VOLUME, PATH, NOTE = "marker", "volume", "path", "note"

USUAL_KINDS = {
    MARKER: "player_spawn poi goal chest vendor npc mob boss travel prop",
    VOLUME: "zone aggro leash capture",
    PATH: "road route corridor",
}
SHAPES = (
    ("BOX", "Box", "It cannot be turned", "CUBE", 0),
    ("SPHERE", "Sphere", "", "SPHERE", 1),
    ("CYLINDER", "Cylinder", "It stands upright", "MESH_CYLINDER", 2),
)
_DISPLAYS = {"BOX": "CUBE", "SPHERE": "SPHERE", "CYLINDER": "PLAIN_AXES"}


def _usual_kinds(self: Any, _context: bpy.types.Context, _typed: str) -> list[str]:
    return USUAL_KINDS.get(self.id_data.fieldwalk.role, "").split()


def _show_shape(self: Any, _context: bpy.types.Context) -> None:
    if self.id_data.type == "EMPTY":
        self.id_data.empty_display_type = _DISPLAYS[self.shape]


@reporting_changes
class ItemProperties(Mirror, bpy.types.PropertyGroup):
    own_fields = ("id",)

    kind: StringProperty(
        name="Kind",
        description="What the game takes it for. Choose a usual kind, or type your own",
        search=_usual_kinds,
    )
    label: StringProperty(name="Label", description="A name for the game to show")
    text: StringProperty(name="Text")
    shape: EnumProperty(name="Shape", items=SHAPES, update=_show_shape)
    width: FloatProperty(name="Width", default=4, min=0, subtype="DISTANCE")
    model: PointerProperty(type=ModelChoiceProperties)
    use_clearance: BoolProperty(
        name="Own Clearance",
        description="Set how far scatter keeps off. Otherwise spawns, goals, chests and the like "
        "clear 3.5 m, and other kinds nothing",
    )
    clearance: FloatProperty(
        name="Clearance",
        description="How far scatter keeps off",
        default=3.5,
        min=0,
        subtype="DISTANCE",
    )
    order: IntProperty(options={"HIDDEN"})  # From 1, in an imported list that was not sorted by id.


def item_of(obj: bpy.types.Object) -> ItemProperties:
    return obj.fieldwalk_item
