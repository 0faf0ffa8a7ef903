"""Hand-made levels, known by their names: `Oak_LOD1` is a level of `Oak` or `Oak_LOD0`."""

import re

import bpy

from blender_addon.models.properties import GEOMETRY_TYPES

_SUFFIX = re.compile(r"(.*?)[_.\- ]lod(\d+)(\.\d+)?", re.IGNORECASE)


class HandMade:
    def __init__(self, scene: bpy.types.Scene) -> None:
        # For a full model's mesh, by its session_uid: the objects of its further levels in order.
        self.by_name: dict[int, list[bpy.types.Object]] = {}
        # Those that are only a level of another, and so are never placed.
        self.objects = _chosen_as_levels(scene)
        strays = []
        for family, members in sorted(_families().items(), key=lambda item: item[0][0]):
            full = members.pop(0, None) or bpy.data.objects.get(family)
            levels = [members[number] for number in sorted(members)]
            if levels and full and full.type in GEOMETRY_TYPES:
                self.by_name.setdefault(full.data.session_uid, levels)
                self.objects.update(levels)
            else:
                strays += levels
        meshes = {obj.data for obj in self.objects}
        self.objects.update(obj for obj in strays if obj.data in meshes)


def _families() -> dict[tuple[str, str | None], dict[int, bpy.types.Object]]:
    """By the full model's name and library, and then by level."""
    families: dict[tuple[str, str | None], dict[int, bpy.types.Object]] = {}
    for obj in bpy.data.objects:
        if (match := _SUFFIX.fullmatch(obj.name)) and obj.type in GEOMETRY_TYPES:
            family = match[1] + (match[3] or ""), obj.library.filepath if obj.library else None
            families.setdefault(family, {})[int(match[2])] = obj
    return families


def _chosen_as_levels(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    blocks = (*bpy.data.meshes, *bpy.data.curves, *bpy.data.collections)
    groups = [(block, block.fieldwalk_model) for block in blocks if block.users]
    groups += [(entry.block, entry.settings) for entry in scene.fieldwalk_linked_models]
    return {
        level.object
        for block, settings in groups
        for level in settings.levels
        if level.kind == "OBJECT" and level.object and level.object.data != block
    }
