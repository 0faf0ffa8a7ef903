"""Cars to the Level, and back."""

from dataclasses import replace

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.gameplay.stand_in_objects import read_actors, restore_actor
from blender_addon.objects.props.grounding import restore_grounded, store_grounded
from engine_runtime.level.gameplay.traffic import MOST_CARS, Car
from engine_runtime.play.traffic.checks import traffic_problems

from .properties.cars import CAR, COLLECTION

_GROUNDED = "groundedCars"


def read(reading: Reading) -> None:
    cars: list[Car] = []
    room = MOST_CARS
    for obj, car in read_actors(reading, CAR):
        if car.count > room:
            reading.error(obj, f"A level holds {MOST_CARS:,} cars at most", "Lower a Count")
        else:
            cars.append(car)
            room -= car.count
    if cars:
        settings = reading.scene.fieldwalk_traffic.to_record(reading.space)
        reading.update(traffic=replace(settings, cars=tuple(cars)))
        store_grounded(reading, _GROUNDED, reading.objects(CAR))


def restore(restoring: Restoring) -> None:
    if not (traffic := restoring.level.traffic):
        return
    restoring.problems += traffic_problems(restoring.level)
    restoring.scene.fieldwalk_traffic.from_record(traffic, restoring.space)
    made = {car.id: restore_actor(restoring, car, CAR, COLLECTION) for car in traffic.cars}
    for car in traffic.cars:
        if car.lead in made:
            made[car.id].lead = made[car.lead].id_data
    restore_grounded(restoring, _GROUNDED)
