"""Route curves to the Level, and back."""

import json

from blender_addon.core.curves import curve_from_splines, curve_splines
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from engine_runtime.errors import InputError
from engine_runtime.geometry.splines import Spline
from engine_runtime.level.gameplay.routes import Route
from engine_runtime.level.level import source_id

from .following import ROUTE, add_routes, curve_routes, restored_route

COLLECTION = "Routes"
_FEATURE = "routes"


def read(reading: Reading) -> None:
    authored = {}
    for curve in reading.objects(ROUTE):
        identifier = reading.id_of(curve)
        try:
            add_routes(reading, curve_routes(curve, identifier, reading.space))
        except InputError as error:
            reading.refuse(curve, error)
            continue
        splines = curve_splines(curve, reading.space)
        if any(spline.kind != "poly" for spline in splines):
            authored[identifier] = splines
    if authored:
        reading.store_for_import(_FEATURE, authored)


def restore(restoring: Restoring) -> None:
    """A road that is back already stands for its own routes."""
    authored = restoring.authored(_FEATURE, dict[str, tuple[Spline, ...]]) or {}
    by_curve: dict[str, list[Route]] = {}
    for route in restoring.level.routes:
        if not restored_route(restoring, route.id):
            by_curve.setdefault(source_id(route.id), []).append(route)
    for identifier, routes in by_curve.items():
        routes.sort(key=lambda route: len(route.id))  # So that spline 10 comes after spline 2.
        plain = [Spline(points=route.points, cyclic=route.closed) for route in routes]
        data = curve_from_splines(identifier, authored.get(identifier, plain), restoring.space)
        curve = restoring.new_object(identifier, ROUTE, collection=COLLECTION, data=data)
        curve.show_in_front = True
        curve.fieldwalk_route.width = restoring.space.units(routes[0].width)
        if extras := {index: route.extra for index, route in enumerate(routes) if route.extra}:
            curve.fieldwalk_route.extras = json.dumps(extras)
