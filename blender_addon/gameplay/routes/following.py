"""How another feature's object follows a route or a road.

It declares `route_property`, stores `route_id` in its part of the Level, and gets the curve back
on import from `restored_route`.
"""

import json
from typing import Any

import bpy

from blender_addon.core.curves import curve_polylines
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.ground.properties.roads import road_of
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import nearest
from engine_runtime.level.gameplay.routes import Route
from engine_runtime.level.level import source_id

ROUTE, ROAD = "route", "road"


def can_be_followed(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.type == "CURVE" and obj.fieldwalk.role in (ROUTE, ROAD)


def route_property(description: str = "The road or route to follow", **options: Any) -> Any:
    return bpy.props.PointerProperty(
        type=bpy.types.Object,
        name="Route",
        description=description,
        poll=lambda _self, obj: can_be_followed(obj) and bool(obj.users_scene),
        **options,
    )


def route_named(name: str) -> bpy.types.Object:
    """For operators that a script gives a route's name."""
    curve = bpy.data.objects.get(name)
    if not can_be_followed(curve):
        raise InputError(name, "No road or route has this name", "Check the spelling")
    return curve


def route_id(
    reading: Reading, follower: bpy.types.Object, curve: bpy.types.Object | None
) -> str | None:
    """Add the curve's spline that is nearest the follower to the level, and give its id.

    None if there is no curve, or it was deleted or is too short. The caller says what that means.
    """
    if not (can_be_followed(curve) and reading.holds(curve)):
        return None
    try:
        routes = curve_routes(curve, reading.id_of(curve), reading.space)
    except InputError:
        return None
    route = nearest_route(routes, *reading.space.ground_point(world_matrix(follower).translation))
    add_routes(reading, [route])
    return route.id


def restored_route(restoring: Restoring, identifier: str | None) -> bpy.types.Object | None:
    curve = restoring.objects.get(source_id(identifier or ""))
    return curve if can_be_followed(curve) else None


def curve_routes(curve: bpy.types.Object, identifier: str, space: Space) -> list[Route]:
    """One for each spline of a road or a route. Raises InputError if there is none."""
    settings = road_of(curve) if curve.fieldwalk.role == ROAD else curve.fieldwalk_route
    width = space.metres(settings.width)
    extras, routes = json.loads(curve.fieldwalk_route.extras or "{}"), []
    for index, line in enumerate(curve_polylines(curve, space)):
        points = tuple(map(tuple, (line.round(3) + 0.0).tolist()))
        closed = len(points) > 3 and points[0] == points[-1]
        if len(points) > 1:
            key = f"{identifier}/{index}" if index else identifier
            points, extra = points[:-1] if closed else points, extras.get(str(index), {})
            routes.append(Route(id=key, points=points, closed=closed, width=width, extra=extra))
    if not routes:
        raise InputError(curve.name, "A route needs two points", "Add a point in Edit Mode")
    return routes


def nearest_route(routes: list[Route], x: float, z: float) -> Route:
    def distance(route: Route) -> float:
        hit = nearest([point[::2] for point in route.points + route.points[: route.closed]], x, z)
        return hit.distance if hit else 0.0

    return routes[0] if len(routes) == 1 else min(routes, key=distance)


def add_routes(reading: Reading, routes: list[Route]) -> None:
    by_id = {route.id: route for route in (*reading.level.routes, *routes)}
    reading.update(routes=tuple(by_id[key] for key in sorted(by_id)))
