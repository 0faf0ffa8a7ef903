"""How many boxes jgengine gets for a level's meshes, and how long they take to fit.

./run bench fitting

The public levels come from FIELDWALK_LEVELS.
"""

import time
from collections.abc import Iterator

import numpy as np

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import LoadedLevel
from engine_runtime.world import World
from exporters.jgengine import JGENGINE
from fieldwalk.tasks.sources import open_source
from tests.support.levels.mesh_courses import box, course, floor, ramp, spiral, stairs, subdivided
from tests.support.outside import LEVELS


def generated() -> Iterator[tuple[str, LoadedLevel]]:
    turned = upright_bases(np.pi / 6)
    spans = (-5, -0.4, 0), (0.4, 5, 0), (-0.4, 0.4, 2)
    doorway = [box((left, bottom, 0), (right, 3, 0.2)) for left, right, bottom in spans]
    yield "A 10 m wall with a doorway", course(*doorway)
    yield "The same, turned 30°", course(*doorway, bases=turned)
    yield "15 stairs", course(stairs(0.2, 0.28, 15))
    yield "A spiral stair of 36", course(spiral())
    yield "A 30° ramp", course(ramp(30))
    yield "The same, turned 30°", course(ramp(30), bases=turned)
    yield "A 60° ramp", course(ramp(60))
    chance = np.random.default_rng(0)
    trunk = [box((-0.2, 0, -0.2), (0.2, 4, 0.2), turn) for turn in (0, 0.8)]
    places = chance.uniform(-500, 500, (20_000, 3)) * (1, 0, 1)
    bases = upright_bases(chance.uniform(0, 7, 20_000))
    yield "20,000 turned trunks", course(*trunk, positions=places, bases=bases)
    halves = [subdivided(floor(250) + np.array([x, 0, 0]), 9) for x in (-250, 250)]
    hills = np.concatenate(halves)
    hills[..., 1] = 30 * np.sin(hills[..., 0] / 70) * np.cos(hills[..., 2] / 90)
    yield "A kilometre of hills", course(hills)


def measure(name: str, loaded: LoadedLevel) -> None:
    seconds = []
    for _ in range(2):
        start = time.process_time()
        compiled = JGENGINE.compile(loaded)
        seconds.append(time.process_time() - start)
    world = World(compiled.level, compiled.assets)
    triangles = sum(len(group.mesh) for group in world.solid_groups)
    stored = sum(map(len, compiled.level.mesh_collision.fitted.boxes.values()))
    placed = sum(1 for _ in world.solids)
    print(f"{name:28}{triangles:>10,}{stored:>8,}{placed:>8,}{seconds[0]:>8.2f}{seconds[1]:>8.2f}")


def main() -> None:
    print(f"{'':28}{'Triangles':>10}{'Stored':>8}{'Placed':>8}{'CPU s':>8}{'Again':>8}")
    for name, loaded in generated():
        measure(name, loaded)
    for path in sorted(LEVELS.rglob("*.blend")):
        measure(path.name, open_source(path, "gltf"))


if __name__ == "__main__":
    main()
