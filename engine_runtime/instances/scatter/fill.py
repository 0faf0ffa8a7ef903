"""From a scatter path's candidates to its instances."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.geometry.polygons import is_inside
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.ground.ground import Ground
from engine_runtime.level.document import DocumentPath, SceneDocument
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats
from engine_runtime.rng import FNV_PRIME, fnv

from .candidates import candidates
from .masks import Mask, document_masks, greatest_influence
from .settings import ScatterSettings, Species, scatter_paths

type _Numbers = NDArray[np.intp]

MAX_DRAWN = 20_000  # Of a whole document.
MAX_PER_REGION = 250_000
MAX_CANDIDATES = 1_000_000  # Our own limit, so that a slip in the density cannot hang Blender.


@dataclass(frozen=True, eq=False)
class Scattered:
    """Instances as columns. A normal is NaN where the engine records none."""

    ids: NDArray[np.object_]
    items: NDArray[np.object_]
    positions: Floats
    yaws: Floats
    scales: Floats
    normals: Floats

    @classmethod
    def joined(cls, parts: list["Scattered"]) -> "Scattered":
        texts, numbers, points = np.empty(0, object), np.empty(0), np.empty((0, 3))
        parts = [cls(texts, texts, points, numbers, numbers, points), *parts]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.ids)

    def drawn(self, limit: int = MAX_DRAWN) -> "Scattered":
        return Scattered(*(getattr(self, column.name)[:limit] for column in fields(self)))

    def placements(self) -> Placements:
        bases = upright_bases(self.yaws, self.scales)
        return Placements(tuple(self.ids), tuple(self.items), self.positions, bases)


def scatter_document(document: SceneDocument, ground: Ground | None) -> Scattered:
    """Every instance that is placed. The engine draws only `.drawn()`."""
    masks = document_masks(document)
    return Scattered.joined([fill_region(path, masks, ground) for path in scatter_paths(document)])


def candidate_count(path: DocumentPath) -> int:
    """How many points the engine aims for in the path's bounding box."""
    x, z = zip(*((point.x, point.z) for point in path.points), strict=True)
    width, depth = max(x) - min(x), max(z) - min(z)
    wanted = width * depth * ScatterSettings.from_meta(path.meta).density
    if not wanted >= 1:
        return 0
    # A very thin area gets a lattice with more columns than points.
    if max(wanted, math.sqrt(wanted * (width / depth))) > MAX_CANDIDATES:
        cause = f"The scatter would try over {MAX_CANDIDATES:,} places"
        raise InputError(path.id, cause, "Lower its density, or split it into smaller areas")
    return math.floor(wanted)


def fill_region(path: DocumentPath, masks: list[Mask], ground: Ground | None) -> Scattered:
    settings = ScatterSettings.from_meta(path.meta)
    numbers, x, z = _free_places(path, settings, masks)
    heights: Floats = np.zeros(len(numbers))
    kept = np.arange(len(numbers))
    if ground is not None and len(numbers):
        heights = ground.heights(x, z)
        is_dropped = (heights < settings.min_height) | (heights > settings.max_height)
        if settings.max_slope > 0:
            is_dropped |= ground.slopes(x, z) > settings.max_slope
        kept = kept[~is_dropped]
    kept = kept[:MAX_PER_REGION]
    numbers, x, z, heights = numbers[kept], x[kept], z[kept], heights[kept]

    normals = np.full((len(numbers), 3), np.nan)
    if ground is not None and settings.align_to_normal and len(numbers):
        normals = ground.normals(x, z)
    item, yaw, scale = (
        _rolls(f"{path.id}:{settings.seed}:{name}:", numbers) for name in ("item", "yaw", "scale")
    )
    return Scattered(
        ids=np.array([f"{path.id}/{number}" for number in numbers.tolist()], dtype=object),
        items=_picks(settings.species, item),
        positions=np.stack([x, heights + settings.vertical_offset, z], axis=1),
        yaws=settings.min_yaw + (settings.max_yaw - settings.min_yaw) * yaw,
        scales=settings.min_scale + (settings.max_scale - settings.min_scale) * scale,
        normals=normals,
    )


def _free_places(
    path: DocumentPath, settings: ScatterSettings, masks: list[Mask]
) -> tuple[_Numbers, Floats, Floats]:
    """The number, x and z of each candidate that the outline and the masks leave."""
    if not (count := candidate_count(path)):
        return np.empty(0, np.intp), np.empty(0), np.empty(0)
    outline = np.array([(point.x, point.z) for point in path.points], dtype=np.float64)
    (left, back), (right, front) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    seed, box = f"{path.id}:{settings.seed}", (left, back, right, front)
    points = candidates(seed, box, count, settings.min_spacing, settings.jitter)

    numbers = np.flatnonzero(is_inside(outline, *points.T))
    x, z = points[numbers].T
    obeyed = [*map(Mask.of_disc, settings.avoid), *(masks if settings.auto_avoid else ())]
    is_dropped = _rolls(f"{path.id}:avoid:", numbers) < greatest_influence(obeyed, x, z)
    if (falloff := settings.edge_falloff) > 0:
        edge = PolylineSet([np.concatenate([outline, outline[:1]])], [falloff]).hits(x, z)
        rolls = _rolls(f"{path.id}:edge:", numbers[edge.point])
        is_dropped[edge.point] |= rolls > edge.distance / falloff
    return numbers[~is_dropped], x[~is_dropped], z[~is_dropped]


def _rolls(prefix: str, numbers: _Numbers) -> Floats:
    """`roll(prefix + str(n))` for each n."""
    digests = np.full(len(numbers), fnv(prefix), dtype=np.uint32)
    for power in reversed(range(len(str(numbers.max(initial=0))))):
        digits = (numbers // 10**power % 10 + ord("0")).astype(np.uint32)
        has_digit = (numbers >= 10**power) | (power == 0)
        digests = np.where(has_digit, (digests ^ digits) * np.uint32(FNV_PRIME), digests)
    return digests / 2**32


def _picks(species: tuple[Species, ...], draws: Floats) -> NDArray[np.object_]:
    """The weighted pick for each draw, or the first species when nothing has weight."""
    total = 0.0
    for _, weight in species:  # Not sum(), whose compensation changes the last bit.
        total += weight
    chosen, remaining = np.full(len(draws), -1 if total > 0 else 0), draws * total
    for index, (_, weight) in enumerate(species):
        if weight > 0:
            remaining = remaining - weight
            chosen[(chosen < 0) & (remaining <= 0)] = index
    return np.array([item for item, _ in species], dtype=object)[chosen]
