"""Adding and removing a road's bridges and tunnels."""

import bpy
import numpy as np
from bpy import props

from blender_addon.core.curves import curve_polylines, selected_points
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.ground.current import settings_changed
from engine_runtime.geometry.polyline import arc_lengths, nearest

from .adding import ActiveRoadOperator


class _Adding:
    spans = ""

    start: props.FloatProperty(name="From", subtype="DISTANCE", min=0, options={"SKIP_SAVE"})
    end: props.FloatProperty(name="To", subtype="DISTANCE", min=0, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        obj, space = context.object, Space.of(context.scene)
        if self.start == self.end:
            self.start, self.end = map(space.units, _suggested_span(obj, space))
        span = getattr(obj.fieldwalk_road, self.spans).add()
        span.start, span.end = self.start, self.end


class _Removing:
    spans = ""

    index: props.IntProperty(name="Index", min=0, options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        getattr(context.object.fieldwalk_road, self.spans).remove(self.index)
        settings_changed(context.object.fieldwalk_road)


class FIELDWALK_OT_add_bridge(_Adding, ActiveRoadOperator):
    """Carry a part of the road on a deck: between the points selected in Edit Mode, or midway"""

    bl_idname = "fieldwalk.add_bridge"
    bl_label = "Add Bridge"
    spans = "bridges"


class FIELDWALK_OT_remove_bridge(_Removing, ActiveRoadOperator):
    """Remove this bridge"""

    bl_idname = "fieldwalk.remove_bridge"
    bl_label = "Remove Bridge"
    spans = "bridges"


class FIELDWALK_OT_add_tunnel(_Adding, ActiveRoadOperator):
    """Lead a part of the road underground: between the points selected in Edit Mode, or midway"""

    bl_idname = "fieldwalk.add_tunnel"
    bl_label = "Add Tunnel"
    spans = "tunnels"


class FIELDWALK_OT_remove_tunnel(_Removing, ActiveRoadOperator):
    """Remove this tunnel"""

    bl_idname = "fieldwalk.remove_tunnel"
    bl_label = "Remove Tunnel"
    spans = "tunnels"


def _suggested_span(obj: bpy.types.Object, space: Space) -> tuple[float, float]:
    places, passed = [], 0.0
    for spline, line in zip(obj.data.splines, curve_polylines(obj, space), strict=True):
        along = arc_lengths(line)
        for point in selected_points(spline) if obj.mode == "EDIT" else ():
            x, z = space.ground_point(world_matrix(obj) @ point.co.xyz)
            if hit := nearest(line[:, ::2].tolist(), x, z):
                places.append(passed + np.interp(hit.segment + hit.t, range(len(along)), along))
        passed += along[-1]
    if len(places) > 1:
        return min(places), max(places)
    middle, half = places[0] if places else passed / 2, min(5.0, passed / 8)
    return max(0, middle - half), middle + half
