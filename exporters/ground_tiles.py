"""A terrain, tile by tile and at each level of detail, with its layers as vertex colours."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial

from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid
from engine_runtime.surfaces.parts import Kind, PartKey
from engine_runtime.surfaces.terrain_mesh import tile_window
from engine_runtime.surfaces.tile_levels import STRIDES, coarser

from .export_input import ExportInput
from .ground_textures import GroundTextures

type Cells = tuple[int, int] | None  # Of a tile's first level, unless a hole has cut it.


def is_large(given: ExportInput) -> bool:
    terrain = given.level.environment.terrain
    return bool(terrain and Grid.of(terrain).is_large)


def made_of_tiles[T](
    given: ExportInput,
    name: Hashable,
    make: Callable[[list[Surface], Cells], T],
    *,
    is_bare: bool = False,
) -> Iterator[T]:
    """Each is kept under the name, and made again only when its tile has changed."""
    world, layers = given.world, None if is_bare else GroundTextures.of(given)
    mesh, cache = world.surfaces.terrain_mesh, given.tools.build_cache
    assert mesh
    # One token for the layers, since comparing them for every tile would take long.
    painted = cache.get(("painted", is_bare), layers and layers.inputs, object)

    def build(key: PartKey) -> T:
        window = tile_window(mesh.grid, key.tile)
        whole, is_paved = mesh.surface(key.name, *window), mesh.is_paved(*window)
        if layers:
            colours = layers.maps.mean_colours(layers.maps.patch(*mesh.grid.axes(*window)))
            whole = whole.but(colors=colours.reshape(-1, 3))
        cut = world.ground.openings.cut
        levels = [cut(coarser(whole, is_paved, level)) for level in range(len(STRIDES))]
        return make(
            levels, (len(window[0]) - 1, len(window[1]) - 1) if levels[0] is whole else None
        )

    for key in world.surfaces.of_kind(Kind.TERRAIN):
        yield cache.get((name, key), (world.surfaces.stamp(key), painted), partial(build, key))
