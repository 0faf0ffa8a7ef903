"""The ground that a designer shapes by hand: a heightmap, and meshes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from engine_runtime.errors import Problem
from engine_runtime.landscape.relief import heightmap_values, mesh_cover
from engine_runtime.landscape.sculpting import cropped, sculpt_grid
from engine_runtime.level.environment import Environment, Sculpt, Terrain
from engine_runtime.records import Floats
from engine_runtime.surface import Surface
from engine_runtime.world.grid import Grid, cell_triangles
from engine_runtime.world.ground import Ground

from ..core.columns import column
from ..core.reading import evaluated_depsgraph
from ..core.scene import new_object, world_matrix
from ..core.space import Space
from ..core.surfaces import write_geometry
from .objects import GROUND

MAX_PIXELS = 8193 * 8193


class Shaped(NamedTuple):
    relief: Sculpt | None = None
    problems: tuple[Problem, ...] = ()


def under_heightmap(terrain: Terrain, settings: Any, space: Space) -> Terrain:
    """No noise, but the amplitude stays, since the engine spreads its colours over it."""
    low, high = space.metres(settings.heightmap_low), space.metres(settings.heightmap_high)
    swing = round(abs(high - low) / 2.4, 3)
    return replace(terrain, octaves=0.0, base_height=round((low + high) / 2, 3), height=swing)


def read_relief(
    scene: bpy.types.Scene, terrain: Terrain, cell_size: float, meshes: Sequence[bpy.types.Object]
) -> Shaped:
    settings, space = scene.fieldwalk_terrain, Space.of(scene)
    if settings.shape != "HEIGHTMAP" and not meshes:
        return Shaped()
    grid = sculpt_grid(terrain, cell_size)
    axes = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
    heights = natural = Ground(Environment(terrain=terrain)).heights(*axes)
    problems = []
    if settings.shape == "HEIGHTMAP":
        problems += _heightmap_problems(settings.heightmap)
        if not any(problem.severity == "error" for problem in problems):
            low, high = space.metres(settings.heightmap_low), space.metres(settings.heightmap_high)
            heights = low + (high - low) * heightmap_values(grid, _pixels(settings.heightmap))

    depsgraph = evaluated_depsgraph(scene)
    for obj in meshes:
        cover = mesh_cover(grid, _triangles(obj, depsgraph, space), heights)
        if cover.overhangs:
            area = cover.overhangs * grid.cell[0] * grid.cell[1]
            cause = f"About {area:,.0f} m² overhang, and the ground keeps only their top"
            cure = "Remove the overhang, or make that part a prop"
            problems.append(Problem("warning", obj.name, cause, cure, obj.fieldwalk.id))
        if obj.fieldwalk_ground.blend == "RAISE":
            heights = np.fmax(heights, cover.heights)
        else:
            heights = np.where(np.isnan(cover.heights), heights, cover.heights)
    return Shaped(cropped(grid, (heights - natural).round(3) + 0.0), tuple(problems))


def build_ground_mesh(
    scene: bpy.types.Scene, name: str, x: Floats, z: Floats, heights: Floats
) -> bpy.types.Object:
    positions = np.stack(np.broadcast_arrays(x, heights, z), axis=-1).reshape(-1, 3)
    mesh = bpy.data.meshes.new(name)
    surface = Surface(name, positions, cell_triangles(x.size - 1, z.size - 1))
    write_geometry(mesh, surface, Space.of(scene))
    obj = new_object(scene, name, GROUND, collection="Terrain", data=mesh)
    show_as_ground(obj, True)
    return obj


def show_as_ground(obj: bpy.types.Object, is_ground: bool) -> None:
    """The terrain shows its shape, and the two would flicker through each other."""
    obj.display_type = "BOUNDS" if is_ground else "TEXTURED"
    obj.hide_render = is_ground


def show_while_edited(obj: bpy.types.Object) -> None:
    """As wire under a brush, since the terrain follows only when a stroke ends."""
    wanted = "WIRE" if obj.mode == "SCULPT" else "BOUNDS"
    if obj.display_type in {"WIRE", "BOUNDS"} - {wanted} and obj.is_editable:
        obj.display_type = wanted


def sculpt_nodes(sculpt: Sculpt) -> tuple[Floats, Floats]:
    (width, depth), box = sculpt.spans, sculpt.bounds
    grid = Grid(width, depth, sculpt.cols, sculpt.rows)
    x, z = grid.axes(range(sculpt.cols + 1), range(sculpt.rows + 1))
    return x + box.min_x + width / 2, z + box.min_z + depth / 2


def _heightmap_problems(image: bpy.types.Image | None) -> list[Problem]:
    if image is None:
        return [
            Problem("error", "Terrain", "There is no heightmap", "Open one in the Terrain panel")
        ]
    width, height = image.size
    if not 0 < width * height <= MAX_PIXELS:
        cause = "The heightmap is too large" if width else "The heightmap's file cannot be read"
        return [
            Problem("error", image.name, cause, "Open a PNG or EXR of up to 8193 pixels a side")
        ]
    if not image.is_float:
        cause = "The heightmap has 8 bits, so slopes come out as terraces"
        return [Problem("warning", image.name, cause, "Use a 16-bit PNG or an EXR")]
    if image.colorspace_settings.name == "sRGB":
        cause = "The heightmap is read as a colour, which bends its heights"
        return [Problem("warning", image.name, cause, "Set its Color Space to Non-Color")]
    return []


def _pixels(image: bpy.types.Image) -> Any:
    """The first channel, with the row that lies towards +Y first."""
    width, height = image.size
    values = np.empty(width * height * image.channels, dtype=np.float32)
    image.pixels.foreach_get(values)
    return values.reshape(height, width, -1)[::-1, :, 0]


def _triangles(obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, space: Space) -> Floats:
    # A brush stroke changes the mesh without having Blender evaluate it again.
    evaluated = obj.evaluated_get(depsgraph) if obj.modifiers or obj.mode != "SCULPT" else obj
    try:
        mesh = evaluated.to_mesh()
        if mesh is None or not mesh.polygons:
            return np.empty((0, 3, 3))
        local = column(mesh.attributes["position"].data, "vector", 3)
        corners = column(mesh.loop_triangles, "vertices", 3)
    finally:
        evaluated.to_mesh_clear()
    matrix = np.array(world_matrix(obj))
    world = space.points(local @ matrix[:3, :3].T + matrix[:3, 3])
    return world[corners]
