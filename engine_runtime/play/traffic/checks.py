"""References among a level's cars that lead nowhere. Play goes on without them."""

from collections.abc import Iterator

from engine_runtime.errors import Problem
from engine_runtime.level import Level
from engine_runtime.level.gameplay.traffic import Car


def car_problem(level: Level, car: Car, cause: str, cure: str) -> Problem:
    return Problem("warning", level.name_of(car.id), cause, cure, car.id)


def traffic_problems(level: Level) -> Iterator[Problem]:
    cars = level.traffic.cars if level.traffic else ()
    routes, ids = {route.id for route in level.routes}, {car.id for car in cars}
    for car in cars:
        if car.model is not None and car.model not in level.models:
            cause = f'Its model "{car.model}" is missing, so a stand-in is drawn'
            yield car_problem(level, car, cause, "Choose a model again")
        if car.route is not None and car.route not in routes:
            cause = f'Its route "{level.name_of(car.route)}" is missing, so it stays parked'
            yield car_problem(level, car, cause, "Choose a road or a route for it")
        if car.pace_band and car.lead is not None and car.lead not in ids:
            cause = f'Its lead car "{car.lead}" is missing, so it keeps pace with the player'
            yield car_problem(level, car, cause, "Choose another lead car")
