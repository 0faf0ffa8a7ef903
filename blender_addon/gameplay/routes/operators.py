"""Adding routes."""

import bpy
from bpy.props import FloatProperty, StringProperty

from blender_addon.core.curves import curve_from_splines
from blender_addon.core.scene import new_object, select_only, selected_for_role
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.placing import CurveArguments

from .conversion import COLLECTION
from .following import ROUTE
from .properties import WIDTH, WIDTH_TIP


class FIELDWALK_OT_add_route(CurveArguments, LevelOperator):
    """Add a curve for cars or characters to follow. It is not drawn in play"""

    bl_idname = "fieldwalk.add_route"
    bl_label = "Add Route"

    name: StringProperty(name="Name", default="Route")
    width: FloatProperty(name="Width", description=WIDTH_TIP, default=WIDTH, min=0, unit="LENGTH")

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        data = curve_from_splines(self.name, [self.spline(scene)], space)
        curve = new_object(scene, self.name, ROUTE, collection=COLLECTION, data=data)
        is_given = self.properties.is_property_set("width")
        curve.fieldwalk_route.width = self.width if is_given else space.units(WIDTH)
        curve.show_in_front = True
        select_only(context, curve)


class FIELDWALK_OT_use_as_route(LevelOperator):
    """Turn the selected curves into routes for cars or characters to follow"""

    bl_idname = "fieldwalk.use_as_route"
    bl_label = "Use Selected as Route"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        reason = (
            "" if selected_for_role(context, "CURVE") else "Select a curve that has no other role"
        )
        return super().unavailable(context) or reason

    def run(self, context: bpy.types.Context) -> None:
        for curve in selected_for_role(context, "CURVE"):
            curve.fieldwalk.role, curve.show_in_front = ROUTE, True
            curve.fieldwalk_route.width = Space.of(context.scene).units(WIDTH)
