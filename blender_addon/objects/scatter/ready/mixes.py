"""The ready scatters: their species, and how thickly those stand."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from blender_addon.core.scene import level_collection, new_object
from blender_addon.core.space import Space
from blender_addon.models.properties import model_settings_of

from . import plants

_COLLECTION, _MARK = "Species", "fieldwalk_ready"
_BARK = "#70553a"
_MAKERS: dict[str, Callable[[], bpy.types.Mesh]] = {
    "Pine": plants.pine,
    "Oak": partial(plants.broadleaf, "Oak", 2, "#2c5222", "#86ad45", _BARK),
    "Maple": partial(plants.broadleaf, "Maple", 3, "#9a4a1a", "#f0b040", _BARK),
    "Grass": plants.grass,
    "Poppies": partial(plants.flowers, "Poppies", 1, "#e8402c"),
    "Daisies": partial(plants.flowers, "Daisies", 2, "#fff4d0"),
    "Boulder": plants.boulder,
}


class Mix(NamedTuple):
    name: str
    weights: dict[str, float]
    density: float
    spacing: float  # In metres.
    scales: tuple[float, float] = (0.8, 1.3)


MIXES = {
    "FOREST": Mix("Forest", {"Pine": 3, "Oak": 2, "Maple": 0.5}, 0.035, 4),
    "MEADOW": Mix("Meadow", {"Grass": 12, "Poppies": 1, "Daisies": 1}, 3, 0.3),
    "ROCKS": Mix("Rocks", {"Boulder": 1}, 0.008, 5, (0.3, 1.3)),
}


def ready_species(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    """Made once for a scene, and neither shown nor rendered itself."""
    collection = level_collection(scene, _COLLECTION)
    if known := next((it for it in collection.objects if it.get(_MARK) == name), None):
        return known
    mesh = _MAKERS[name]()
    mesh.transform(Matrix.Scale(metre := Space.of(scene).units(1), 4))
    if name in MIXES["FOREST"].weights:  # Boughs would stop a jump, and take jgengine many boxes.
        settings = model_settings_of(mesh)
        settings.collision, trunk = "BOXES", settings.boxes.add()
        trunk.center, trunk.size = metre * Vector((0, 0, 1.5)), metre * Vector((0.6, 0.6, 4))
    obj = new_object(scene, name, "", collection=_COLLECTION, data=mesh)
    obj[_MARK], obj.hide_render = name, True
    for layer in scene.view_layers:
        layer.update()
        if obj.name in layer.objects:
            obj.hide_set(True, view_layer=layer)
    return obj
