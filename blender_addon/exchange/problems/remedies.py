"""What the button beside a problem does."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import bpy
import numpy as np

from blender_addon.core.conversion import world_of
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.ground.properties.roads import road_of
from blender_addon.ground.properties.terrain import terrain_of
from blender_addon.objects.props.properties import prop_of
from engine_runtime import cures
from engine_runtime.errors import InputError
from engine_runtime.records import Point3
from engine_runtime.world import World

type Objects = Sequence[bpy.types.Object]


class Remedy(NamedTuple):
    label: str
    # Takes the scene, the problem's objects, and any figure in its cure.
    apply: Callable[..., None]


def remedy_for(cure: str) -> Remedy | None:
    for template, (label, apply) in _REMEDIES.items():
        if found := re.fullmatch(re.escape(template).replace(r"\{\}", r"([\d.]+)"), cure):
            figure = {"metres": float(found[1])} if found.groups() else {}
            return Remedy(label.format(*found.groups()), partial(apply, **figure))
    return None


def _run(operator: str, *arguments: str) -> Callable[..., None]:
    def apply(_scene: bpy.types.Scene, _objects: Objects) -> None:
        try:
            attrgetter(operator)(bpy.ops)(*() if bpy.app.background else arguments)
        except RuntimeError as error:  # How Blender hands on another operator's report.
            raise InputError("", str(error).removeprefix("Error: ").strip(), "") from None

    return apply


def _assign(owner: Any, path: str, value: Any) -> None:
    if not owner.is_editable:
        raise InputError(owner.name, "It is linked from another file", "Change it there")
    group, _, name = path.rpartition(".")
    setattr(owner.path_resolve(group) if group else owner, name, value)
    owner.update_tag()


def _set_on_scene(path: str, value: Any) -> Callable[..., None]:
    return lambda scene, _objects: _assign(scene, path, value)


def _set_on_each(path: str, value: Any) -> Callable[..., None]:
    def apply(_scene: bpy.types.Scene, objects: Objects) -> None:
        if not objects:
            raise InputError("", "Its object is gone", "Check the level again")
        for obj in objects:
            _assign(obj, path, value)

    return apply


def _widen(scene: bpy.types.Scene, objects: Objects, metres: float) -> None:
    for road in objects:
        name = "bed_width" if road_of(road).bed_width else "width"
        _assign(road, f"fieldwalk_road.{name}", Space.of(scene).units(metres))


def _shrink_cells(scene: bpy.types.Scene, _objects: Objects, metres: float) -> None:
    terrain = terrain_of(scene)
    terrain.density, terrain.cell_size = "CELL_SIZE", Space.of(scene).units(metres)


def _refine_sculpt(scene: bpy.types.Scene, _objects: Objects, metres: float) -> None:
    terrain_of(scene).sculpt_cell_size = Space.of(scene).units(metres)


def _move_spawn(scene: bpy.types.Scene, objects: Objects) -> None:
    """To where play starts instead, which is the nearest place with room to stand."""
    world = world_of(scene)
    _stand(scene, objects, world, world.start.position)


def _move_spawn_inside(scene: bpy.types.Scene, objects: Objects) -> None:
    """To the nearest floor that is well within the terrain's edge."""
    world = world_of(scene)
    if terrain := world.level.environment.terrain:
        bounds, (x, _, z) = terrain.bounds, world.start.position
        reach = np.multiply((bounds.w, bounds.d), 0.45)
        x, z = np.clip((x, z), bounds.middle - reach, bounds.middle + reach).tolist()
        _stand(scene, objects, world, world.floor_at(x, z))


def _stand(scene: bpy.types.Scene, spawns: Objects, world: World, feet: Point3) -> None:
    for spawn in spawns:
        matrix = world_matrix(spawn).copy()
        matrix.translation = Space.of(scene).location(feet)
        prop_of(spawn).on_ground &= world.has_ground and feet[1] == world.ground.height(*feet[::2])
        _assign(spawn, "matrix_world", matrix)


_REMEDIES = {
    cures.ADD_SPAWN: Remedy("Add Spawn", _run("fieldwalk.add_spawn")),
    cures.MOVE_SPAWN: Remedy("Move the Spawn", _move_spawn),
    cures.LAND_SPAWN: Remedy("Move the Spawn", _move_spawn),
    cures.SPAWN_ON_TERRAIN: Remedy("Move the Spawn", _move_spawn_inside),
    cures.ADD_TERRAIN: Remedy("Add Terrain", _run("fieldwalk.add_terrain")),
    cures.SMALLER_CELLS: Remedy("Use Cells of {} m", _shrink_cells),
    cures.FINER_SCULPT: Remedy("Use Sculpt Cells of {} m", _refine_sculpt),
    cures.WIDEN: Remedy("Widen to {} m", _widen),
    cures.RUN_DOWNHILL: Remedy(
        "Run It Downhill", _set_on_each("fieldwalk_road.height_mode", "DOWNHILL")
    ),
    cures.CARVE: Remedy("Carve the Ground", _set_on_each("fieldwalk_road.use_carve", True)),
    cures.PAVE: Remedy("Draw Its Surface", _set_on_each("fieldwalk_road.use_surface", True)),
    cures.COLLIDE_WITH_MESHES: Remedy("Collide with Meshes", _run("fieldwalk.use_mesh_collision")),
    cures.OWN_LIGHT: Remedy(
        "Use the Scene's Light", _set_on_scene("fieldwalk_lighting.source", "SCENE")
    ),
    **dict.fromkeys(
        (cures.OWN_RULE, cures.OWN_RULE_OR_THIN, cures.OWN_RULE_TO_COLLIDE),
        Remedy("Use Fieldwalk's Rule", _set_on_each("fieldwalk_scatter.rule", "OWN")),
    ),
    cures.INSTANCE: Remedy(
        "Use GPU Instancing", _set_on_scene("fieldwalk_export.instancing", True)
    ),
    cures.BAKE: Remedy("Bake", _run("fieldwalk.bake_lods", "INVOKE_DEFAULT")),
    cures.PLAY_KEYS: Remedy("Play Its Keyframes", _set_on_each("fieldwalk_mover.start", "LOOP")),
    cures.HIDE_CUTTER: Remedy("Disable in Renders", _set_on_each("hide_render", True)),
    cures.FIND_FILES: Remedy(
        "Find Missing Files…", _run("file.find_missing_files", "INVOKE_DEFAULT")
    ),
}
