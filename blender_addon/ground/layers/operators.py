"""Adds, removes and orders the ground's layers."""

import math
from pathlib import Path
from typing import Any

import bpy
from bpy import props

from blender_addon.core.ids import slug
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.current import layers_changed
from blender_addon.ground.preview import show_ground_colours
from blender_addon.ground.properties.layers import LayerProperties, active_layer, layers_of
from engine_runtime.layers.starters import STARTERS
from engine_runtime.level.layers import MAX_LAYERS

from .materials import folder_material, material_named, starter_material, starter_of

_NOT_KEPT = {"SKIP_SAVE"}
_SHOWN_IF_GIVEN = {
    "use_slope": ("min_slope", "max_slope"),
    "use_min_height": ("min_height",),
    "use_max_height": ("max_height",),
    "use_noise": ("noise_size", "noise_share"),
}


def add_layer(
    scene: bpy.types.Scene, name: str, material: bpy.types.Material | None
) -> LayerProperties:
    """Above the others."""
    group = layers_of(scene)
    taken, names = {it.id for it in group.layers}, set(group.layers.keys())
    number = next(
        n
        for n in range(1, 99)
        if _numbered(name, n) not in names and slug(_numbered(name, n)) not in taken
    )
    layer, group.active = group.layers.add(), len(group.layers) - 1
    layer.name, layer.id, layer.material = (
        _numbered(name, number),
        slug(_numbered(name, number)),
        material,
    )
    return layer


def add_starter(scene: bpy.types.Scene, name: str) -> LayerProperties:
    layer, starter = add_layer(scene, name.title(), starter_material(name)), STARTERS[name]
    layer.size, layer.surface = Space.of(scene).units(starter.size), starter.surface
    return layer


def ready_layer_id(scene: bpy.types.Scene, name: str) -> str:
    """To paint with, where a flat colour would stand out. Empty on ground that has no layers."""
    layers = layers_of(scene).layers
    layer = next((it for it in layers if starter_of(it.material) == name), None)
    if not layer and name in STARTERS and 0 < len(layers) < MAX_LAYERS:
        (layer := add_starter(scene, name)).everywhere = False
    return layer.id if layer else ""


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} {number}"


def ready_materials(_operator: Any, _context: Any, _text: str) -> list[str]:
    return [*STARTERS, *(it.name for it in bpy.data.materials if not it.name.startswith("."))]


class LayerOperator(LevelOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if active_layer(context.scene) else "Add a layer first"


class _Adding(LevelOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        is_full = len(layers_of(context.scene).layers) >= MAX_LAYERS
        return f"The ground has {MAX_LAYERS} layers, which is the most" if is_full else ""

    def show(self, context: bpy.types.Context) -> None:
        is_first = len(layers_of(context.scene).layers) == 1
        if is_first and getattr(context.space_data, "type", "") == "VIEW_3D":
            show_ground_colours(context.scene, context.space_data.shading)


class FIELDWALK_OT_add_ground_layer(_Adding):
    """Add a layer above the others. With no mask it covers all the ground"""

    bl_idname = "fieldwalk.add_ground_layer"
    bl_label = "Add Ground Layer"

    material: props.StringProperty(
        name="Material",
        description="One of the file's, or a ready one",
        search=ready_materials,
        options=_NOT_KEPT,
    )
    size: props.FloatProperty(name="Size", subtype="DISTANCE", min=0, options=_NOT_KEPT)
    everywhere: props.BoolProperty(name="Everywhere", default=True, options=_NOT_KEPT)
    min_slope: props.FloatProperty(subtype="ANGLE", min=0, max=math.pi / 2, options=_NOT_KEPT)
    max_slope: props.FloatProperty(subtype="ANGLE", min=0, max=math.pi / 2, options=_NOT_KEPT)
    min_height: props.FloatProperty(subtype="DISTANCE", options=_NOT_KEPT)
    max_height: props.FloatProperty(subtype="DISTANCE", options=_NOT_KEPT)
    noise_size: props.FloatProperty(subtype="DISTANCE", min=0, options=_NOT_KEPT)
    noise_share: props.FloatProperty(min=0, max=1, options=_NOT_KEPT)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "material")
        self.layout.prop(self, "everywhere")

    def run(self, context: bpy.types.Context) -> None:
        scene, material = context.scene, material_named(self.material) if self.material else None
        if starter := starter_of(material):
            layer = add_starter(scene, starter)
        else:
            layer = add_layer(scene, self.material or "Layer", material)
        layer.everywhere, layer.size = self.everywhere, self.size or layer.size
        if self.properties.is_property_set("max_slope"):
            layer.min_slope = 0
        for switch, names in _SHOWN_IF_GIVEN.items():
            for name in filter(self.properties.is_property_set, names):
                setattr(layer, switch, True)
                setattr(layer, name, getattr(self, name))
        self.show(context)


class FIELDWALK_OT_add_ground_layer_from_folder(_Adding):
    """Add a layer from a folder of colour, normal, roughness and height images"""

    bl_idname = "fieldwalk.add_ground_layer_from_folder"
    bl_label = "Add Layer from Folder"

    directory: props.StringProperty(subtype="DIR_PATH")
    filter_folder: props.BoolProperty(default=True, options={"HIDDEN"})
    filter_image: props.BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        folder = Path(bpy.path.abspath(self.directory)).resolve()
        add_layer(context.scene, folder.name, folder_material(folder))
        self.show(context)


class FIELDWALK_OT_remove_ground_layer(LayerOperator):
    """Remove the active layer"""

    bl_idname = "fieldwalk.remove_ground_layer"
    bl_label = "Remove Ground Layer"

    def run(self, context: bpy.types.Context) -> None:
        group = layers_of(context.scene)
        group.layers.remove(group.active)
        group.active = min(group.active, len(group.layers) - 1)
        layers_changed(group)


class FIELDWALK_OT_move_ground_layer(LayerOperator):
    """Move the active layer up or down. One that is higher covers those below"""

    bl_idname = "fieldwalk.move_ground_layer"
    bl_label = "Move Ground Layer"

    up: props.BoolProperty(name="Up", default=True)

    def run(self, context: bpy.types.Context) -> None:
        group = layers_of(context.scene)
        place = min(max(group.active + (1 if self.up else -1), 0), len(group.layers) - 1)
        group.layers.move(group.active, place)
        group.active = place
        layers_changed(group)
