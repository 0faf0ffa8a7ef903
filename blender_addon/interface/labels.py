"""The names that Fieldwalk's objects show, on a plate. Blender writes them black on any ground."""

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

from blender_addon.core.ui.canvas import Canvas

_PLATE = (0.05, 0.06, 0.08, 1)
_PLAIN, _SELECTED = (0.92, 0.93, 0.95, 1), (1, 0.7, 0.3, 1)
_OFFSET, _HEIGHT = 10, 18  # Blender's own name starts so far to the right, and is covered.


def draw_names(context: bpy.types.Context) -> None:
    if not context.space_data.overlay.show_text:
        return
    region, objects = context.region, context.scene.objects
    canvas = Canvas(region.width, region.height)
    scale = canvas.width / region.width
    for obj in (it for it in objects if it.show_name and it.fieldwalk.role):
        origin = obj.matrix_world.translation
        if obj.visible_get() and (at := location_3d_to_region_2d(region, region.data, origin)):
            x, y = at.x * scale + _OFFSET, canvas.height - at.y * scale - 4
            canvas.box(x - 5, y - _HEIGHT / 2, canvas.measure(obj.name) + 10, _HEIGHT, _PLATE, 4)
            canvas.text(obj.name, x, y, _SELECTED if obj.select_get() else _PLAIN)
