"""The Terrain panel, and a ground mesh's."""

import bpy
import numpy as np

from blender_addon.core.scene import is_readable_level
from blender_addon.core.ui.base import SelectionPanel
from blender_addon.core.ui.widgets import draw_note, draw_optional
from blender_addon.ground.current import tracker_of
from blender_addon.ground.heightmaps import is_raw
from blender_addon.ground.objects import GROUND
from blender_addon.ground.preview import solid_colour_type
from blender_addon.ground.properties.terrain import RAW_SETTINGS
from blender_addon.ground.widgets import GroundPanel, draw_object_problems, draw_order, draw_style
from engine_runtime.ground.grid import VERTEX_CEILING, Grid

_WATER_SAMPLES = 32  # Each way.


class FIELDWALK_PT_terrain(GroundPanel):
    bl_label = "Terrain"
    bl_order = 10

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        """Also while it is off, so that its checkbox can be ticked again."""
        return is_readable_level(context.scene)

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.fieldwalk_terrain, "use_terrain", text="")

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.scene.fieldwalk_terrain
        if not settings.use_terrain:
            return
        column = layout.column(align=True)
        column.prop(settings, "width")
        column.prop(settings, "depth")
        column = layout.column(align=True)
        column.prop(settings, "center_x")
        column.prop(settings, "center_y")
        layout.prop(settings, "density")
        column = layout.column(align=True)
        for name in (
            ["cell_size"] if settings.density == "CELL_SIZE" else ["segments_x", "segments_y"]
        ):
            column.prop(settings, name)
        _draw_density(layout, context)

        draw_optional(layout, settings, "water_level", switch="use_water", heading="Water")
        if settings.use_water:
            if note := unseen_water_note(context.scene):
                draw_note(layout, note)
            layout.prop(settings, "soft_shore")
        layout.prop(settings, "overlay")
        if settings.overlay == "WALKABLE":
            layout.prop(settings, "walk_angle")
        shading = context.space_data.shading
        if shading.type == "SOLID" and shading.color_type != solid_colour_type(context.scene):
            layout.operator("fieldwalk.show_ground_colors", icon="COLOR")


def unseen_water_note(scene: bpy.types.Scene) -> str:
    """It suggests no level, since the lowest ground is often where the designer has built."""
    landscape = tracker_of(scene).landscape
    terrain = landscape and landscape.environment.terrain
    if not (landscape and terrain) or terrain.water_level is None:
        return ""
    (x, z), shares = terrain.bounds.middle, np.linspace(-0.5, 0.5, _WATER_SAMPLES)
    heights = landscape.ground.heights_under_roads(
        x + shares * terrain.bounds.w, z + shares[:, None] * terrain.bounds.d
    )
    low, high = heights.min(), heights.max()
    note = f"Raise the water to see it. The ground lies from about {low:z.1f} to {high:z.1f} m"
    return note if terrain.water_level < low else ""


def _draw_density(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    tracker = tracker_of(context.scene)
    problems = [problem for problem in tracker.problems() if not problem.subject]
    for problem in problems:
        draw_note(layout, f"{problem.cause}. {problem.cure}", "ERROR")
    if not problems and tracker.landscape and (terrain := tracker.landscape.plan.terrain):
        text = f"{Grid.of(terrain).vertices:,} vertices"
        if Grid.of(terrain).vertices > VERTEX_CEILING:
            text += f". jgengine gets {VERTEX_CEILING:,} of them"
        draw_note(layout, text)


class _TerrainPart(GroundPanel):
    bl_parent_id = "FIELDWALK_PT_terrain"


class FIELDWALK_PT_terrain_shape(_TerrainPart):
    bl_label = "Shape"
    bl_options: set[str] = set()

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.scene.fieldwalk_terrain
        layout.prop(settings, "shape", text="From")
        names = ["height", "base_height", "frequency", "octaves", "seed", "ridged"]
        if settings.shape == "HEIGHTMAP":
            layout.template_ID(settings, "heightmap", open="fieldwalk.open_heightmap")
            names = ["heightmap_low", "heightmap_high", "heightmap_flip"]
            if settings.heightmap and is_raw(settings.heightmap):
                names += [f"heightmap_{name}" for name in RAW_SETTINGS]
            if (span := tuple(settings.heightmap_span)) != (0, 1):
                draw_note(layout, "The file runs from {:,.0f} to {:,.0f} m".format(*span))
        column = layout.column()
        for name in names:
            column.prop(settings, name)


class FIELDWALK_PT_terrain_sculpt(_TerrainPart):
    bl_label = "Sculpt"

    def draw(self, context: bpy.types.Context) -> None:
        layout, landscape = self.settings_layout(), tracker_of(context.scene).landscape
        if landscape and (sculpt := landscape.plan.sculpt):
            size = f"{sculpt.cols} by {sculpt.rows}"
            draw_note(layout, f"An imported sculpt of {size} cells is kept. Add a mesh to edit it")
        column = layout.column(align=True)
        column.operator("fieldwalk.add_ground_mesh", icon="SCULPTMODE_HLT")
        column.operator("fieldwalk.use_as_ground", icon="MESH_DATA")
        draw_order(layout, context, GROUND)
        layout.prop(context.scene.fieldwalk_terrain, "sculpt_cell_size")


class FIELDWALK_PT_terrain_pads(_TerrainPart):
    bl_label = "Pads and Clearings"

    def draw(self, context: bpy.types.Context) -> None:
        for role in ("pad", "clearing"):
            self.layout.operator(f"fieldwalk.add_{role}", icon="ADD")
            draw_order(self.layout, context, role)


class FIELDWALK_PT_terrain_material(_TerrainPart):
    bl_label = "Plain Material"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.scene.fieldwalk_terrain
        if not settings.bands:
            draw_style(layout, settings)
        for index, band in enumerate(settings.bands):
            box = layout.box()
            row = box.row()
            row.label(text=f"Band {index + 1}")
            row.operator(
                "fieldwalk.remove_biome_band", text="", icon="X", emboss=False
            ).index = index
            column = box.column(align=True)
            column.prop(band, "position")
            column.prop(band, "fade")
            draw_style(box, band)
        layout.operator("fieldwalk.add_biome_band", icon="ADD")


class FIELDWALK_PT_ground_mesh(SelectionPanel):
    bl_label = "Ground Mesh"
    roles = (GROUND,)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        layout.prop(context.object.fieldwalk_ground, "blend")
        draw_object_problems(layout, context)
        if context.mode == "OBJECT":
            layout.operator("object.mode_set", text="Sculpt", icon="SCULPTMODE_HLT").mode = "SCULPT"
            layout.operator("fieldwalk.use_as_ground", text="Make It a Prop").use = False
