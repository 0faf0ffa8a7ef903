"""What a car stores, and what the scene stores for all its cars."""

from typing import Any

import bpy
from bpy.props import (
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from blender_addon.core.properties.makers import length, number, seconds, switch
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from blender_addon.gameplay.routes.following import restored_route, route_id, route_property
from blender_addon.gameplay.stand_in_objects import PLACED_FIELDS, Actor
from blender_addon.gameplay.traffic.stand_in import car_mesh
from blender_addon.models.tagging import reporting_changes
from engine_runtime.colour import hex_to_linear, linear_to_hex
from engine_runtime.level.gameplay.traffic import MOST_CARS, Car, Traction, Traffic

from .tuning import (
    DriverProfileProperties,
    DriverProperties,
    PaceProperties,
    VehicleProperties,
    speed,
)

CAR = "car"
COLLECTION = "Traffic"
PAINT = hex_to_linear(Car.color)


def _remember_names(self: Any, _context: bpy.types.Context) -> None:
    """Deleting an object empties the pointers to it without calling this."""
    for name in ("route", "lead"):
        setattr(self, f"{name}_name", obj.name if (obj := getattr(self, name)) else "")


@reporting_changes
class CarProperties(Actor, bpy.types.PropertyGroup):
    mirrors = Car
    own_fields = (*PLACED_FIELDS, "color", "route", "lead")

    color: FloatVectorProperty(
        name="Color",
        description="Of the stand-in. Further cars of the same object get other hues",
        subtype="COLOR",
        default=PAINT,
        min=0,
        max=1,
    )
    drivable: switch("Player Can Drive", "The player can get in and take the wheel", True)
    route: route_property(
        "The road or route to drive. With none it is parked", update=_remember_names
    )
    route_name: StringProperty(options={"HIDDEN"})
    count: IntProperty(
        name="Count",
        description="How many such cars to spread along the route",
        default=1,
        min=1,
        soft_max=30,
        max=MOST_CARS,
    )
    reverse: switch("Reverse", "Drive against the curve's direction")
    use_lane: switch("Own Lane", "Otherwise it keeps to one side of a route from 5 m wide")
    lane: length("Lane", "How far to the right of the centre line it drives", 0, min=-1e7)
    at_end: EnumProperty(
        name="At the End",
        description="What it does at the end of a route that is not closed",
        items=(("TURN", "Turn Back", "Make a U-turn"), ("STOP", "Stop", "Park there")),
    )
    speed_limit: speed("Speed", "Its cruising speed", 11)
    lookahead: length("Look Ahead", "How far ahead it steers for. More cuts corners", 6)
    patience: seconds("Patience", "How long it stays behind something before passing", 3)
    profile: PointerProperty(type=DriverProfileProperties)
    use_pace_band: switch("Pace Band", "Ease off when ahead, and push when behind")
    pace_band: PointerProperty(type=PaceProperties)
    lead: PointerProperty(
        type=bpy.types.Object,
        name="Against",
        description="The car to keep pace with. Leave empty for the player",
        poll=lambda self, obj: obj.fieldwalk.role == CAR and obj != self.id_data,
        update=_remember_names,
    )
    lead_name: StringProperty(options={"HIDDEN"})
    driver: PointerProperty(type=DriverProperties)
    vehicle: PointerProperty(type=VehicleProperties)

    def stand_in_key(self) -> str:
        return linear_to_hex(self.color)

    def stand_in(self, space: Space) -> bpy.types.Mesh:
        return car_mesh(space, self.stand_in_key())

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        fields = super().read_own(space, reading) | {"color": self.stand_in_key()}
        if reading is None:
            return fields
        obj, route = self.id_data, route_id(reading, self.id_data, self.route)
        if route is None and (self.route or self.route_name):
            name = self.route.name if self.route else self.route_name
            cause = f'Its route "{name}" was deleted or has no length, so it stays parked'
            reading.warn(obj, cause, "Choose a road or a route for it")
        has_lead = reading.holds(self.lead) and self.lead.fieldwalk.role == CAR
        if self.use_pace_band and self.lead_name and not has_lead:
            cause = f'Its lead car "{self.lead_name}" was deleted, so it keeps pace with the player'
            reading.warn(obj, cause, "Choose another lead car")
        return fields | {"route": route, "lead": reading.id_of(self.lead) if has_lead else None}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        super().write_own(record, space, restoring)
        self.color = hex_to_linear(record.color)
        if restoring:
            self.route = restored_route(restoring, record.route)


class SurfaceProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Traction
    road_grip: number("Road Grip", "Multiplies the tyres' grip on roads and props", 1, max=100)
    road_drag: number("Drag", "The speed lost each second on a road, as a part", 0, max=100)
    off_road_grip: number("Off-Road Grip", "Multiplies the tyres' grip elsewhere", 0.7, max=100)
    off_road_drag: number(
        "Drag", "The speed lost each second off the road, as a part", 0.25, max=100
    )
    water_drag: number("Water Drag", "The speed lost each second in water, as a part", 2.5, max=100)


class TrafficProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = Traffic
    own_fields = ("cars",)
    keep: EnumProperty(
        name="Keep",
        description="The side of the road that cars drive on",
        items=(("LEFT", "Left", ""), ("RIGHT", "Right", "")),
        default="RIGHT",
    )
    surfaces: PointerProperty(type=SurfaceProperties)
