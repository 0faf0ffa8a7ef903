"""Which region, pad or clearing has its outline under the pointer."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy_extras.view3d_utils import region_2d_to_origin_3d
from mathutils import Vector

from blender_addon.core.ui.overlay_shapes import segments
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.ground.regions.overlay import shown_outlines
from engine_runtime.geometry.polyline import nearest
from engine_runtime.records import Floats, Point2


def outlined_at(
    context: bpy.types.Context, pointer: tuple[int, int], reach: float
) -> bpy.types.Object | None:
    """The nearest within so many pixels. A hidden outline is drawn only if it is selected."""
    if not context.space_data.overlay.show_overlays:
        return None
    gaps = [
        (gap, it.obj)
        for it in shown_outlines(context)
        for gap, pixel, location in _passes(context, segments([it.locations]), pointer, reach)
        if it.obj.select_get() or _is_in_sight(context, pixel, location)
    ]
    return min(gaps, key=lambda it: it[0])[1] if gaps else None


def _passes(
    context: bpy.types.Context, ends: Floats, pointer: tuple[int, int], reach: float
) -> Iterator[tuple[float, Point2, Floats]]:
    """Of each segment that comes within reach: how near, at which pixel, and where in the world."""
    pairs, matrix = ends.reshape(-1, 2, 3), np.array(context.region_data.perspective_matrix)
    clip = pairs @ matrix[:, :3].T + matrix[:, 3]
    is_ahead = (clip[..., 3] > 0).all(axis=1)
    pairs, clip = pairs[is_ahead], clip[is_ahead]
    pixels = (clip[..., :2] / clip[..., 3:] + 1) / 2 * (context.region.width, context.region.height)
    for (start, end), on_screen in zip(pairs, pixels.tolist(), strict=True):
        if found := nearest(on_screen, *pointer, reach):
            yield found.distance, found.point, start + found.t * (end - start)


def _is_in_sight(context: bpy.types.Context, pixel: Point2, location: Floats) -> bool:
    scene, eye = context.scene, region_2d_to_origin_3d(context.region, context.region_data, pixel)
    way = eye - Vector(location)
    depsgraph = evaluated_depsgraph(scene)
    return not scene.ray_cast(depsgraph, location, way.normalized(), distance=way.length)[0]
