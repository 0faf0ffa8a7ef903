"""Add > Fieldwalk > Car."""

import math

import bpy
import numpy as np
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)

from blender_addon.core.scene import role_of
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.gameplay.routes.following import (
    can_be_followed,
    curve_routes,
    nearest_route,
    route_named,
)
from blender_addon.gameplay.stand_in_objects import AddActor
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import nearest
from engine_runtime.level.gameplay.driving import Grip
from engine_runtime.level.gameplay.traffic import MOST_CARS
from engine_runtime.play.traffic.course import lane_offset

from .properties.cars import CAR, COLLECTION, PAINT, CarProperties
from .properties.tuning import DIFFICULTIES, speed


class FIELDWALK_OT_add_car(AddActor, LevelOperator):
    """Add a car. It drives the selected road or route, or else is parked for the player"""

    bl_idname = "fieldwalk.add_car"
    bl_label = "Add Car"

    name: StringProperty(name="Name", default="Car")
    route: StringProperty(
        name="Route", description="The name of the road or route to drive", options={"SKIP_SAVE"}
    )
    count: IntProperty(name="Count", default=1, min=1, soft_max=30, max=MOST_CARS)
    difficulty: EnumProperty(name="Difficulty", items=DIFFICULTIES, default="STANDARD")
    speed: speed("Speed", "Its cruising speed", 11)
    reverse: BoolProperty(name="Reverse", description="Drive against the curve's direction")
    color: FloatVectorProperty(name="Color", subtype="COLOR", default=PAINT, min=0, max=1)
    pace: StringProperty(
        name="Keep Pace With",
        description='The name of a car, or "Player". Leave empty for a steady speed',
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> None:
        active, is_set = context.view_layer.objects.active, self.properties.is_property_set
        if not is_set("route") and can_be_followed(active) and active.select_get():
            self.route = active.name
        curve = route_named(self.route) if self.route else None
        lead = bpy.data.objects.get(self.pace)
        if self.pace not in ("", "Player") and role_of(lead) != CAR:
            raise InputError(self.pace, "No car has this name", 'Name a car, or "Player"')
        car = self.add(context, self.name, CAR, COLLECTION)
        car.route, car.count, car.reverse, car.color = curve, self.count, self.reverse, self.color
        car.profile.tier, car.use_pace_band = self.difficulty, bool(self.pace)
        car.lead = lead if role_of(lead) == CAR else None
        if is_set("speed"):
            car.speed_limit = self.speed
        car.vehicle.grip.from_record(Grip(), Space.of(context.scene))
        if curve:
            context.view_layer.update()
            put_in_lane(context.scene, car)
        self.finish(context, car)


def put_in_lane(scene: bpy.types.Scene, car: CarProperties) -> None:
    """Move it to where it will start."""
    obj, space = car.id_data, Space.of(scene)
    x, z = space.ground_point(obj.location)
    try:
        route = nearest_route(curve_routes(car.route, "", space), x, z)
    except InputError:
        return  # Problems names the route.
    line = [point[::2] for point in route.points + route.points[: route.closed]]
    if hit := nearest(line, x, z):
        dx, dz = np.subtract(line[hit.segment + 1], line[hit.segment]) * (-1 if car.reverse else 1)
        heading, lane = math.atan2(dx, dz), lane_offset(route, scene.fieldwalk_traffic.keep.lower())
        x, z = hit.point[0] - math.cos(heading) * lane, hit.point[1] + math.sin(heading) * lane
        obj.location.xy, obj.rotation_euler.z = space.location((x, 0, z))[:2], heading


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.operator(FIELDWALK_OT_add_car.bl_idname, text="Car", icon="AUTO")
