"""What a mesh's name says of its collision, by the conventions of Unreal and Godot."""

import re
from functools import lru_cache
from typing import NamedTuple

import bpy

from blender_addon.core.visibility import is_unseen

_PREFIXES = {"UCX_": "CONVEX", "UBX_": "BOX", "USP_": "SPHERE", "UCP_": "CONVEX"}
_SUFFIX = re.compile(r"(.*)([-_$](conv)?col(only)?)[._\d\s]*", re.IGNORECASE | re.DOTALL)
_COPY = re.compile(r"\.\d+$")


class Convention(NamedTuple):
    mark: str  # The prefix or the suffix.
    form: str
    is_drawn: bool
    names: tuple[str, ...]  # Of the object that it may stand for, the likeliest first.


def convention_of(obj: bpy.types.Object) -> Convention | None:
    return _convention(obj.name, obj.data.name) if obj.type == "MESH" else None


@lru_cache(maxsize=1 << 16)
def _convention(own_name: str, mesh_name: str) -> Convention | None:
    if form := _PREFIXES.get(own_name[:4].upper()):
        name = without_copy_number(own_name[4:])
        return Convention(own_name[:4], form, False, (name, re.sub(r"_\d+$", "", name)))
    if match := _SUFFIX.fullmatch(own_name) or _SUFFIX.fullmatch(mesh_name):
        form = "CONVEX" if match[3] else "MESH"
        return Convention(match[2], form, not match[4], (without_copy_number(match[1]),))
    return None


def without_copy_number(name: str) -> str:
    return _COPY.sub("", name)


def is_collision_only(obj: bpy.types.Object) -> bool:
    if not (convention := convention_of(obj)) or obj.fieldwalk.role:
        return False
    return not convention.is_drawn or is_unseen(obj) or _is_hidden_for_good(obj)


def _is_hidden_for_good(obj: bpy.types.Object) -> bool:
    """Disabled in renders, and not just because it is the source of copies that are drawn."""
    if obj.hide_render:
        return bool(obj.users - obj.use_fake_user <= len(obj.users_collection))
    if obj.data.users > 1 or obj.users > 1 + bool(obj.rigid_body):
        return False
    hidden = (it for it in bpy.data.collections if it.hide_render and it.users == 1)
    return any(obj.name in collection.all_objects for collection in hidden)
