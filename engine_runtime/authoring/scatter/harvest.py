"""A scatter's instances as the level holds them: as placements if few, and otherwise in tiles."""

from functools import partial

import numpy as np

from engine_runtime.instances.tile_file import tile_url
from engine_runtime.level import LazyAssets
from engine_runtime.level.instance_sets import MOST_INLINE, InstanceSet, InstanceTile
from engine_runtime.level.placements import Placements

from .grower import Grower, Grown, Tile

_MOST_TRIED = 2_000_000  # Places that are looked at to learn whether there are only few instances.


def harvest(grower: Grower, assets: LazyAssets) -> tuple[InstanceSet, Placements]:
    """Tiles are added to `assets`, and are not placed until they are read."""
    few, tiles = _all_if_few(grower), []
    for tile in grower.tiles if few is None else ():
        url = tile_url(grower.id, "{}_{}".format(*tile))
        assets.add(url, partial(_content, grower, tile))
        tiles.append(InstanceTile(url=url, box=grower.box_of(tile)))
    owner = InstanceSet(
        id=grower.id,
        species=grower.species,
        is_scatter=True,
        meta=grower.rule.meta,
        tiles=tuple(tiles),
    )
    return owner, _placements(grower, few) if few else Placements.empty()


def _content(grower: Grower, tile: Tile) -> bytes:
    return grower.grown(tile).instances.to_bytes()


def _all_if_few(grower: Grower) -> list[Grown] | None:
    found, count = [], 0
    for number, tile in enumerate(grower.tiles):
        found.append(grower.grown(tile))
        count += len(found[-1].instances)
        if count > MOST_INLINE or number * grower.places_in_a_tile > _MOST_TRIED:
            return None
    return found


def _placements(grower: Grower, found: list[Grown]) -> Placements:
    """Named by their cells, so that an edit elsewhere renames none."""
    cells = np.concatenate([it.cells for it in found])[:, : 3 if grower.rule.area == "mesh" else 2]
    order, models = np.lexsort(cells.T[::-1]), [it.model for it in grower.rule.species]
    species = np.concatenate([it.instances.species for it in found])[order]
    transforms = np.concatenate([it.instances.transforms for it in found])[order].astype(float)
    return Placements(
        tuple(f"{grower.id}/{'_'.join(map(str, it))}" for it in cells[order].tolist()),
        tuple(map(models.__getitem__, species.tolist())),
        transforms[..., 3].round(4) + 0.0,
        transforms[..., :3].round(6) + 0.0,
    )
