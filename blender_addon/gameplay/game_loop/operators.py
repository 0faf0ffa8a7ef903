"""Adds the parts of a game loop."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from blender_addon.core.scene import new_object, select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.core.ui.widgets import add_row
from blender_addon.gameplay.stand_in_objects import AddActor
from blender_addon.ground.current import current_ground
from blender_addon.objects.markers.conversion.restoring import dress_volume
from blender_addon.objects.markers.properties import SHAPES, VOLUME
from blender_addon.objects.props.floors import landing
from blender_addon.objects.props.grounding import settle
from blender_addon.objects.props.properties import prop_of
from engine_runtime.play.game_loop.abilities import KEYS

from . import presets
from .properties.objects import COLLECTION, PICKUP, TARGET

_HOVER = 0.6
_HALF_SIZE = (3.0, 3.0, 2.0)


def _only_in() -> Any:
    description = "The change that it belongs to. Leave empty for every run"
    return StringProperty(name="Only In", description=description, options={"SKIP_SAVE"})


def _preset(table: Mapping[str, tuple[Any, str]]) -> Any:
    items = [(key, record.id, description) for key, (record, description) in table.items()]
    return EnumProperty(name="Preset", items=items)


class FIELDWALK_OT_add_pickup(AddActor, LevelOperator):
    """Add something that the player collects for the haul"""

    bl_idname = "fieldwalk.add_pickup"
    bl_label = "Add Pickup"

    name: StringProperty(name="Name", default="Pickup")
    worth: FloatProperty(name="Worth", default=10, min=0, precision=0, step=100)
    only_in: _only_in()

    def run(self, context: bpy.types.Context) -> None:
        pickup = self.add(context, self.name, PICKUP, COLLECTION)
        pickup.worth, pickup.only_in = self.worth, self.only_in
        prop_of(pickup.id_data).ground_offset = Space.of(context.scene).units(_HOVER)
        self.finish(context, pickup)


class FIELDWALK_OT_add_target(AddActor, LevelOperator):
    """Add something to shoot, which drops loot when it dies"""

    bl_idname = "fieldwalk.add_target"
    bl_label = "Add Target"

    name: StringProperty(name="Name", default="Target")
    health: FloatProperty(name="Health", default=60, min=0.01, precision=0, step=100)
    armor: FloatProperty(name="Armor", min=0, precision=0, step=100)
    resistance: StringProperty(name="Resistance", description="What it is made of")
    loot: StringProperty(
        name="Loot Table",
        description="The table that it drops, which is added if it is new. Leave empty for none",
        default=presets.LOOT.id,
    )
    explosive: BoolProperty(name="Explosive", description="It has a blast, like a barrel")
    only_in: _only_in()

    def run(self, context: bpy.types.Context) -> None:
        scene, loop, space = context.scene, context.scene.fieldwalk_loop, Space.of(context.scene)
        target = self.add(context, self.name, TARGET, COLLECTION)
        target.health, target.only_in, target.use_blast = self.health, self.only_in, self.explosive
        target.defence.armor, target.defence.resistance = self.armor, self.resistance
        target.blast.damage.base = 120
        if self.loot:
            rule = target.on_death.drops.add()
            rule.table, rule.when = self.loot, "ANY"
            if self.loot not in loop.loot:
                loop.loot.add().from_record(replace(presets.LOOT, id=self.loot), space)
        if not loop.zones.zones:
            loop.zones.from_record(presets.ZONES, Space.of(scene))
        self.finish(context, target)


class _AddVolume:
    properties: Any
    shape: EnumProperty(name="Shape", items=SHAPES, default="CYLINDER")
    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})
    half_size: FloatVectorProperty(
        name="Half Size", default=_HALF_SIZE, min=0.001, subtype="XYZ_LENGTH"
    )
    only_in: _only_in()

    def add(self, context: bpy.types.Context, name: str, kind: str) -> Any:
        """A trigger volume on the ground. Gives its settings as a bank or a hazard."""
        scene, space = context.scene, Space.of(context.scene)
        self.location, on_ground = landing(scene, self)
        if not self.properties.is_property_set("half_size"):
            self.half_size = list(map(space.units, _HALF_SIZE))
        obj = new_object(scene, name, VOLUME, collection=COLLECTION, location=self.location)
        dress_volume(obj, kind, self.shape, self.half_size)
        prop_of(obj).on_ground, obj.show_name = on_ground, True
        select_only(context, obj)
        context.view_layer.update()
        settle(obj, current_ground(scene), space)
        setattr(obj.fieldwalk_loop_volume, f"use_{kind}", True)
        settings = getattr(obj.fieldwalk_loop_volume, kind)
        settings.only_in = self.only_in
        return settings


class FIELDWALK_OT_add_bank(_AddVolume, LevelOperator):
    """Add a volume that banks the haul and ends the run"""

    bl_idname = "fieldwalk.add_bank"
    bl_label = "Add Bank"

    name: StringProperty(name="Name", default="Bank")
    multiplier: FloatProperty(name="Multiplier", default=1, min=0)

    def run(self, context: bpy.types.Context) -> None:
        self.add(context, self.name, "bank").multiplier = self.multiplier


class FIELDWALK_OT_add_hazard(_AddVolume, LevelOperator):
    """Add a volume that kills the player, who loses the haul"""

    bl_idname = "fieldwalk.add_hazard"
    bl_label = "Add Hazard"

    name: StringProperty(name="Name", default="Hazard")
    damage: FloatProperty(name="Damage", description="Each second. Zero kills at once", min=0)

    def run(self, context: bpy.types.Context) -> None:
        hazard = self.add(context, self.name, "hazard")
        if self.damage:
            hazard.use_damage, hazard.damage.base = True, self.damage


class FIELDWALK_OT_add_ability(LevelOperator):
    """Give the player an ability, on the first key that is free"""

    bl_idname = "fieldwalk.add_ability"
    bl_label = "Add Ability"

    preset: _preset(presets.ABILITIES)
    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    group: StringProperty(
        name="Group",
        description="A cooldown group to join, which is added if it is new",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> None:
        scene, loop = context.scene, context.scene.fieldwalk_loop
        record, taken = presets.ABILITIES[self.preset][0], {row.action for row in loop.abilities}
        keys = [action.upper() for action in KEYS if record.shot or action != "fire"]
        groups = (self.group,) if self.group else ()
        ability = add_row(scene, loop, "abilities")
        ability.from_record(
            replace(record, id=self.name or record.id, groups=groups), Space.of(scene)
        )
        ability.action = next((key for key in keys if key not in taken), keys[-1])
        if self.group and self.group not in loop.groups:
            loop.groups.add().name = self.group


class FIELDWALK_OT_add_change(LevelOperator):
    """Add a change that the next run may be offered"""

    bl_idname = "fieldwalk.add_change"
    bl_label = "Add Change"

    preset: _preset(presets.CHANGES)
    name: StringProperty(name="Name", options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        scene, record = context.scene, presets.CHANGES[self.preset][0]
        change = add_row(scene, scene.fieldwalk_loop, "changes")
        change.from_record(replace(record, id=self.name or record.id), Space.of(scene))


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.operator(FIELDWALK_OT_add_pickup.bl_idname, text="Pickup", icon="KEYTYPE_KEYFRAME_VEC")
    layout.operator(FIELDWALK_OT_add_target.bl_idname, text="Target", icon="PROP_ON")
    layout.operator(FIELDWALK_OT_add_bank.bl_idname, text="Bank", icon="HOME")
    layout.operator(FIELDWALK_OT_add_hazard.bl_idname, text="Hazard", icon="ERROR")
