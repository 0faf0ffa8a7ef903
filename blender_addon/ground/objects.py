"""Roads, regions, pads and clearings: from objects to the plan's records, and back."""

from dataclasses import replace

import bpy

from blender_addon.core.curves import curve_from_splines, curve_splines, with_radii
from blender_addon.core.scene import new_object, world_matrix
from blender_addon.core.space import Space, yaw
from engine_runtime.authoring.limits import check_course, check_splines
from engine_runtime.authoring.plan import (
    LINE_TOLERANCE,
    Area,
    Course,
    ground_lines,
)
from engine_runtime.errors import InputError

from .joining import held_joins

ROAD, GROUND = "road", "ground"
AREA_ROLES = ("region", "pad", "clearing")


def read_course(obj: bpy.types.Object, identifier: str, space: Space) -> Course:
    settings = obj.fieldwalk_road.to_record(space)
    course = Course(id=identifier, settings=settings, splines=curve_splines(obj, space))
    if settings.use_curve and course.splines:
        names = [it.material.name_full if it.material else "" for it in obj.material_slots[:3]]
        materials = tuple(names) if any(names) else ()
        course = replace(course, splines=with_radii(obj, course.splines), materials=materials)
    if settings.use_joins and course.splines:
        course = replace(course, joins=held_joins(obj, space))
    check_course(course)
    if not course.lines and (settings.use_surface or not settings.source):
        raise _too_short("A road")
    return course


def read_area(obj: bpy.types.Object, identifier: str, space: Space) -> Area:
    settings = obj.fieldwalk_region.to_record(space)
    area = Area(id=identifier, role=obj.fieldwalk.role, settings=settings)
    if obj.type == "CURVE" and area.role == "region":
        splines = curve_splines(obj, space)
        check_splines(splines)
        if not settings.source and not ground_lines(splines, LINE_TOLERANCE):
            raise _too_short("A region along a line")
        return replace(area, settings=replace(settings, shape="LINE"), splines=splines)
    matrix, size = world_matrix(obj), obj.empty_display_size if obj.type == "EMPTY" else 1
    along, across = (space.metres(size * matrix.col[axis].xy.length) for axis in (0, 1))
    is_rect = area.role == "region" and settings.shape == "RECT"
    return replace(
        area,
        settings=replace(settings, shape="RECT" if is_rect else "CIRCLE"),
        position=space.point(matrix.translation),
        half_extents=(along, across),
        yaw=yaw(matrix) if is_rect else 0.0,
    )


def build_course(scene: bpy.types.Scene, name: str, course: Course) -> bpy.types.Object:
    space = Space.of(scene)
    curve = curve_from_splines(name, course.splines, space)
    obj = new_object(scene, name, ROAD, collection="Roads", data=curve)
    obj.fieldwalk_road.from_record(course.settings, space)
    return _as_guide(obj)


def build_area(scene: bpy.types.Scene, name: str, area: Area) -> bpy.types.Object:
    space, is_line = Space.of(scene), area.settings.shape == "LINE"
    obj = new_object(
        scene,
        name,
        area.role,
        collection="Regions" if area.role == "region" else "Terrain",
        data=curve_from_splines(name, area.splines, space) if is_line else None,
        location=space.location(area.position),
    )
    if not is_line:
        upward = 0.5 if area.settings.shape == "RECT" else area.half_extents[0]
        obj.scale = [space.units(extent) for extent in (*area.half_extents, upward)]
        obj.rotation_euler.z = area.yaw
    obj.fieldwalk_region.from_record(area.settings, space)
    show_shape(obj)
    return _as_guide(obj)


def show_shape(obj: bpy.types.Object) -> None:
    if obj.type == "EMPTY":
        obj.empty_display_type = "CUBE" if obj.fieldwalk_region.shape == "RECT" else "PLAIN_AXES"


def _as_guide(obj: bpy.types.Object) -> bpy.types.Object:
    obj.hide_render = True
    return obj


def _too_short(what: str) -> InputError:
    cure = "Add a point in Edit Mode, or delete the object"
    return InputError("", f"{what} needs a curve with at least two points apart", cure)
