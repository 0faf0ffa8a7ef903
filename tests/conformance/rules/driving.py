import dataclasses

from engine_runtime.level.gameplay.driving import DriverTuning, PaceBand, Profile, VehicleTuning
from engine_runtime.play.traffic.driver import Driver, Goal, pace_factor
from engine_runtime.play.traffic.path import Path
from engine_runtime.play.traffic.vehicle import Controls, Vehicle
from engine_runtime.records import decode
from engine_runtime.rng import Rng
from tests.conformance.harness import rule
from tests.support.names import camel_keys, snake_keys


@rule("pace-band")
def pace_band(case):
    return [pace_factor(decode(PaceBand, case["band"]), gap) for gap in case["gaps"]]


@rule("path-target")
def path_target(case):
    path = Path(case["path"], loop=case["loop"])
    return [point_ahead(path, **query) for query in case["queries"]]


@rule("driver")
def driver(case):
    driver = new_driver(case)
    if target := case.get("target"):
        driver.state.target_x, driver.state.target_z = target["x"], target["z"]
    steps = []
    for step in case["steps"]:
        pose = step["pose"]
        car = Vehicle(pose["x"], pose["z"], pose["heading"], forward_speed=pose["speed"])
        steps.append(driver.step(step["dt"], car, goal(step["goal"]), step.get("obstacleAhead")))
    return {"steps": steps, "state": camel_keys(dataclasses.asdict(driver.state))}


@rule("vehicle", tolerance=1e-7)
def vehicle(case):
    car, tuning, reports = new_vehicle(case), decode(VehicleTuning, case["tuning"]), []
    for segment in case["segments"]:
        for _ in range(segment["ticks"]):
            car.step(tuning, Controls(**segment["axis"]), case["dt"], *ground(case))
        reports.append(report(car, case))
    return reports


@rule("drive-route", tolerance=1e-7)
def drive_route(case):
    car, tuning, reports = new_vehicle(case), decode(VehicleTuning, case["vehicle"]), []
    driver, path = new_driver(case), Path(case["path"], loop=case["loop"])
    for tick in range(1, case["ticks"] + 1):
        x, z = point_ahead(path, car.x, car.z, case["lookahead"])
        decision = driver.step(case["dt"], car, goal(case["goal"] | {"x": x, "z": z}), None)
        car.step(tuning, decision.controls, case["dt"], *ground(case))
        if tick % case["every"] == 0:
            reports.append(report(car, case))
    return reports


def point_ahead(path, x, z, lookahead):
    place = path.closest(x, z)
    return place and path.ahead(place, lookahead)


def new_driver(case):
    profile, tuning = decode(Profile, case["profile"]), decode(DriverTuning, case["tuning"])
    return Driver(profile, tuning, Rng.seeded(case["seed"]))


def new_vehicle(case):
    x, _, z = case["position"]
    return Vehicle(x, z, case["heading"])


def goal(given):
    fields = {name: value for name, value in snake_keys(given).items() if value is not None}
    if "pace_band" in fields:
        fields["pace_band"] = decode(PaceBand, fields["pace_band"])
    return Goal(**fields)


def ground(case):
    return case.get("surface", 1), case.get("drag", 0)


def report(car, case):
    return {
        "position": [car.x, case["position"][1], car.z],
        "heading": car.heading,
        "forwardSpeed": car.forward_speed,
        "lateralSpeed": car.lateral_speed,
    }
