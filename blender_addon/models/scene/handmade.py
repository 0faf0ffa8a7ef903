"""Hand-made lods, known by their names: `Oak_LOD1` is a lod of `Oak` or `Oak_LOD0`."""

import re

import bpy

from blender_addon.models.properties import GEOMETRY_TYPES

_SUFFIX = re.compile(r"(.*?)[_.\- ]lod(\d+)(\.\d+)?", re.IGNORECASE)


class HandMade:
    def __init__(self, scene: bpy.types.Scene) -> None:
        # For a full model's mesh, by its session_uid: the objects of its further lods in order.
        self.by_name: dict[int, list[bpy.types.Object]] = {}
        # Those that are only a lod of another, and so are never placed.
        self.objects = _chosen_as_lods(scene)
        strays = []
        for family, members in sorted(_families().items(), key=lambda item: item[0][0]):
            full = members.pop(0, None) or bpy.data.objects.get(family)
            lods = [members[number] for number in sorted(members)]
            if lods and full and full.type in GEOMETRY_TYPES:
                self.by_name.setdefault(full.data.session_uid, lods)
                self.objects.update(lods)
            else:
                strays += lods
        meshes = {obj.data for obj in self.objects}
        self.objects.update(obj for obj in strays if obj.data in meshes)


def _families() -> dict[tuple[str, str | None], dict[int, bpy.types.Object]]:
    """By the full model's name and library, and then by lod."""
    families: dict[tuple[str, str | None], dict[int, bpy.types.Object]] = {}
    for obj in bpy.data.objects:
        if (match := _SUFFIX.fullmatch(obj.name)) and obj.type in GEOMETRY_TYPES:
            family = match[1] + (match[3] or ""), obj.library.filepath if obj.library else None
            families.setdefault(family, {})[int(match[2])] = obj
    return families


def _chosen_as_lods(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    blocks = (*bpy.data.meshes, *bpy.data.curves, *bpy.data.collections)
    groups = [(block, block.fieldwalk_model) for block in blocks if block.users]
    groups += [(entry.block, entry.settings) for entry in scene.fieldwalk_linked_models]
    return {
        lod.object
        for block, settings in groups
        for lod in settings.levels
        if lod.kind == "OBJECT" and lod.object and lod.object.data != block
    }
