"""The model's Collision panel, and moving a level from boxes to meshes."""

from collections.abc import Iterator

import bpy

from blender_addon.core.conversion import read_scene
from blender_addon.core.scene import DATA_VERSION, is_version_1
from blender_addon.core.ui.base import LevelOperator
from blender_addon.models.level_collision import collides_by_meshes
from blender_addon.models.panels import ModelOperator, ModelSubpanel
from blender_addon.models.properties import MESH_MODES, active_block
from blender_addon.models.scene.collision_names import is_collision_only

from .boxes import draw_box_list
from .conversion.reading import Finding, findings


class FIELDWALK_OT_use_mesh_collision(LevelOperator):
    """Collide with the models' own surfaces in place of boxes. Boxes that you chose are kept"""

    bl_idname = "fieldwalk.use_mesh_collision"
    bl_label = "Collide with Meshes"
    needs_level = False

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "The level collides with meshes already" * collides_by_meshes(context.scene)

    def run(self, context: bpy.types.Context) -> None:
        context.scene.fieldwalk_collision.kind = "MESHES"
        if is_version_1(context.scene):
            context.scene.fieldwalk.data_version = DATA_VERSION


class FIELDWALK_OT_find_collision(ModelOperator):
    """Work out what is solid now. Play, Check and Export do that too"""

    bl_idname = "fieldwalk.find_collision"
    bl_label = "Find What Is Solid"
    bl_options = {"INTERNAL"}
    needs_level = False

    def run(self, context: bpy.types.Context) -> None:
        read_scene(context.scene)


class FIELDWALK_PT_collision(ModelSubpanel):
    bl_label = "Collision"
    needs_level = False

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.model_layout(context)
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        grid.use_property_split = False
        for mode in ("AUTO", "MESH", "CONVEX", "NONE", "BOUNDS", "BOXES"):
            grid.prop_enum(settings, "collision", mode)
        if settings.collision == "BOXES":
            draw_box_list(layout, settings)
        if settings.collision not in MESH_MODES:
            return
        column = layout.column(align=True)
        for line in summary(context):
            column.label(text=line, translate=False)
        if collides_by_meshes(context.scene):
            layout.operator(FIELDWALK_OT_find_collision.bl_idname, icon="FILE_REFRESH")
        else:
            layout.operator(FIELDWALK_OT_use_mesh_collision.bl_idname)


def summary(context: bpy.types.Context) -> Iterator[str]:
    """Of the active model, in lines that fit the sidebar."""
    if not collides_by_meshes(context.scene):
        yield from ("This level collides with boxes,", "so the model's box is used")
        return
    if is_collision_only(context.object):
        yield "Only for collision: not drawn"
    block = active_block(context)
    if finding := block and findings.get(block.session_uid):
        yield from _in_words(finding)


def _in_words(found: Finding) -> Iterator[str]:
    yield from found.reasons[:3]
    if len(found.reasons) > 3:
        yield f"and {len(found.reasons) - 3} more"
    if found.is_strewn:
        yield from ("Not solid: many small copies,", "as of grass or pebbles")
    else:
        yield f"{found.triangles:,} solid triangles" if found.triangles else "Nothing is solid"
    if found.leaves:
        yield f"{found.leaves:,} leaf triangles are not"
    if found.passable_width:
        yield from (f"Instances under {found.passable_width:.2g} m", "are walked through")
