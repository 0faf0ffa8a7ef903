"""What 20 cars and 200 characters add to a tick of the rules.

./run bench living
"""

import json
import time
from pathlib import Path

import numpy as np

from engine_runtime.play.traffic.system import Cars
from tests.support.levels.crowds import BENCH, HUNGER, INN, ann, with_characters
from tests.support.levels.gameplay import start

TICKS, WARM_UP = 3600, 60
TARGET_MS = 4.0
ENVIRONMENT = json.loads(Path(__file__).with_name("terrain-large.json").read_bytes())
ROADS = [road for road in ENVIRONMENT["roads"] if road["width"] > 8][:4]
SQUARE = np.array(ROADS[0]["path"][30])  # Where the crowd and the player are, beside a road.


def place(x, z):
    return [SQUARE[0] + x, 0, SQUARE[1] + z]


def scenery():
    """The 1 km terrain, with 2,000 solid props off its roads, some of them in the square."""
    rng = np.random.default_rng(1)
    spots = np.vstack([SQUARE + rng.uniform(-45, 45, (80, 2)), rng.uniform(-500, 500, (3000, 2))])
    paved = np.vstack([road["path"] for road in ROADS])
    spots = [spot for spot in spots if np.hypot(*(paved - spot).T).min() > 9][:2000]
    ground = start(environment=ENVIRONMENT).state.ground
    routes = [
        {"id": f"road{n}", "points": [[x, 0, z] for x, z in road["path"]], "width": road["width"]}
        for n, road in enumerate(ROADS)
    ]
    corners = [place(x, z) for x, z in ((-30, -30), (30, -30), (30, 30), (-30, 30))]
    return {
        "environment": ENVIRONMENT,
        "models": {"rock": {"url": "rock.glb"}},
        "collision": {"rock": [{"center": [0, 1, 0], "halfExtents": [0.7, 1, 0.7]}]},
        "placements": [
            {"id": f"p{n}", "model": "rock", "position": [x, ground.height(x, z), z]}
            for n, (x, z) in enumerate(np.array(spots).tolist())
        ],
        "routes": [*routes, {"id": "walk", "points": corners, "closed": True}],
    }


def with_cars(parts):
    cars = [
        {"id": f"car{n}", "position": route["points"][0], "route": route["id"], "count": 5}
        for n, route in enumerate(parts["routes"][:4])
    ]
    return parts | {"traffic": {"cars": cars}}


def with_crowd(parts):
    """All start within 60 m of the player."""
    cast = [
        ann(id="walker", position=place(-30, -30), count=70, behaviour="route", route="walk"),
        ann(id="stroller", position=place(0, 0), count=60, behaviour="wander", spread=30),
        ann(id="resident", position=place(0, 0), count=70, behaviour="needs", spread=30),
    ]
    places = [
        INN | {"position": place(25, 15), "radius": 6},
        BENCH | {"position": place(-20, -15), "radius": 6},
    ]
    return with_characters(*cast, level=parts, mind=HUNGER, places=places)


def new_game(parts):
    game = start(**json.loads(json.dumps(parts)))
    game.command("teleport", {"x": SQUARE[0].item() + 12, "z": SQUARE[1].item() + 12})
    return game


def main():
    empty = scenery()
    levels = {
        "Neither": empty,
        "20 cars": with_cars(empty),
        "200 characters": with_crowd(empty),
        "20 cars and 200 characters": with_crowd(with_cars(empty)),
    }
    games = {label: new_game(parts) for label, parts in levels.items()}
    times = {label: [] for label in games}
    # A second each in turn, so that all four meet the same load on the machine.
    for _ in range((TICKS + WARM_UP) // 60):
        for label, game in games.items():
            for _ in range(60):
                started = time.thread_time()
                game.tick()
                times[label].append(1000 * (time.thread_time() - started))

    print("| Level | Mean tick, ms | Median, ms | 99th percentile, ms | Added to the mean, ms |")
    print("|---|---|---|---|---|")
    base = np.mean(times["Neither"][WARM_UP:])
    for label, ticks in times.items():
        mean, (median, worst) = np.mean(ticks[WARM_UP:]), np.percentile(ticks[WARM_UP:], [50, 99])
        print(f"| {label} | {mean:.2f} | {median:.2f} | {worst:.2f} | {mean - base:.2f} |")
    pilots = game.system(Cars).fleet.pilots.values()
    driven = np.mean([pilot.progress.travelled for pilot in pilots])
    print(f"\nThe target is {TARGET_MS:g} ms added. The last game had {game.read('cars')} cars,")
    print(f"which drove {driven:.0f} m each, and {game.read('characters')} characters.")


if __name__ == "__main__":
    main()
