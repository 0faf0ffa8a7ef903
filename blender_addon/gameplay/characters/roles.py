"""A character is an empty at its feet. Its model is what hangs under it, or under another."""

import bpy

from blender_addon.core import scene
from blender_addon.core.space import Space
from engine_runtime.errors import InputError

CHARACTER, PLACE = scene.CHARACTER, "place"
COLLECTION = "Characters"


def character_of(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """The character that this object is, or is a part of."""
    holder = scene.holder_of(obj)
    return holder if scene.role_of(holder) == CHARACTER else None


def character_named(context: bpy.types.Context, name: str) -> bpy.types.Object:
    """For operators. With no name, the active character."""
    obj = context.scene.objects.get(name) if name else context.view_layer.objects.active
    if not (character := character_of(obj)):
        cause = "No character has this name" if name else "No character is active"
        raise InputError(name, cause, "Select one, or add one with Add Figure")
    return character


def model_objects(root: bpy.types.Object) -> list[bpy.types.Object]:
    """Parents first."""
    found = []
    for child in sorted(root.children, key=lambda child: child.name_full):
        if not child.fieldwalk.role:
            found += [child, *model_objects(child)]
    return found


def model_owner(root: bpy.types.Object) -> bpy.types.Object:
    """The character whose model and clips this one uses, which may be itself."""
    seen = {root}
    while (other := root.fieldwalk_character.same_model_as) and other not in seen:
        seen.add(root := other)
    return root


def show_as_character(obj: bpy.types.Object, space: Space) -> None:
    obj.empty_display_type, obj.empty_display_size = "ARROWS", space.units(0.5)


def show_as_place(obj: bpy.types.Object, radius: float) -> None:
    obj.empty_display_type, obj.empty_display_size, obj.show_name = "SPHERE", radius, True
