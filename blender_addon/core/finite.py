"""Finds numbers in authored data that are NaN or infinite."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError

from .columns import column
from .scene import world_matrix

# Blender stores an infinite setting as the largest 32-bit float, which is also its "no limit".
LARGEST = 3e38
_NO_FLOATS = int | str | bytes | bpy.types.bpy_struct | None
_CURE = "Type a number in its place"


def check_object(obj: bpy.types.Object) -> None:
    """All that is read from one of Fieldwalk's own objects, a lamp or a speaker."""
    if not _is_finite(world_matrix(obj)) or not _is_finite(obj.empty_display_size):
        raise InputError(obj.name, "Its transform is not finite", "Clear it, and place it again")
    check_settings(obj)
    if obj.type == "CURVE":
        _check_points(obj)
    elif obj.type == "MESH" and (positions := obj.data.attributes.get("position")):
        check_positions(column(positions.data, "vector", 3), obj.name)
    elif obj.pose and not all(_is_finite(bone.matrix_basis) for bone in obj.pose.bones):
        raise InputError(obj.name, "The pose of one of its bones is not finite", "Clear its pose")
    elif obj.type in ("LIGHT", "SPEAKER"):
        check_group(obj.data, obj.name)
    for key, value in obj.items():
        if not key.startswith("_") and not _is_finite(value, math.inf):
            cause = f'Its custom property "{key}" is not a finite number'
            raise InputError(obj.name, cause, _CURE)


def check_positions(positions: NDArray[np.float32], place: str) -> None:
    if not (np.abs(positions) < LARGEST).all():
        cause = "Some of its vertices have no finite position"
        raise InputError(place, cause, "Delete them, or mend the modifier that makes them")


def check_settings(block: Any, place: str = "", *, only: str = "") -> None:
    """Fieldwalk's own property groups on a data-block, or inside another group."""
    for name in _layout(block.__class__)[1]:
        if only in ("", name) and block.is_property_set(name):
            check_group(getattr(block, name), place or block.name)


def check_group(group: Any, place: str) -> None:
    """Its numbers, and those of the property groups inside it."""
    for row in group if isinstance(group, bpy.types.bpy_prop_collection) else [group]:
        for name, label, limit in _layout(row.__class__)[0]:
            if not _is_finite(getattr(row, name), limit):
                raise InputError(place, f'Its setting "{label}" is not a finite number', _CURE)
        check_settings(row, place)


def check_nodes(nodes: Iterable[bpy.types.Node], place: str, owner: str) -> None:
    """`owner` is what holds the nodes, in the words of the message."""
    for node in nodes:
        sockets = (socket for socket in node.inputs or node.outputs if socket.enabled)
        values = [getattr(socket, "default_value", None) for socket in sockets]
        if node.type == "VALTORGB":
            values += [stop.color for stop in node.color_ramp.elements]
        if not _is_finite(values):
            cause = f'The node "{node.name}" of {owner} has a number that is not finite'
            raise InputError(place, cause, _CURE)


@functools.cache
def _layout(kind: Any) -> tuple[list[tuple[str, str, float]], list[str]]:
    """Each float's name, label and limit; and the names of Fieldwalk's groups."""
    floats, groups = [], []
    for prop in kind.bl_rna.properties:
        name = prop.identifier
        if prop.type == "FLOAT":
            floats.append((name, prop.name, math.inf if abs(prop.default) > LARGEST else LARGEST))
        elif prop.type in ("POINTER", "COLLECTION"):
            is_ours = name.startswith("fieldwalk_") or issubclass(kind, bpy.types.PropertyGroup)
            if is_ours and isinstance(prop.fixed_type, bpy.types.PropertyGroup):
                groups.append(name)
    return floats, groups


def _check_points(curve: bpy.types.Object) -> None:
    for spline in curve.data.splines:
        if spline.type == "BEZIER":
            points, widths = spline.bezier_points, {"co": 3, "handle_left": 3, "handle_right": 3}
        else:
            points, widths = spline.points, {"co": 4}
        for name, width in (widths | {"radius": 1, "tilt": 1}).items():
            if not (np.abs(column(points, name, width)) < LARGEST).all():
                cause = "A point of its curve has a number that is not finite"
                raise InputError(curve.name, cause, "Delete the point in Edit Mode, or mend it")


def _is_finite(value: Any, limit: float = LARGEST) -> bool:
    if isinstance(value, float):
        return abs(value) < limit
    if isinstance(value, _NO_FLOATS):
        return True
    parts = value.values() if hasattr(value, "values") else value
    return all(_is_finite(part, limit) for part in parts)
