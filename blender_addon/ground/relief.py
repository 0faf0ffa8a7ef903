"""The ground that a designer shapes by hand: a heightmap, and meshes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.display.images import packed_image
from blender_addon.core.display.surfaces import write_geometry
from blender_addon.core.scene import new_object, world_matrix
from blender_addon.core.space import Space
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.core.watching import PerFile
from engine_runtime.authoring.relief import heightmap_values, mesh_cover
from engine_runtime.authoring.sculpting import cropped, sculpt_grid
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import digest_of
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.grid import Grid, cell_triangles
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.heights import sculpt_offsets
from engine_runtime.level.environment import Environment, Sculpt, Terrain
from engine_runtime.records import Floats

from .heightmaps import file_version, layout_of, read_heightmap
from .objects import GROUND


class Shaped(NamedTuple):
    relief: Sculpt | None = None
    problems: tuple[Problem, ...] = ()


_last = PerFile[int, tuple[object, Shaped]]()  # By scene, since large ground takes seconds.


def under_heightmap(terrain: Terrain, settings: Any, space: Space) -> Terrain:
    """No noise, but the amplitude stays, since the engine spreads its colours over it."""
    low, high = space.metres(settings.heightmap_low), space.metres(settings.heightmap_high)
    if (span := tuple(settings.heightmap_span)) != (0, 1):
        low, high = [low + (high - low) * value for value in span]
    swing = round(abs(high - low) / 2.4, 3)
    return replace(terrain, octaves=0.0, base_height=round((low + high) / 2, 3), height=swing)


def read_relief(
    scene: bpy.types.Scene, terrain: Terrain, cell_size: float, meshes: Sequence[bpy.types.Object]
) -> Shaped:
    settings, space = scene.fieldwalk_terrain, Space.of(scene)
    if settings.shape != "HEIGHTMAP" and not meshes:
        return Shaped()
    depsgraph = evaluated_depsgraph(scene)
    corners = {obj: _triangles(obj, depsgraph, space) for obj in meshes}
    inputs = settings.shape != "HEIGHTMAP" or _heightmap_inputs(settings)
    if not inputs:
        _last.pop(scene.session_uid, None)
        return _relief(scene, terrain, cell_size, corners)
    shapes = [
        (obj.name, obj.fieldwalk.id, obj.fieldwalk_ground.blend, digest_of(it.tobytes()))
        for obj, it in corners.items()
    ]
    key = inputs, shapes, terrain, cell_size, space
    if _last.get(scene.session_uid, (None,))[0] != key:
        _last.pop(scene.session_uid, None)
        _last[scene.session_uid] = key, _relief(scene, terrain, cell_size, corners)
    return _last[scene.session_uid][1]


def _heightmap_inputs(settings: Any) -> object:
    """All that decides its heights. None where that cannot be known without reading them."""
    if not ((image := settings.heightmap) and (version := file_version(image))):
        return None
    names = (it for it in type(settings).__annotations__ if it.startswith("heightmap_"))
    return version, [
        str(getattr(settings, it)[:] if it == "heightmap_span" else getattr(settings, it))
        for it in names
    ]


def _relief(
    scene: bpy.types.Scene,
    terrain: Terrain,
    cell_size: float,
    corners: dict[bpy.types.Object, Floats],
) -> Shaped:
    settings, space = scene.fieldwalk_terrain, Space.of(scene)
    grid = sculpt_grid(terrain, cell_size)
    axes = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
    heights = natural = Ground(Environment(terrain=terrain)).heights(*axes)
    problems: list[Problem] = []
    if settings.shape == "HEIGHTMAP":
        values, problems = _heightmap(settings, space)
        if values is not None:
            low, high = space.metres(settings.heightmap_low), space.metres(settings.heightmap_high)
            heights = low + (high - low) * heightmap_values(grid, values)

    for obj, triangles in corners.items():
        cover = mesh_cover(grid, triangles, heights)
        if cover.overhangs:
            area = cover.overhangs * grid.cell[0] * grid.cell[1]
            cause = f"About {area:,.0f} m² overhang, and the ground keeps only their top"
            cure = "Remove the overhang, or make that part a prop"
            problems.append(Problem("warning", obj.name, cause, cure, obj.fieldwalk.id))
        if obj.fieldwalk_ground.blend == "RAISE":
            heights = np.fmax(heights, cover.heights)
        else:
            heights = np.where(np.isnan(cover.heights), heights, cover.heights)
    offsets = heights - natural
    np.add(offsets.round(3, out=offsets), 0.0, out=offsets)
    return Shaped(cropped(grid, offsets), tuple(problems))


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


def build_heightmap(scene: bpy.types.Scene, terrain: Terrain, sculpts: Sequence[Sculpt]) -> None:
    """For an import of more nodes than a mesh can well hold."""
    grid, settings = Grid.of(terrain), scene.fieldwalk_terrain
    axes = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
    heights = Ground(Environment(terrain=terrain)).heights(*axes)
    if sculpts:
        heights += in_batches(
            lambda x, z: np.sum([sculpt_offsets(it, x, z).ravel() for it in sculpts], axis=0), *axes
        )
    image = packed_image("Heightmap", heights.astype("<f4").tobytes(), is_data=True)
    image.filepath_raw = "//heightmap.r32"
    settings.heightmap, settings.shape = image, "HEIGHTMAP"
    settings.heightmap_width, settings.heightmap_samples = grid.columns + 1, "FLOAT32"
    settings.heightmap_byte_order = "LITTLE"
    settings.heightmap_low, settings.heightmap_high = 0, Space.of(scene).units(1)
    settings.heightmap_span = [terrain.base_height + way * terrain.height for way in (-1.2, 1.2)]


def show_as_ground(obj: bpy.types.Object, is_ground: bool) -> None:
    """The terrain shows its shape, and the two would flicker through each other."""
    obj.display_type = "BOUNDS" if is_ground else "TEXTURED"
    obj.hide_render = is_ground
    _show_to_eevee(obj, not is_ground)


def show_while_edited(obj: bpy.types.Object) -> None:
    """As wire under a brush, since the terrain follows only when a stroke ends."""
    wanted = "WIRE" if obj.mode == "SCULPT" else "BOUNDS"
    if obj.display_type in {"WIRE", "BOUNDS"} - {wanted} and obj.is_editable:
        obj.display_type = wanted
    if obj.visible_camera and obj.is_editable:
        _show_to_eevee(obj, False)


def _show_to_eevee(obj: bpy.types.Object, is_shown: bool) -> None:
    """A rendered viewport draws the faces of a mesh, whatever its display type."""
    for ray in ("camera", "shadow", "diffuse", "glossy", "transmission"):
        setattr(obj, f"visible_{ray}", is_shown)


def sculpt_nodes(sculpt: Sculpt) -> tuple[Floats, Floats]:
    (width, depth), box = sculpt.spans, sculpt.bounds
    grid = Grid(width, depth, sculpt.cols, sculpt.rows)
    x, z = grid.axes(range(sculpt.cols + 1), range(sculpt.rows + 1))
    return x + box.min_x + width / 2, z + box.min_z + depth / 2


def _heightmap(settings: Any, space: Space) -> tuple[Floats | None, list[Problem]]:
    if (image := settings.heightmap) is None:
        cure = "Open one in the Terrain panel"
        return None, [Problem("error", "Terrain", "There is no heightmap", cure)]
    layout = layout_of(
        settings.heightmap_width, settings.heightmap_samples, settings.heightmap_byte_order
    )
    try:
        found = read_heightmap(image, layout, whole_metres=settings.heightmap_whole_metres)
    except InputError as error:
        return None, [Problem.of(error, place=image.name)]
    rise = abs(space.metres(settings.heightmap_high - settings.heightmap_low))
    if found.is_scaled and rise < 1000:
        cause = "Its signed samples are read as shares of their range, not as metres"
        found.warnings.append((cause, "If they are metres, open the file again"))
    problems = [Problem("warning", image.name, *warning) for warning in found.warnings]
    return found.values[::-1] if settings.heightmap_flip else found.values, problems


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
