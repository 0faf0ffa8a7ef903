"""The instances of an object that makes very many, as tiles.

A sample of them stands among the placements until the level's collision has been judged by it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np
from numpy.typing import NDArray

from blender_addon.core.feature import Feature
from blender_addon.core.reading import Reading
from blender_addon.core.scene import is_version_1
from blender_addon.core.space import Space
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.scene.shapes import Drawn
from engine_runtime.checks.whole_level import MAX_PLACEMENTS
from engine_runtime.instances.tile_file import TileInstances, tile_url
from engine_runtime.instances.tiled import scales_of, split_by_tile
from engine_runtime.level.instance_sets import MOST_INLINE, InstanceSet, InstanceTile, SetSpecies
from engine_runtime.records import Floats

_SAMPLED = 4000


@dataclass(frozen=True)
class TiledObject:
    id: str
    models: list[str]
    species: NDArray[np.intp]
    matrices: NDArray[np.float32]  # (n, 3, 4), of Blender's.
    sample: dict[str, int]  # The species of each placement that stands for them meanwhile.


class TiledObjects(list[TiledObject]):
    def __init__(self, _reading: Reading) -> None:
        super().__init__()


def is_tiled(reading: Reading, obj: bpy.types.Object, drawn: Drawn) -> bool:
    """What moves, or is only solid, needs ids of its own."""
    count = len(drawn) - drawn.starts_with_own
    if count <= (MAX_PLACEMENTS - 1 if is_version_1(reading.scene) else MOST_INLINE):
        return False
    carrier_of = catalog_of(reading).traversal.evaluation.motions.carrier_of
    sources = (piece.obj for shape in drawn.shapes for piece, _ in shape.parts)
    is_moving = carrier_of(obj) or (obj.instance_collection and any(map(carrier_of, sources)))
    return not (is_moving or any(shape.is_collision_only for shape in drawn.shapes))


def set_aside(
    reading: Reading,
    identifier: str,
    models: Sequence[str],
    picks: NDArray[np.intp],
    placed: Floats,
) -> NDArray[np.intp]:
    """Gives the rows of the sample: for each model, some that stand side by side."""
    used = np.flatnonzero(np.bincount(picks)).tolist()
    names = sorted({models[pick] for pick in used})
    species = np.array([names.index(it) if it in names else 0 for it in models])[picks]
    matrices, sample = placed[:, :3].astype(np.float32), []
    for number in range(len(names)):
        rows, count = np.flatnonzero(species == number), max(50, _SAMPLED // len(names))
        places = matrices[rows, :, 3]
        gaps = places - np.median(places[:: 1 + len(rows) // 1000], axis=0)
        nearest = np.argpartition(np.einsum("ni,ni->n", gaps, gaps), min(count, len(rows) - 1))
        sample.append(np.sort(rows[nearest[:count]]))
    rows = np.concatenate(sample)
    owners = {f"{identifier}/{n}": it for n, it in enumerate(species[rows].tolist())}
    reading.shared(TiledObjects).append(TiledObject(identifier, names, species, matrices, owners))
    return rows


def read(reading: Reading) -> None:
    for found in reading.shared(TiledObjects):
        placed, chosen = reading.level.placements, [Counter[str]() for _ in found.models]
        for identifier, model in zip(placed.ids, placed.models, strict=True):
            if identifier in found.sample:
                chosen[found.sample[identifier]][model] += 1
        largest = np.zeros(len(chosen))
        np.maximum.at(largest, found.species, scales_of(found.matrices[..., :3]).astype(float))
        species = tuple(
            SetSpecies(model=models.most_common(1)[0][0], max_scale=float(f"{1.001 * scale:.4g}"))
            for models, scale in zip(chosen, largest, strict=True)
        )
        owner = InstanceSet(id=found.id, species=species, tiles=_tiles(reading, found))
        reading.update(
            placements=placed.without(found.sample),
            instance_sets=(*reading.level.instance_sets, owner),
        )


def _tiles(reading: Reading, found: TiledObject) -> tuple[InstanceTile, ...]:
    x, _, z = reading.space.points(found.matrices[..., 3]).T
    tiles = []
    for name, box, rows in split_by_tile(x, z):
        tiles.append(InstanceTile(url=tile_url(found.id, name), box=box, count=len(rows)))
        reading.assets.add(tiles[-1].url, partial(_content, found, rows, reading.space))
    return tuple(tiles)


def _content(found: TiledObject, rows: NDArray[np.intp], space: Space) -> bytes:
    rows = rows[np.argsort(found.species[rows], kind="stable")]
    positions, bases = space.transforms(found.matrices[rows])
    return TileInstances.of(
        found.species[rows], len(found.models), positions, bases + 0.0
    ).to_bytes()


FEATURE = Feature(read=read)
