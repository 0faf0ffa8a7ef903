"""The list of roads, and the active road's settings."""

from functools import lru_cache
from typing import Any, ClassVar

import bpy

from blender_addon.core.scene import role_of
from blender_addon.core.ui.base import SelectionPanel, SidebarPanel
from blender_addon.core.ui.widgets import draw_note, draw_optional, draw_properties
from blender_addon.ground.current import tracker_of
from blender_addon.ground.objects import ROAD
from blender_addon.ground.widgets import GroundPanel, draw_object_problems, draw_order
from engine_runtime.authoring.checks import RoadWarning, check_courses
from engine_runtime.authoring.compiler import Landscape
from engine_runtime.layers.starters import STARTERS

from .operators.adding import ROAD_PARTS


class FIELDWALK_PT_roads(GroundPanel):
    bl_label = "Roads and Rivers"
    bl_parent_id = "FIELDWALK_PT_terrain"
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_menu_enum("fieldwalk.use_as_road", "preset", icon="CURVE_DATA")
        draw_order(self.layout, context, ROAD)


class FIELDWALK_PT_road(SelectionPanel):
    bl_label = ""
    roles = (ROAD,)

    def draw_header(self, context: bpy.types.Context) -> None:
        obj = context.object
        is_water = obj.fieldwalk_road.use_water
        self.layout.label(text="Lake" if _is_lake(obj) else "River" if is_water else "Road")

    def draw(self, context: bpy.types.Context) -> None:
        layout, road = self.settings_layout(), context.object.fieldwalk_road
        layout.operator_menu_enum("fieldwalk.use_as_road", "preset", text="Preset", icon="PRESET")
        if _is_lake(context.object):
            layout.prop(road, "depth")
            layout.prop(road, "shoulder")
            draw_note(layout, "Move it up or down to set its level")
            draw_object_problems(layout, context)
            return
        layout.prop(road, "width")
        layout.prop(road, "height_mode")
        column = layout.column(align=True)
        if road.height_mode in ("GROUND", "DOWNHILL"):
            column.prop(road, "smoothing")
        elif road.height_mode == "FIXED":
            column.prop(road, "level")
        elif road.height_mode == "GRADE":
            column.prop(road, "use_ground_ends")
            for name in () if road.use_ground_ends else ("start_height", "end_height"):
                column.prop(road, name)
        layout.prop(road, "use_curve")
        layout.prop(road, "use_joins")
        if road.use_joins and road.use_surface:
            layout.prop(road, "corner_radius")
        draw_object_problems(layout, context)
        if landscape := tracker_of(context.scene).landscape:
            for found in _findings(landscape, context.object.fieldwalk.id):
                draw_note(layout, f"{found.cause}. {found.cure}", "ERROR")


def _is_lake(obj: bpy.types.Object) -> bool:
    road, splines = obj.fieldwalk_road, obj.data.splines if obj.type == "CURVE" else ()
    return bool(road.use_water and road.use_lake and all(it.use_cyclic_u for it in splines))


@lru_cache(maxsize=1)
def _findings(landscape: Landscape, identifier: str) -> list[RoadWarning]:
    return list(check_courses(landscape, identifier))


class _RoadPart(SidebarPanel):
    """Shows `names`, under a checkbox for `switch` if there is one."""

    bl_parent_id = "FIELDWALK_PT_road"
    bl_options = {"DEFAULT_CLOSED"}
    switch: ClassVar[str] = ""
    names: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return role_of(context.object) == ROAD and cls.applies(context.object.fieldwalk_road)

    @staticmethod
    def applies(_road: Any) -> bool:
        return True

    def draw_header(self, context: bpy.types.Context) -> None:
        if self.switch:
            self.layout.prop(context.object.fieldwalk_road, self.switch, text="")

    def draw(self, context: bpy.types.Context) -> None:
        column, road = self.settings_layout().column(), context.object.fieldwalk_road
        if self.switch and not getattr(road, self.switch):
            return
        for name in self.names:
            column.prop(road, name)
        self.draw_rest(column, road)

    def draw_rest(self, layout: bpy.types.UILayout, road: Any) -> None:
        pass


class FIELDWALK_PT_road_carve(_RoadPart):
    bl_label = "Carve Ground"
    switch, names = "use_carve", ("shoulder", "depth", "bed_width")

    @staticmethod
    def applies(road: Any) -> bool:
        return not _is_lake(road.id_data)

    def draw_rest(self, layout: bpy.types.UILayout, road: Any) -> None:
        draw_optional(layout, road, "max_cut")
        draw_optional(layout, road, "max_fill")
        layout.prop(road, "wall_height")
        if road.wall_height > 0:
            draw_properties(layout, road, "wall_threshold", "wall_taper")


class FIELDWALK_PT_road_surface(_RoadPart):
    bl_label = "Surface"
    switch, names = "use_surface", ("color", "elevation")

    @staticmethod
    def applies(road: Any) -> bool:
        return road.use_surface or not road.use_water

    def draw_rest(self, layout: bpy.types.UILayout, road: Any) -> None:
        for heading, switch, names in (
            ("Markings", "use_markings", ["marking_color"]),
            ("Sidewalks", "use_sidewalk", ["sidewalk_width", "sidewalk_color"]),
        ):
            row = layout.row(align=True, heading=heading)
            row.prop(road, switch, text="")
            sub = row.row(align=True)
            sub.active = getattr(road, switch)
            for name in names:
                sub.prop(road, name, text="")
        layout.separator()
        slots = road.id_data.material_slots
        for number, part in enumerate(ROAD_PARTS):
            row = layout.split(factor=0.4)
            row.label(text=part)
            row = row.row(align=True)
            row.use_property_split, row.active = False, road.use_curve
            if has_slot := number < len(slots):
                row.prop(slots[number], "material", text="")
            row.context_string_set("fieldwalk_part", part.upper())
            text = "" if has_slot else "Material"
            row.menu(
                "FIELDWALK_MT_road_material", text=text, icon="DOWNARROW_HLT" if has_slot else "ADD"
            )
        if len(slots):
            layout.prop(road, "texture_size")
        if len(slots) > 1:
            layout.prop(road, "sidewalk_texture_size")


class FIELDWALK_MT_road_material(bpy.types.Menu):
    bl_label = "Road Material"

    def draw(self, context: bpy.types.Context) -> None:
        for name in (*STARTERS, ""):
            text = name.title() or "Your Own Material"
            chosen = self.layout.operator("fieldwalk.set_road_material", text=text)
            chosen.part, chosen.material = getattr(context, "fieldwalk_part", "SURFACE"), name


class FIELDWALK_PT_road_paint(_RoadPart):
    bl_label = "Paint Ground"
    switch, names = "use_paint", ("paint_falloff", "layer_name")

    def draw_rest(self, layout: bpy.types.UILayout, road: Any) -> None:
        if not road.ground_layer:
            layout.prop(road, "material")


class FIELDWALK_PT_road_water(_RoadPart):
    bl_label = "Water"
    switch, names = "use_water", ("depth", "water_fill", "use_lake")

    @staticmethod
    def applies(road: Any) -> bool:
        return road.use_water or not road.use_surface


class FIELDWALK_PT_road_bridges(_RoadPart):
    bl_label = "Bridges"
    names = ("use_river_bridges", "bridge_style")

    @staticmethod
    def applies(road: Any) -> bool:
        return bool(road.bridges) or not road.use_water

    def draw_rest(self, layout: bpy.types.UILayout, road: Any) -> None:
        _draw_spans(layout, road.bridges, "bridge")


class FIELDWALK_PT_road_tunnels(_RoadPart):
    bl_label = "Tunnels"
    names = ("tunnel_height",)

    @staticmethod
    def applies(road: Any) -> bool:
        return bool(road.tunnels) or not _is_lake(road.id_data)

    def draw_rest(self, layout: bpy.types.UILayout, road: Any) -> None:
        _draw_spans(layout, road.tunnels, "tunnel")


def _draw_spans(layout: bpy.types.UILayout, spans: Any, kind: str) -> None:
    for index, span in enumerate(spans):
        row = layout.row(align=True)
        row.use_property_split = False
        row.prop(span, "start")
        row.prop(span, "end")
        row.operator(f"fieldwalk.remove_{kind}", text="", icon="X").index = index
    layout.operator(f"fieldwalk.add_{kind}", icon="ADD")


class FIELDWALK_PT_road_advanced(_RoadPart):
    bl_label = "Advanced"
    names = ("order", "max_grade", "tolerance")
