"""Names what is left out because the camera does not see it, and what only a render shows."""

import bpy

from blender_addon.core.reading import Reading
from blender_addon.core.scene import GENERATED
from blender_addon.core.visibility import Visibility, rendered_layers
from blender_addon.models.conversion.reading import catalog_of
from engine_runtime import cures

from .objects import NEVER_DRAWN


def warn_of_other_layers(reading: Reading) -> None:
    own, named = reading.depsgraph.view_layer.name, set(reading.visibility.rendered)
    for layer in rendered_layers(reading.scene, reading.depsgraph.view_layer):
        if layer.name != own:
            others = Visibility(reading.scene, layer).rendered - named
            named |= others
            cause = f'The view layer "{layer.name}" renders it, but the level is read from "{own}"'
            cure = f'Include its collection in "{own}", or turn off Use for Rendering on the other'
            reading.warn_all(filter(_would_count, others), cause, cure)


def warn_of_unseen(reading: Reading) -> None:
    if unseen := set(filter(_would_count, catalog_of(reading).traversal.unseen)):
        cause = "It is left out as a holdout, a shadow catcher or invisible to the camera"
        cure = 'Let the camera see it, disable it in renders, or end its name in "-colonly"'
        reading.warn_all(unseen - _cutters(), cause, cure)


def warn_of_rendered_cutters(reading: Reading) -> None:
    """One that is hidden only in the viewport fills the very hole that the designer sees."""
    placed = (obj for obj in reading.placed_meshes if obj in reading.visibility.rendered)
    if not catalog_of(reading).traversal.modified:
        return
    cutters = _cutters().intersection(placed)
    hidden = (it for it in cutters if not it.visible_get() or it.display_type in ("WIRE", "BOUNDS"))
    cause = "It is a Boolean's cutter, but Blender renders it, so it is drawn and solid"
    reading.warn_all(hidden, cause, cures.HIDE_CUTTER)


def _would_count(obj: bpy.types.Object) -> bool:
    if role := obj.fieldwalk.role:
        return bool(role != GENERATED)
    return bool(obj.type not in NEVER_DRAWN or obj.is_instancer or obj.modifiers)


def _cutters() -> set[bpy.types.Object]:
    found = set()
    for modifier in (it for obj in bpy.data.objects for it in obj.modifiers):
        if modifier.type == "BOOLEAN" and modifier.operand_type == "OBJECT":
            found.add(modifier.object)
        elif modifier.type == "BOOLEAN" and modifier.collection:
            found.update(modifier.collection.all_objects)
    return found
