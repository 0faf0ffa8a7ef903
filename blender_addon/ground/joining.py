"""What a road remembers of its joins, so that its ends follow the roads that they lie on."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from mathutils import Vector

from blender_addon.core.curves import control_points, move_point
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from engine_runtime.authoring.compiler import Landscape
from engine_runtime.authoring.plan import Course, Join


def held_joins(obj: bpy.types.Object, space: Space) -> tuple[Join, ...]:
    """An end that the designer has moved has let go, and so have those of a duplicate."""
    return tuple(
        kept.to_record(space)
        for kept in obj.fieldwalk_road.joins
        if kept.owner == obj.fieldwalk.id
        and (end := _end(obj, kept))
        and math.dist(end.co.xy, kept.anchor) < space.units(0.001)
    )


def store_joins(obj: bpy.types.Object, joins: Sequence[Join], space: Space) -> None:
    obj.fieldwalk_road.joins.clear()
    for join in joins:
        if end := _end(obj, join):
            (kept := obj.fieldwalk_road.joins.add()).from_record(join, space)
            kept.owner, kept.anchor = obj.fieldwalk.id, end.co.xy
    obj.update_tag(refresh={"OBJECT"})


def keep_joins(
    roads: Iterable[tuple[bpy.types.Object, object]], landscape: Landscape, space: Space
) -> list[bpy.types.Object]:
    """Remember those that the landscape has, and move the curves' ends there. Gives the changed."""
    changed = []
    for obj, course in roads:
        joined = landscape.courses.get(course.id) if isinstance(course, Course) else None
        if not (isinstance(course, Course) and joined) or not obj.is_editable:
            continue
        is_moved = joined.splines != course.splines and obj.data.is_editable and obj.data.users == 1
        joins = tuple(it for it in joined.joins if it.along is None)
        if is_moved:
            _move_ends(obj, course, joined, space)
        if is_moved or joins != course.joins or len(obj.fieldwalk_road.joins) > len(course.joins):
            store_joins(obj, joins, space)
            changed.append(obj)
    return changed


def _move_ends(obj: bpy.types.Object, course: Course, joined: Course, space: Space) -> None:
    inward = world_matrix(obj).to_3x3().inverted_safe()
    for own, before, after in zip(obj.data.splines, course.splines, joined.splines, strict=False):
        for point, old, new in zip(control_points(own), before.points, after.points, strict=False):
            if old != new:
                move_point(
                    point, inward @ (Vector(space.location(new)) - Vector(space.location(old)))
                )


def _end(obj: bpy.types.Object, join: Any) -> Any:
    splines = obj.data.splines
    points = control_points(splines[join.spline]) if 0 <= join.spline < len(splines) else ()
    return points[-join.is_end] if len(points) else None
