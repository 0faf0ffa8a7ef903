"""Hand-made levels, known by their names: `Oak_LOD1` is a level of `Oak` or `Oak_LOD0`."""

import re

import bpy

from .settings import GEOMETRY_TYPES

_SUFFIX = re.compile(r"(.*?)[_.\- ]lod(\d+)(\.\d+)?", re.IGNORECASE)


def named_levels() -> dict[int, list[bpy.types.Object]]:
    """For a full model's mesh, by its session_uid: the objects of its further levels in order."""
    families: dict[tuple[str, str | None], dict[int, bpy.types.Object]] = {}
    for obj in bpy.data.objects:
        if (match := _SUFFIX.fullmatch(obj.name)) and obj.type in GEOMETRY_TYPES:
            family = match[1] + (match[3] or ""), obj.library.filepath if obj.library else None
            families.setdefault(family, {})[int(match[2])] = obj
    found: dict[int, list[bpy.types.Object]] = {}
    for family, members in sorted(families.items(), key=lambda item: item[0][0]):
        full = members.pop(0, None) or bpy.data.objects.get(family)
        if members and full and full.type in GEOMETRY_TYPES:
            levels = [members[number] for number in sorted(members)]
            found.setdefault(full.data.session_uid, levels)
    return found


def level_meshes(scene: bpy.types.Scene, named: dict[int, list[bpy.types.Object]]) -> set[int]:
    """The session_uid of each mesh that is only a level of another, and so is never placed."""
    blocks = (*bpy.data.meshes, *bpy.data.curves, *bpy.data.collections)
    groups = [(block, block.fieldwalk_model) for block in blocks]
    groups += [(entry.block, entry.settings) for entry in scene.fieldwalk_linked_models]
    chosen = {
        level.object.data.session_uid
        for block, settings in groups
        for level in settings.levels
        if level.kind == "OBJECT" and level.object and level.object.data not in (None, block)
    }
    by_name = {obj.data.session_uid for levels in named.values() for obj in levels}
    return chosen | (by_name - named.keys())
