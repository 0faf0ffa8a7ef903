"""Closed curves filled with instances by the engine's rule, and the preview of all such rules."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground.current import on_ground_change

from . import conversion, operators, panels, preview, properties

on_ground_change.append(preview.schedule)

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_scatter", PointerProperty(type=properties.ScatterProperties)),
    ),
    handlers=(
        ("depsgraph_update_post", preview.on_update),
        ("undo_post", preview.schedule),
        ("redo_post", preview.schedule),
        ("load_post", preview.schedule),
        ("save_pre", preview.refresh_all),
        ("render_init", preview.before_rendering),
    ),
    add_menu=panels.draw_add_menu,
    read=conversion.read,
    restore=conversion.restore,
    stop=preview.stop,
)
