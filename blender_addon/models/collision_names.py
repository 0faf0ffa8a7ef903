"""Meshes that are only there to collide with, known by the names that Unreal and Godot use."""

import re

import bpy

_PREFIXES = ("UCX_", "UBX_", "USP_", "UCP_")
_SUFFIX = re.compile(r"[-_$](conv)?colonly[._\d]*$", re.IGNORECASE)


def is_collision_only(obj: bpy.types.Object) -> bool:
    if obj.type != "MESH":
        return False
    name = obj.name
    return name.upper().startswith(_PREFIXES) or any(map(_SUFFIX.search, (name, obj.data.name)))
