"""Areas filled with instances, by Fieldwalk's rule or by the engine's."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring

from . import conversion, operators, panels, preview, properties, rules, tools


def _read(reading: Reading) -> None:
    conversion.read(reading)
    rules.read(reading)


def _restore(restoring: Restoring) -> None:
    conversion.restore(restoring)
    rules.restore(restoring)


FEATURE = Feature(
    classes=classes_in(properties, operators, tools, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_scatter", PointerProperty(type=properties.ScatterProperties)),
    ),
    handlers=(("save_pre", preview.before_saving), ("render_init", preview.before_rendering)),
    overlays=(tools.draw_rings,),
    add_menu=panels.draw_add_menu,
    on_edit=preview.note_edits,
    on_reload=preview.after_reloading,
    on_ground_change=preview.note_surroundings,
    read=_read,
    restore=_restore,
)
