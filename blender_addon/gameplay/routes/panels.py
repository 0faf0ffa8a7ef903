"""A route's panel, and Add > Fieldwalk > Route."""

import bpy

from blender_addon.core.ui.base import SelectionPanel

from .following import ROUTE
from .operators import FIELDWALK_OT_add_route, FIELDWALK_OT_use_as_route


class FIELDWALK_PT_route(SelectionPanel):
    bl_label = "Route"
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
