"""Biome bands, ground meshes, and the order of what shapes the ground."""

import math
from dataclasses import replace

import bpy
from bpy import props

from blender_addon.core.scene import role_of, select_only, selected_for_role
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.current import current_landscape, settings_changed, tracker_of
from blender_addon.ground.objects import GROUND
from blender_addon.ground.preview import show_ground_colours
from blender_addon.ground.properties.style import MATERIAL_ITEMS
from blender_addon.ground.relief import build_ground_mesh, show_as_ground
from blender_addon.ground.tracker import ROLES, settings_of
from engine_runtime.authoring.plan import PlannedBand
from engine_runtime.authoring.sculpting import sculpt_grid, wanted_stages
from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.heights import sculpt_offsets

_SCULPT_SIDE = 512  # More cells than this along a side make Blender's brushes slow.


class SettingsOperator(LevelOperator):
    """Changes settings only, so any mode will do."""

    @classmethod
    def unavailable(cls, _context: bpy.types.Context) -> str:
        return ""


def next_order(scene: bpy.types.Scene, role: str) -> int:
    current_landscape(scene)
    listed = tracker_of(scene).objects(role)
    return settings_of(listed[-1]).order + 1 if listed else 0


class FIELDWALK_OT_add_biome_band(SettingsOperator):
    """Add a band of one material across the terrain. Bands replace the terrain's own material"""

    bl_idname = "fieldwalk.add_biome_band"
    bl_label = "Add Biome Band"

    material: props.EnumProperty(name="Material", items=MATERIAL_ITEMS)
    position: props.FloatProperty(name="Position Y", subtype="DISTANCE", options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        settings, position = context.scene.fieldwalk_terrain, self.position
        if settings.bands and not self.properties.is_property_set("position"):
            position = settings.bands[-1].position + settings.depth / 4
        band = settings.bands.add()
        band.from_record(PlannedBand(material=self.material), Space.of(context.scene))
        band.position, band.material = position, self.material


class FIELDWALK_OT_remove_biome_band(SettingsOperator):
    """Remove this band"""

    bl_idname = "fieldwalk.remove_biome_band"
    bl_label = "Remove Biome Band"

    index: props.IntProperty(name="Index", min=0, options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        context.scene.fieldwalk_terrain.bands.remove(self.index)
        settings_changed(context.scene.fieldwalk_terrain)


class FIELDWALK_OT_add_ground_mesh(LevelOperator):
    """Add a mesh in the shape of the terrain, to sculpt or edit. Roads and pads still carve it"""

    bl_idname = "fieldwalk.add_ground_mesh"
    bl_label = "Add Mesh to Sculpt"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        has_terrain = context.scene.fieldwalk_terrain.use_terrain
        return super().unavailable(context) if has_terrain else "Turn Terrain on"

    def run(self, context: bpy.types.Context) -> None:
        scene = context.scene
        plan = current_landscape(scene).plan
        assert plan.terrain
        grid = sculpt_grid(plan.terrain, plan.sculpt_cell_size)
        every = math.ceil(max(grid.columns, grid.rows) / _SCULPT_SIDE)
        grid = replace(grid, columns=-(-grid.columns // every), rows=-(-grid.rows // every))
        x, z = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
        heights = in_batches(wanted_stages(plan.terrain, plan.relief).flattened, x, z)
        if plan.sculpt:
            heights += sculpt_offsets(plan.sculpt, x, z)
        order = next_order(scene, GROUND)
        obj = build_ground_mesh(scene, "Sculpted Ground", x, z, heights)
        obj.fieldwalk_ground.order = order
        scene.fieldwalk_terrain.imported_sculpt = ""
        settings_changed(scene.fieldwalk_terrain)
        select_only(context, obj)


class FIELDWALK_OT_use_as_ground(LevelOperator):
    """Let the selected meshes shape the terrain under them, or make them props again"""

    bl_idname = "fieldwalk.use_as_ground"
    bl_label = "Use Selected as Ground"

    use: props.BoolProperty(name="Use", default=True, options={"SKIP_SAVE"})
    blend: props.EnumProperty(
        name="Blend", items=[("REPLACE", "Replace", ""), ("RAISE", "Raise", "")]
    )

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return (
            super().unavailable(context)
            if selected_for_role(context, "MESH", GROUND)
            else "Select a mesh"
        )

    def run(self, context: bpy.types.Context) -> None:
        for obj in selected_for_role(context, "MESH", GROUND):
            obj.fieldwalk_ground.order = next_order(context.scene, GROUND)
            obj.fieldwalk.role = GROUND if self.use else ""
            obj.fieldwalk_ground.blend = self.blend
            show_as_ground(obj, self.use)


class FIELDWALK_OT_show_ground_colors(SettingsOperator):
    """Have this viewport's Solid shading show the ground's colours"""

    bl_idname = "fieldwalk.show_ground_colors"
    bl_label = "Show Ground Colors"
    bl_options = {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        show_ground_colours(context.scene, context.space_data.shading)


class FIELDWALK_OT_move_in_order(SettingsOperator):
    """Move the active object in its list. What is lower down is applied later, and so wins"""

    bl_idname = "fieldwalk.move_in_order"
    bl_label = "Move in Order"

    direction: props.EnumProperty(
        name="Direction", items=[("UP", "Earlier", ""), ("DOWN", "Later", "")]
    )

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if role_of(context.object) in ROLES else "Select one of the list"

    def run(self, context: bpy.types.Context) -> None:
        current_landscape(context.scene)
        listed = tracker_of(context.scene).objects(role_of(context.object))
        index = listed.index(context.object)
        listed.insert(max(0, index + (-1 if self.direction == "UP" else 1)), listed.pop(index))
        for order, obj in enumerate(listed):
            if obj.is_editable and settings_of(obj).order != order:
                settings_of(obj).order = order


class FIELDWALK_OT_select_listed(LevelOperator):
    """Select this object"""

    bl_idname = "fieldwalk.select_listed"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    name: props.StringProperty()

    def run(self, context: bpy.types.Context) -> None:
        if obj := context.scene.objects.get(self.name):
            select_only(context, obj)
