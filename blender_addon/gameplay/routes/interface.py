"""A route's settings, its panel and Add > Fieldwalk > Route."""

import bpy
from bpy.props import FloatProperty, StringProperty

from blender_addon.core.curves import curve_from_splines
from blender_addon.core.scene import new_object, select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator, SidebarPanel
from blender_addon.ground.placing import CurveArguments

from .conversion import COLLECTION
from .following import ROUTE

_WIDTH = 4.0
_WIDTH_TIP = "Characters spread across it, cars choose a lane in it, and Test Drive checks it"


class RouteSettings(bpy.types.PropertyGroup):
    width: FloatProperty(name="Width", description=_WIDTH_TIP, default=_WIDTH, min=0, unit="LENGTH")
    extras: StringProperty(options={"HIDDEN"})  # As JSON by spline: imported keys we do not know.


class FIELDWALK_OT_add_route(CurveArguments, LevelOperator):
    """Add a curve for cars or characters to follow. It is not drawn in play"""

    bl_idname = "fieldwalk.add_route"
    bl_label = "Add Route"

    name: StringProperty(name="Name", default="Route")
    width: FloatProperty(name="Width", description=_WIDTH_TIP, default=_WIDTH, min=0, unit="LENGTH")

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        data = curve_from_splines(self.name, [self.spline(scene)], space)
        curve = new_object(scene, self.name, ROUTE, collection=COLLECTION, data=data)
        is_given = self.properties.is_property_set("width")
        curve.fieldwalk_route.width = self.width if is_given else space.units(_WIDTH)
        curve.show_in_front = True
        select_only(context, curve)


class FIELDWALK_OT_use_as_route(LevelOperator):
    """Turn the selected curves into routes for cars or characters to follow"""

    bl_idname = "fieldwalk.use_as_route"
    bl_label = "Use Selected as Route"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        reason = "" if _plain_curves(context) else "Select a curve that has no other role"
        return super().unavailable(context) or reason

    def run(self, context: bpy.types.Context) -> None:
        for curve in _plain_curves(context):
            curve.fieldwalk.role, curve.show_in_front = ROUTE, True
            curve.fieldwalk_route.width = Space.of(context.scene).units(_WIDTH)


def _plain_curves(context: bpy.types.Context) -> list[bpy.types.Object]:
    selected = context.view_layer.objects.selected
    return [
        obj
        for obj in selected
        if obj.type == "CURVE" and obj.is_editable and not obj.fieldwalk.role
    ]


class FIELDWALK_PT_route(SidebarPanel):
    bl_label = "Route"
    bl_order = 5
    roles = (ROUTE,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, curve = self.settings_layout(), context.object
        layout.prop(curve.fieldwalk_route, "width")
        if curve.type == "CURVE" and curve.data.splines:
            spline = curve.data.splines.active or curve.data.splines[0]
            layout.prop(spline, "use_cyclic_u", text="Cyclic")


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.operator(FIELDWALK_OT_add_route.bl_idname, text="Route", icon="CURVE_PATH")
    layout.operator(FIELDWALK_OT_use_as_route.bl_idname, icon="OUTLINER_OB_CURVE")
