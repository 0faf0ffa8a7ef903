"""What the engine needs and a modelled level may lack: a ground below it all, and a spawn."""

from dataclasses import replace

from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import catalog_id, vertical_offset
from engine_runtime.level.document import Marker, Xyz
from engine_runtime.level.environment import Bounds, Environment, Terrain
from engine_runtime.level.level import SPAWN_KINDS
from engine_runtime.world import World


def sunken(world: World) -> Environment:
    """For a level with no terrain, where the engine's own ground at zero would fill cellars.

    Its ground goes on beyond a terrain's bounds, so only a speck is drawn.
    """
    depth = world.solids.ground.height(0.0, 0.0)
    speck = Terrain(bounds=Bounds(w=1, d=1), segments=1, base_height=depth)
    return replace(world.level.environment, terrain=speck, clearings=())


def own_markers(world: World, ground: Ground) -> list[Marker]:
    """The document's markers, lifted to suit the engine's `ground`, and any missing spawn."""
    level, markers = world.level, []
    for marker in level.document.markers:
        x, _, z = marker.position.point
        lift = world.ground.height(x, z) - ground.height(x, z) if catalog_id(marker) else 0
        meta = marker.meta | {"verticalOffset": round(vertical_offset(marker) + lift, 6)}
        markers.append(replace(marker, meta=meta) if lift else marker)
    if level.mesh_collision and level.spawn is None:
        position, heading = world.start
        spawn = Marker(
            id="fieldwalk/spawn",
            kind=SPAWN_KINDS[0],
            position=Xyz.of(position),
            rotation_y=heading or None,
        )
        markers.append(spawn)
    return markers
