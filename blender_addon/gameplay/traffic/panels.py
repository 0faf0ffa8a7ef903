"""The Traffic panel, and the active car's."""

import bpy

from blender_addon.core.jobs import draw_job_button
from blender_addon.core.ui.base import GAMEPLAY, SelectionPanel, SidebarPanel
from blender_addon.core.ui.widgets import draw_optional, draw_properties, draw_rows, section
from blender_addon.gameplay.stand_in_objects import draw_placing

from .properties.cars import CAR
from .test_drive import LABELS, FIELDWALK_OT_test_drive, can_be_tested, results

_MARKS_LISTED = 8


class FIELDWALK_PT_car(SelectionPanel):
    bl_label = "Car"
    roles = (CAR,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, car = self.settings_layout(), context.object.fieldwalk_car
        draw_placing(layout, car)
        if not car.model.source:
            layout.prop(car, "color")
        draw_properties(layout, car, "drivable", "route")
        if car.route:
            self._draw_driving(layout, car)
        if body := section(layout, "car_vehicle", "Vehicle"):
            draw_properties(body, car.vehicle)
            body.label(text="Grip Curve")
            draw_rows(body, car.vehicle.grip, "points", "slip", "grip")

    def _draw_driving(self, layout: bpy.types.UILayout, car: bpy.types.PropertyGroup) -> None:
        draw_properties(layout, car, "count", "speed_limit")
        layout.prop(car.profile, "tier")
        draw_properties(layout, car, "at_end", "reverse")
        if body := section(layout, "car_pace", "Pace Band", switch=(car, "use_pace_band")):
            body.prop(car, "lead", placeholder="The player")
            draw_properties(body, car.pace_band)
        if body := section(layout, "car_driver", "Driver"):
            draw_optional(body, car, "lane")
            draw_optional(body, car.profile.overrides, "reaction_seconds")
            draw_optional(body, car.profile.overrides, "execution_jitter")
            draw_properties(body, car, "lookahead", "patience")
            draw_properties(body, car.driver)


class FIELDWALK_PT_traffic(SidebarPanel):
    bl_label = "Traffic"
    bl_parent_id = GAMEPLAY
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 2

    def draw(self, context: bpy.types.Context) -> None:
        layout, traffic = self.settings_layout(), context.scene.fieldwalk_traffic
        row = layout.row(align=True)
        row.operator("fieldwalk.add_car", text="Car", icon="AUTO")
        row.operator("fieldwalk.add_route", text="Route", icon="CURVE_PATH")
        column = layout.column()
        column.enabled = can_be_tested(context.object)
        draw_job_button(column, FIELDWALK_OT_test_drive, icon="PLAY")
        layout.label(text="" if column.enabled else "Select a road, route or car")
        self._draw_result(context)
        layout.row().prop(traffic, "keep", expand=True)
        if body := section(layout, "traffic_surfaces", "Surfaces"):
            draw_properties(body, traffic.surfaces)

    def _draw_result(self, context: bpy.types.Context) -> None:
        if not (result := results.get(context.scene.session_uid)):
            return
        column = self.layout.box().column(align=True)
        row = column.row()
        row.label(text=result.subject, icon="ERROR" if result.marks else "CHECKMARK")
        row.operator("fieldwalk.clear_test_drive", text="", icon="X", emboss=False)
        column.label(text=result.summary)
        for index, (kind, _) in enumerate(result.marks[:_MARKS_LISTED]):
            button = column.operator("fieldwalk.view_test_mark", text=LABELS[kind], icon="VIEWZOOM")
            button.index = index
        if len(result.marks) > _MARKS_LISTED:
            column.label(text=f"and {len(result.marks) - _MARKS_LISTED} more")
