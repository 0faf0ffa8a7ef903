"""The ground's layers, and the choice of one by a region or a road."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
from bpy import props

from blender_addon.core.ids import slug
from blender_addon.core.properties.makers import (
    any_length,
    any_number,
    choice,
    define,
    fraction,
    hidden_text,
    length_in_metres,
    on_change,
    switch,
    text,
)
from blender_addon.ground.current import layers_changed

from .style import MATERIAL_ITEMS

_SHOWN_THERE = "A ground layer to show there, in place of a plain material"


def _angle(name: str, description: str, degrees: float) -> Any:
    return any_number(
        name, description, math.radians(degrees), subtype="ANGLE", min=0, max=math.pi / 2
    )


def _image(name: str, description: str) -> Any:
    return define(props.PointerProperty, name, description, type=bpy.types.Image, poll=_is_own)


def _is_own(_owner: Any, block: bpy.types.ID) -> bool:
    return not block.is_runtime_data


@on_change(layers_changed)
class LayerProperties(bpy.types.PropertyGroup):
    name: text("Name", "What the list calls it")
    id: hidden_text("What regions, roads and games call it")
    enabled: switch("Enabled", "Use this layer", True)
    material: define(
        props.PointerProperty,
        "Material",
        "Its UVs from 0 to 1 are one repeat",
        type=bpy.types.Material,
        poll=_is_own,
    )
    size: length_in_metres("Size", "Of one repeat of the material", 4)
    surface: choice("Footsteps", "Which footsteps are heard on it", MATERIAL_ITEMS)
    everywhere: switch(
        "Everywhere", "Cover all that its masks allow. If off, only paint and regions show it", True
    )
    gives_way: switch(
        "Give Way", "Show only while the terrain's own material is plain grass, with no biome bands"
    )
    use_slope: switch("Slope", "Only between two angles")
    min_slope: _angle("From", "The gentlest slope that it covers", 30)
    max_slope: _angle("To", "The steepest slope that it covers", 90)
    slope_fade: _angle("Fade", "The range over which it fades in", 10)
    use_min_height: switch("Above", "Only above a height")
    min_height: any_length("Above", "The lowest ground that it covers")
    use_max_height: switch("Below", "Only below a height")
    max_height: any_length("Below", "The highest ground that it covers")
    height_fade: length_in_metres("Fade", "The range over which it fades in", 2)
    use_noise: switch("Noise", "Only in patches")
    noise_size: length_in_metres("Size", "About how wide a patch is", 20)
    noise_share: fraction("Share", "How much of the ground the patches cover", 0.4)
    image: _image("Image", "A mask that is stretched over the terrain. White shows the layer")
    paint: _image("Paint", "What has been painted")
    paint_extent: props.FloatVectorProperty(
        size=2, default=(256, 256), options={"HIDDEN"}
    )  # Metres.
    paint_center: props.FloatVectorProperty(size=2, options={"HIDDEN"})  # The engine's x and z.


class LayersProperties(bpy.types.PropertyGroup):
    layers: props.CollectionProperty(type=LayerProperties)
    active: props.IntProperty(name="Active Layer", options=set())


def layers_of(scene: bpy.types.Scene) -> Any:
    return scene.fieldwalk_layers


def active_layer(scene: bpy.types.Scene) -> LayerProperties | None:
    group = layers_of(scene)
    return group.layers[group.active] if 0 <= group.active < len(group.layers) else None


def layer_choice(about: str = _SHOWN_THERE) -> Any:
    """A property that holds a layer's id."""
    return text("Layer", about, set_transform=_as_id)


def layer_by_name(stored: str, about: str = _SHOWN_THERE) -> Any:
    """What a panel shows for the `layer_choice` called `stored`. It stores nothing itself."""

    def name(owner: Any) -> str:
        key, layers = getattr(owner, stored), layers_of(bpy.context.scene).layers
        return next((it.name for it in layers if key and it.id == key), key)

    def choose(owner: Any, given: str) -> None:
        layer = layers_of(bpy.context.scene).layers.get(given)
        setattr(owner, stored, (layer and layer.id) or given)

    return text("Layer", about, search=_layer_names, get=name, set=choose)


def _as_id(_owner: Any, given: str, _old: str, _is_set: bool) -> str:
    """A layer's name will do too."""
    layers = layers_of(bpy.context.scene).layers
    if given in layers and not any(it.id == given for it in layers):
        return layers[given].id or slug(given)
    return given


def _layer_names(_owner: Any, context: bpy.types.Context, _text: str) -> Iterator[str]:
    return (it.name for it in layers_of(context.scene).layers)
