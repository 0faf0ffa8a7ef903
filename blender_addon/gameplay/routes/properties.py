"""What a route stores."""

import bpy
from bpy.props import FloatProperty, StringProperty

WIDTH = 4.0
WIDTH_TIP = "Characters spread across it, cars choose a lane in it, and Test Drive checks it"


class RouteProperties(bpy.types.PropertyGroup):
    width: FloatProperty(name="Width", description=WIDTH_TIP, default=WIDTH, min=0, unit="LENGTH")
    extras: StringProperty(options={"HIDDEN"})  # As JSON by spline: imported keys we do not know.
