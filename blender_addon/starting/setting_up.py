"""Fits the terrain and the spawn to what a scene holds already."""

import math
from typing import Any

import bpy

from blender_addon.core.conversion import world_of
from blender_addon.core.scene import DATA_VERSION
from blender_addon.core.space import Space
from blender_addon.ground.conversion import reset_terrain
from blender_addon.ground.objects import build_area
from blender_addon.ground.properties.terrain import terrain_of
from blender_addon.ground.terrain.operators.shaping import next_order
from blender_addon.models.level_collision import collides_by_meshes
from blender_addon.objects.markers.conversion.restoring import add_marker
from blender_addon.objects.props.properties import prop_of
from engine_runtime.authoring.plan import Area, AreaSettings
from engine_runtime.checks.limits import MAX_SIDE
from engine_runtime.play.camera import Camera
from engine_runtime.records import Point3

_CLEARANCE = 0.05  # Under the lowest floor, which would otherwise flicker against the ground.
_BORDER = 4.0
_OVERVIEW = 15.0  # From higher up, nobody means the spot that they happen to be over.
_MOST_CELLS = 512


def start_level(scene: bpy.types.Scene) -> None:
    if world_of(scene).solids.bounds:
        add_terrain(scene)
        add_spawn(scene)
    else:
        add_marker(scene, "Spawn", "player_spawn", (0, 0, 0), math.pi, on_ground=True)


def make_level(scene: bpy.types.Scene) -> None:
    """With nothing added. Its terrain is off, and too low to bury anything if it is ticked."""
    bounds, terrain = world_of(scene).solids.bounds, terrain_of(scene)
    scene.fieldwalk.data_version = DATA_VERSION
    reset_terrain(scene)
    terrain.use_terrain = False
    if bounds:
        _set_base(terrain, Space.of(scene).units(bounds[0][1] - _CLEARANCE) - terrain.height)


def add_terrain(scene: bpy.types.Scene) -> None:
    """Level with the lowest point of all that is there, as far as that reaches."""
    terrain, space = terrain_of(scene), Space.of(scene)
    terrain.use_terrain = False
    for obj in scene.objects:  # They would follow the new ground through their floors.
        if prop_of(obj).on_ground and obj.is_editable and collides_by_meshes(scene):
            prop_of(obj).on_ground = False
    if bounds := world_of(scene).solids.bounds:
        pad = _pad_under(*bounds, order=next_order(scene, "pad"))
        build_area(scene, "Building Plot", pad)
        _set_base(terrain, space.units(pad.position[1]))
        reach = max(map(abs, pad.position[::2])) + pad.half_extents[0] + pad.settings.falloff
        if space.metres(terrain.width) < 2 * reach <= MAX_SIDE:
            terrain.width = terrain.depth = space.units(2 * math.ceil(reach))
            terrain.cell_size = space.units(math.ceil(2 * reach / _MOST_CELLS))
    terrain.use_terrain = True


def add_spawn(scene: bpy.types.Scene, view: Camera | None = None) -> bpy.types.Object:
    """Below a view that is near its floor, or else where an export would start without it."""
    world = world_of(scene)
    feet = world.floor_under_eye(view.position) if view else None
    if view and feet and view.position[1] - feet[1] < _OVERVIEW:
        (x, y, z), heading = feet, view.heading
    else:
        (x, y, z), heading = world.start
    is_on_terrain = world.has_ground and y == world.ground.height(x, z)
    location = Space.of(scene).location((x, y, z))
    return add_marker(scene, "Spawn", "player_spawn", location, heading, on_ground=is_on_terrain)


def _set_base(terrain: Any, height: float) -> None:
    """The water goes with it, or ticking Water could flood everything."""
    terrain.water_level += height - terrain.base_height
    terrain.base_height = height


def _pad_under(low: Point3, high: Point3, order: int) -> Area:
    radius = math.dist(low[::2], high[::2]) / 2 + _BORDER
    settings = AreaSettings(
        order=order, use_falloff=True, falloff=max(radius / 2, 20.0), use_height=True
    )
    middle = (low[0] + high[0]) / 2, low[1] - _CLEARANCE, (low[2] + high[2]) / 2
    return Area(id="", role="pad", settings=settings, position=middle, half_extents=(radius,) * 2)
