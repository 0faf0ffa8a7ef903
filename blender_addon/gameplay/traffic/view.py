"""Cars in play."""

import math
from collections.abc import Iterable

from blender_addon.game_view.moving_instances import MovingInstances, Showing, turned
from blender_addon.game_view.view import Frame, View, ViewContext, ViewHit
from engine_runtime.lod.triangle_counts import Node
from engine_runtime.play.runner import TICK_SECONDS
from engine_runtime.play.traffic.body import CarBody
from engine_runtime.play.traffic.system import Cars

from .stand_in import car_mesh, shade


class CarsView(View):
    def __init__(self, context: ViewContext, cars: Cars) -> None:
        super().__init__(context)
        self._bodies = list(cars.fleet.bodies.values())
        self._instances = MovingInstances(context, "Car", len(self._bodies))
        self._looks = list(map(self._look, self._bodies))

    def update(self, frame: Frame) -> None:
        if frame.ready:
            self._looks = list(map(self._look, self._bodies))
        eye, behind = frame.camera.position, 1 - frame.alpha
        self._instances.show(
            [
                _showing(body, look, behind)
                for body, look in zip(self._bodies, self._looks, strict=True)
                if math.dist(eye, body.position) < frame.draw_distance
            ],
            frame,
        )

    def drawn(self) -> Iterable[Node]:
        return self._instances.drawn()

    def pick(self, hit: ViewHit) -> str | None:
        return self._instances.pick(hit)

    def _look(self, body: CarBody) -> int:
        if (look := self._instances.model(body.car.model)) is not None:
            return look
        number = body.id.removeprefix(body.car.id).removeprefix("/")
        return self._instances.stand_in(car_mesh, shade(body.car.color, int(number or 1) - 1))


def _showing(body: CarBody, look: int, behind: float) -> Showing:
    """As it was that part of a tick ago, which is when the camera is."""
    car, (pitch, roll), back = body.vehicle, body.tilt(), behind * TICK_SECONDS
    y = body.ride.y - math.tan(pitch) * car.forward_speed * back
    basis = turned(car.heading - body.last_turn * behind, pitch, roll) * body.car.scale
    return Showing(look, (car.x - car.vx * back, y, car.z - car.vz * back), basis, body.id)


def start_cars_view(context: ViewContext) -> CarsView | None:
    cars = context.game.system(Cars)
    return CarsView(context, cars) if cars else None
