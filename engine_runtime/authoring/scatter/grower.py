"""Places one scatter's instances, a tile at a time. No tile depends on another's."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.geometry.point_cells import near_pairs
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.ground.noise import Fractal
from engine_runtime.instances.tile_file import TileInstances
from engine_runtime.level.instance_sets import MAX_IN_A_TILE, MAX_TILES, SetSpecies
from engine_runtime.records import Floats
from engine_runtime.rng import fnv

from .floors import Floor, MeshFloor, TerrainFloor
from .footprints import PropCover
from .masks import Masks, grown
from .places import SPACING_REACH, Flags, Lattice, Places, cell_hashes, roll
from .rule import ScatterRule
from .site import PlantSize, Site, Stand

type Tile = tuple[int, int]

MAX_PLACES = 100_000_000  # That one scatter tries.

_MOST_SUNK = 0.25  # Of a plant's height.
_CELLS_ACROSS = 80  # At most, in a tile.
_WIDEST, _NARROWEST = 256.0, 1.0
_DRAWN_TO, _LEAST_DRAWN = 120, 30.0  # Times a species' size, and in metres.
_KEPT_TILES = 128


class Grown(NamedTuple):
    instances: TileInstances
    cells: NDArray[np.int64]  # Names each, whatever else is edited.


class Grower:
    def __init__(self, identifier: str, rule: ScatterRule, site: Site) -> None:
        """Raises InputError if the rule names what the site lacks, or asks for too many."""
        self.id, self.rule, self._site = identifier, rule, site
        self.larger: Sequence[Stand] = ()  # What it keeps off.
        self.losses = Counter[str]()  # The places of the tiles grown so far, by what took them.
        self.sizes = [PlantSize.of(site.meshes.get(it.model)) for it in rule.species]
        self.max_scale = max(abs(rule.min_scale), abs(rule.max_scale))
        self._roots = np.array([it.root for it in self.sizes])
        self._deepest = np.array([_MOST_SUNK * it.height for it in self.sizes])
        cell = max(1 / math.sqrt(max(rule.density, 1e-12)), rule.min_spacing)
        self._lattice = Lattice(cell, min(max(rule.jitter, 0), 1), fnv(f"{identifier}:{rule.seed}"))
        self.side = min(
            max(2.0 ** math.floor(math.log2(_CELLS_ACROSS * cell)), _NARROWEST), _WIDEST
        )
        self._floor, self._masks = self._chosen_floor(), Masks(rule, site)
        self._shares = self._masks.from_above(), self._masks.on_the_floor()
        self.tiles = self._touched_tiles() if rule.density > 0 else []
        self._tile_set = set(self.tiles)
        self.grown = lru_cache(_KEPT_TILES)(self._grow)

    @property
    def places_in_a_tile(self) -> float:
        return (self.side / self._lattice.cell) ** 2

    @property
    def species(self) -> tuple[SetSpecies, ...]:
        scale = (abs(self.rule.min_scale) + abs(self.rule.max_scale)) / 2
        return tuple(
            SetSpecies(
                model=it.model,
                draw_distance=it.draw_distance
                or max(_LEAST_DRAWN, float(f"{_DRAWN_TO * scale * size.extent:.2g}")),
                max_scale=self.max_scale,
            )
            for it, size in zip(self.rule.species, self.sizes, strict=True)
        )

    def box_of(self, tile: Tile) -> Extent:
        left, back = tile[0] * self.side, tile[1] * self.side
        return left, back, left + self.side, back + self.side

    def tiles_in(self, box: Extent) -> list[Tile]:
        return [it for it in self._squares_in(box) if it in self._tile_set]

    def as_stand(self) -> Stand:
        def within(box: Extent) -> tuple[Floats, Floats]:
            found = [self.grown(it).instances for it in self.tiles_in(box)]
            roots = (
                self._roots[it.species] * np.linalg.norm(it.bases[..., 0], axis=1) for it in found
            )
            positions = np.concatenate([np.empty((0, 3)), *(it.positions for it in found)])
            return positions, np.concatenate([[], *roots])

        return Stand(within, self._roots.max() * self.max_scale, self.rule.min_spacing)

    def _chosen_floor(self) -> Floor:
        rule, ground = self.rule, self._site.landscape.ground
        if rule.area == "mesh":
            if not len(corners := self._site.triangles_of(rule.surface_id)):
                cure = "Choose a mesh that is rendered as its Surface"
                raise InputError("", "It has no surface to stand on", cure)
            return MeshFloor(corners)
        if rule.area != "curve" and not ground.environment.terrain:
            raise InputError("", "There is no terrain to cover", "Add one, or set its Area to Mesh")
        return TerrainFloor(ground)

    def _squares_in(self, box: Sequence[float]) -> list[Tile]:
        left, back, right, front = (math.floor(it / self.side) for it in box)
        if (count := (right - left + 1) * (front - back + 1)) > 4 * MAX_TILES:
            raise self._too_many(count * self.side**2)
        return list(product(range(left, right + 1), range(back, front + 1)))

    def _touched_tiles(self) -> list[Tile]:
        low, high = np.array(self._floor.box[:2]), np.array(self._floor.box[2:]) - 1e-6
        found: set[Tile] | None = None
        for boxes in list(self._masks.bounds) or [np.array([self._floor.box])]:
            cut = np.hstack([np.maximum(boxes[:, :2], low), np.minimum(boxes[:, 2:], high)])
            own = {
                it
                for box in cut[(cut[:, :2] <= cut[:, 2:]).all(axis=1)]
                for it in self._squares_in(box)
            }
            found = own if found is None else found & own
        tiles = sorted(found or ())
        places = len(tiles) * self.places_in_a_tile
        if isinstance(self._floor, MeshFloor):
            places = max(places, self._floor.area / self._lattice.cell**2)
        if places > MAX_PLACES or len(tiles) > MAX_TILES:
            raise self._too_many(places * self._lattice.cell**2)
        return tiles

    def _too_many(self, area: float) -> InputError:
        if area > MAX_TILES * _WIDEST**2:
            cause = f"The scatter covers over {MAX_TILES * _WIDEST**2 / 1e6:,.0f} square kilometres"
            return InputError("", cause, "Give it a smaller area")
        places = area / self._lattice.cell**2
        cause = f"The scatter would try {places:,.0f} places; the limit is {MAX_PLACES:,}"
        if places <= MAX_PLACES:
            cause = f"The scatter would fill over {MAX_TILES:,} tiles"
        fitting = 0.7 * min(places, MAX_PLACES) / area  # Larger tiles reach further over its edge.
        return InputError(
            "", cause, f"Lower its density to {fitting:.2g}, or give it a smaller area"
        )

    @cached_property
    def _cover(self) -> PropCover:
        site, rule = self._site, self.rule
        props = site.props.where([it != rule.surface_id for it in site.sources])
        scale = (abs(rule.min_scale) + abs(rule.max_scale)) / 2
        reach = max(max(it.crown * scale, it.root * self.max_scale) for it in self.sizes)
        boxes = np.array([self._floor.box])
        boxes = next(self._masks.bounds) if rule.area == "curve" else boxes
        area = *boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)
        return PropCover(props, site.meshes, round(reach, 2), area, site.footprints)

    def _grow(self, tile: Tile) -> Grown:
        places = self._thinned(self._candidates(self.box_of(tile)))
        places = self._kept(
            places,
            self._floor.carries(places, self._roots_at(places)),
            "the ground's edge and holes",
        )
        if self.rule.avoid_props and len(places):
            places = self._kept(places, ~self._cover.covers(places.points), "props")
        for stand in self.larger if self.rule.avoid_scatters else ():
            places = self._kept(places, ~self._is_crowded(places, stand, tile), "other scatters")
        if self.rule.removed:
            places = self._kept(places, ~self._masks.is_removed(places.points), "Remove")
        if len(places) > MAX_IN_A_TILE:
            cause = f"It stacks over {MAX_IN_A_TILE:,} instances on {self.side:g} m square"
            raise InputError(self.id, cause, "Lower its density")
        species = self._species_at(places)
        order = np.argsort(species + places.roll("rank"))
        places, species = places.where(order), species[order]
        positions, bases = self._transforms(places, species)
        return Grown(TileInstances.of(species, len(self.sizes), positions, bases), places.cells)

    def _candidates(self, box: Extent) -> Places:
        """They are spaced before any mask is applied, so that a mask only takes some away."""
        spacing = self.rule.min_spacing
        is_crowded = spacing > (1 - self._lattice.jitter) * self._lattice.cell * (
            self.rule.area != "mesh"
        )
        places = self._floor.places(grown(box, SPACING_REACH * spacing * is_crowded), self._lattice)
        x, _, z = places.points.T
        is_own = (x >= box[0]) & (x < box[2]) & (z >= box[1]) & (z < box[3])
        return places.where(is_own & places.spaced(spacing) if is_crowded else is_own)

    def _thinned(self, places: Places) -> Places:
        """One roll serves all masks, which so multiply."""
        room = places.roll("keep") + 1e-12
        for number, shares in enumerate(self._shares):
            places = self._floor.settled(places) if number else places
            for name, share in shares.items():
                if len(places):
                    allowed = share(places)
                    is_kept = room < allowed
                    places = self._kept(places, is_kept, name)
                    room = room[is_kept] / allowed[is_kept]
        return places

    def _kept(self, places: Places, is_kept: Flags, reason: str) -> Places:
        self.losses[reason] += len(places) - int(np.count_nonzero(is_kept))
        return places.where(is_kept)

    def _is_crowded(self, places: Places, stand: Stand, tile: Tile) -> Flags:
        """Roots do not overlap, and the smaller of two spacings holds between the scatters."""
        is_crowded, spacing = np.zeros(len(places), bool), min(stand.spacing, self.rule.min_spacing)
        reach = max(spacing, stand.widest + self._roots.max() * self.max_scale)
        box = grown(self.box_of(tile), reach)
        positions, roots = stand.within(box) if len(places) else (places.points, np.empty(0))
        near = np.flatnonzero(
            ((positions[:, ::2] >= box[:2]) & (positions[:, ::2] <= box[2:])).all(1)
        )
        if len(near):
            other, place = near_pairs(places.points[:, ::2], positions[near, ::2], reach)
            gaps, other = places.points[place] - positions[near[other]], near[other]
            least = np.maximum(spacing, roots[other] + self._roots_at(places)[place])
            is_level = np.abs(gaps[:, 1]) < least + 2
            is_crowded[place[is_level & (np.hypot(gaps[:, 0], gaps[:, 2]) < least)]] = True
        return is_crowded

    def _species_at(self, places: Places) -> NDArray[np.intp]:
        rule = self.rule
        if len(rule.species) == 1:
            return np.zeros(len(places), np.intp)
        rolls = places.roll("species")
        if rule.clumping > 0 and len(places):
            x, _, z = places.points.T / rule.clump_size
            bends = (Fractal(seed=seed, frequency=1.1, octaves=2)(x, z) for seed in (1, 2))
            i, j = (
                np.floor(it + 0.9 * bend).astype(np.int64)
                for it, bend in zip((x, z), bends, strict=True)
            )
            shared = roll(cell_hashes(self._lattice.seed + 1, i, j), "species")
            rolls = np.where(places.roll("clump") < rule.clumping, shared, rolls)
        ends = np.cumsum([it.weight for it in rule.species])
        return ends.searchsorted(rolls * ends[-1], "right").clip(0, len(ends) - 1) * (ends[-1] > 0)

    def _scales_at(self, places: Places) -> Floats:
        rule = self.rule
        return rule.min_scale + (rule.max_scale - rule.min_scale) * places.roll("scale")

    def _roots_at(self, places: Places) -> Floats:
        return self._roots[self._species_at(places)] * np.abs(self._scales_at(places))

    def _transforms(self, places: Places, species: NDArray[np.intp]) -> tuple[Floats, Floats]:
        rule, scales, positions = self.rule, self._scales_at(places), places.points.copy()
        bases = upright_bases(
            rule.min_yaw + (rule.max_yaw - rule.min_yaw) * places.roll("yaw"), scales
        )
        aligns, sizes = np.full(len(scales), rule.align), np.abs(scales)
        if rule.sink:
            roots, deepest = self._roots[species] * sizes, self._deepest[species] * sizes
            gaps = self._floor.gaps(places, _ups(places, aligns), roots)
            if (is_buried := gaps > deepest).any():  # A flat stone leans with the ground instead.
                aligns[is_buried] = 1 - (1 - rule.align) * deepest[is_buried] / gaps[is_buried]
                gaps = self._floor.gaps(places, _ups(places, aligns), roots)
            positions[:, 1] -= gaps
        if aligns.any():
            bases = _leaning(_ups(places, aligns)) @ bases
        positions[:, 1] += rule.vertical_offset
        return positions, bases


def in_order(growers: Mapping[str, Grower], site: Site) -> list[Grower]:
    """The largest plants first. Each is told to keep off those before it."""

    def size(grower: Grower) -> float:
        return grower.max_scale * max(it.extent for it in grower.sizes)

    ordered, stands = sorted(growers.values(), key=lambda it: (-size(it), it.id)), list(site.stands)
    for grower in ordered:
        grower.larger = tuple(stands)
        stands.append(grower.as_stand())
    return ordered


def _ups(places: Places, aligns: Floats) -> Floats:
    ups = aligns[:, None] * (places.normals - (0, 1, 0)) + (0, 1, 0)
    return ups / np.linalg.norm(ups, axis=1, keepdims=True) if aligns.any() else ups


def _leaning(ups: Floats) -> Floats:
    """The shortest turns that take +y to these."""
    x, y, z = ups.T
    a, b = x / (1 + y), z / (1 + y)
    rows = [[1 - x * a, x, -z * a], [-x, y, -z], [-x * b, z, 1 - z * b]]
    return np.transpose(rows, (2, 0, 1))
