"""A model's collision boxes, between its settings and the Level."""

from collections.abc import Sequence

import numpy as np

from blender_addon.core.space import Space, tidy
from blender_addon.models.properties import MESH_MODES, ModelProperties
from blender_addon.models.scene.shapes import IDENTITY, Shape
from engine_runtime.collision.boxes import world_bounds
from engine_runtime.level.environment import Bounds
from engine_runtime.level.models import Box, Centre, Dims
from engine_runtime.records import Floats


def bounding_box(shape: Shape, space: Space) -> Box:
    return _box_between(*space.points(shape.bounds))


def dims_of(box: Box) -> Dims:
    (x, y, z), (half_w, half_h, half_d) = box.center, box.half_extents
    return Dims(
        footprint=Bounds(w=tidy(2 * half_w), d=tidy(2 * half_d)),
        center=Centre(x=x, z=z),
        min_y=tidy(y - half_h),
        max_y=tidy(y + half_h),
    )


def collision_boxes(
    shape: Shape, settings: ModelProperties, space: Space, *, by_meshes: bool
) -> tuple[Box, ...]:
    if settings.collision == "BOUNDS" or (settings.collision in MESH_MODES and not by_meshes):
        return (bounding_box(shape, space),)
    boxes = authored_boxes(settings, space) if settings.collision == "BOXES" else ()
    if not boxes or np.array_equal(shape.pose, IDENTITY):
        return boxes
    (posed,) = world_bounds(boxes, *space.transforms(shape.pose[None]))
    return tuple(_box_between(bounds[:3], bounds[3:]) for bounds in posed)


def authored_boxes(settings: ModelProperties, space: Space) -> tuple[Box, ...]:
    return tuple(
        Box(
            center=space.point(box.center),
            half_extents=space.extents(box.size / 2),
            rotation_y=tidy(box.rotation),
        )
        for box in settings.boxes
    )


def store_boxes(settings: ModelProperties, boxes: Sequence[Box], space: Space) -> None:
    settings.collision = "BOXES" if boxes else "NONE"
    for box in boxes:
        stored = settings.boxes.add()
        stored.center, stored.rotation = space.location(box.center), box.rotation_y
        stored.size = [2 * abs(half) for half in space.location(box.half_extents)]


def _box_between(first: Floats, second: Floats) -> Box:
    """To a tenth of a millimetre, so that a mesh that went through glTF gives the same box."""
    first, second = np.round(first, 4), np.round(second, 4)
    x, y, z = map(tidy, (first + second) / 2)
    w, h, d = map(tidy, np.abs(second - first) / 2)
    return Box(center=(x, y, z), half_extents=(w, h, d))
