"""The names that Fieldwalk's objects show, on a plate. Blender writes them black on any ground."""

from collections.abc import Iterator

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

from blender_addon.core.ui.canvas import Canvas

_PLATE = (0.05, 0.06, 0.08, 1)
_PLAIN, _SELECTED = (0.92, 0.93, 0.95, 1), (1, 0.7, 0.3, 1)
_OFFSET, _HEIGHT = 10, 18  # Blender's own name starts so far to the right, and is covered.
_MARGIN = 5


def draw_names(context: bpy.types.Context) -> None:
    canvas = Canvas(context.region.width, context.region.height)
    for obj, x, y, width in _plates(context, canvas):
        canvas.box(x, y - _HEIGHT / 2, width, _HEIGHT, _PLATE, 4)
        canvas.text(obj.name, x + _MARGIN, y, _SELECTED if obj.select_get() else _PLAIN)


def named_at(context: bpy.types.Context, pointer: tuple[int, int]) -> bpy.types.Object | None:
    """The object whose plate is on top there."""
    canvas = Canvas(context.region.width, context.region.height)
    across, down = _on_canvas(context, canvas, *pointer)
    for obj, x, y, width in reversed(list(_plates(context, canvas))):
        if x <= across <= x + width and abs(down - y) <= _HEIGHT / 2:
            return obj
    return None


def _plates(
    context: bpy.types.Context, canvas: Canvas
) -> Iterator[tuple[bpy.types.Object, float, float, float]]:
    """Each with the middle of its left edge, and its width."""
    region, overlay = context.region, context.space_data.overlay
    if not (overlay.show_overlays and overlay.show_text):
        return
    for obj in (it for it in context.scene.objects if it.show_name and it.fieldwalk.role):
        origin = obj.matrix_world.translation
        is_shown = obj.visible_get(viewport=context.space_data)
        if is_shown and (at := location_3d_to_region_2d(region, region.data, origin)):
            x, y = _on_canvas(context, canvas, *at)
            yield obj, x + _OFFSET - _MARGIN, y - 4, canvas.measure(obj.name) + 2 * _MARGIN


def _on_canvas(
    context: bpy.types.Context, canvas: Canvas, x: float, y: float
) -> tuple[float, float]:
    scale = canvas.width / context.region.width
    return x * scale, canvas.height - y * scale
