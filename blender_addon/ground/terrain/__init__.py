"""The terrain, and the live preview of all that shapes it."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground import conversion, current, placing, preview
from blender_addon.ground.properties import terrain

from . import overlay, panels
from .operators import heightmap, shaping


def _draw_add_menu(layout: bpy.types.UILayout) -> None:
    if terrain.has_terrain(bpy.context.scene):
        layout.operator("fieldwalk.add_ground_mesh", text="Mesh to Sculpt", icon="SCULPTMODE_HLT")
    else:
        layout.operator("fieldwalk.add_terrain", text="Terrain", icon="RNDCURVE")


FEATURE = Feature(
    classes=classes_in(terrain, placing, shaping, heightmap, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk_terrain", PointerProperty(type=terrain.TerrainProperties)),
        (
            bpy.types.Object,
            "fieldwalk_ground",
            PointerProperty(type=terrain.GroundMeshProperties),
        ),
    ),
    handlers=(
        ("save_pre", preview.spare_the_designers),
        ("render_init", current.before_rendering),
    ),
    overlays=(overlay.draw_slopes,),
    add_menu=_draw_add_menu,
    on_edit=current.note_edits,
    on_reload=current.after_reloading,
    start_level=conversion.start,
    read=conversion.read,
    restore=conversion.restore,
    stop=current.stop,
)
