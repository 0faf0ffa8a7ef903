"""Whether the player, cars and characters can start where the level says."""

from collections.abc import Iterator

from engine_runtime import cures
from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.errors import Problem
from engine_runtime.world import World


def spawn_problems(world: World) -> Iterator[Problem]:
    level, spawn = world.level, world.level.spawn
    if spawn is None:
        yield Problem("warning", level.name, *_without_spawn(world))
        return
    name, (x, y, z) = level.name_of(spawn.id), world.unburied(spawn.position.point)
    terrain = level.environment.terrain
    if terrain and not terrain.bounds.holds(x, z):
        cause = "The spawn is beyond the terrain's edge"
        yield Problem("warning", name, cause, cures.SPAWN_ON_TERRAIN, spawn.id)
    if not level.mesh_collision:
        low = y + level.player.movement.step_height
        for wall in world.solids.within(x, z, RADIUS - 1e-9, low, y + HEIGHT)[:1]:
            cause = f"The spawn is inside the collision box of {level.name_of(wall.id)}"
            yield Problem("warning", name, cause, "Move it out, or change that box", spawn.id)
    elif inside := world.standing.wall_at(x, y, z, trusts_rooms=True):
        cause = f"The spawn is inside {level.name_of(inside)}, so the player starts clear of it"
        yield Problem("warning", name, cause, cures.MOVE_SPAWN, spawn.id)
    elif world.standing.floor_below(x, y + HEIGHT / 2, z) is None:
        cause = "There is no floor under the spawn, so the player starts elsewhere"
        yield Problem("warning", name, cause, cures.LAND_SPAWN, spawn.id)


def floorless_problems(world: World) -> Iterator[Problem]:
    level = world.level
    cars = level.traffic.cars if level.traffic else ()
    cast = level.characters.cast if level.characters else ()
    starts = {car.id: car.position for car in cars} | {it.id: it.position for it in cast}
    for key, (x, y, z) in starts.items():
        if not world.has_ground and world.standing.floor_below(x, y + 0.5, z) is None:
            cause, cure = "There is no floor under it", "Move it on to something solid"
            yield Problem("warning", level.name_of(key), cause, cure, key)


def _without_spawn(world: World) -> tuple[str, str]:
    """The cause and the cure."""
    if not world.level.mesh_collision:
        return "There is no spawn, so the player starts at the origin", cures.ADD_SPAWN
    x, y, z = world.start.position
    if world.standing.floor_below(x, y + HEIGHT / 2, z) is None:
        return "There is no floor to stand on", "Model one, or add terrain"
    camera = world.level.camera
    is_below = camera and camera.position[::2] == (x, z)
    place = "below the camera" if is_below else "on a clear floor"
    return f"There is no spawn, so the player starts {place}", cures.ADD_SPAWN
