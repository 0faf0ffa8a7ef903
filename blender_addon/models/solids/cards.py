"""Leaf cards: small separate sheets that lie every way among their neighbours.

What is built is level or plumb, or lies as its neighbours do. The baker's search for cards judges a
whole material at once, which is enough for thinning but would take a floor away here.
Metres, and Y up.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from bake.geometry.arrays import Array, components, dot, extent, length, sum_by, unit
from engine_runtime.collision.mesh_file import TriangleMesh, joined_meshes

CARD_TRIANGLES = 64  # Of one card. A cut-out frond may have four times as many.
_LEVEL, _PLUMB, _UNLIKE = 0.999, 0.005, np.cos(np.radians(15))
_NEIGHBOURS = 4  # To each side, along a curve that fills space.
SMALL_AREA, _PLAIN_AREA, _CUT_OUT_AREA = 0.6, 2.6, 40.0
PLANT_HEIGHT = 1.6


@dataclass(frozen=True)
class Islands:
    """A row for each connected piece of a mesh."""

    middle: Array
    size: Array  # Of its bounds.
    way: Array  # That it faces.
    area: Array
    level: Array  # Shares of its area.
    plumb: Array
    is_askew: Array  # No edge of it is level, as one of a ramp or a shingle is.
    is_sheet: Array
    material: Array
    is_cut_out: Array

    def rows(self, chosen: Array) -> Self:
        return type(self)(*(getattr(self, it.name).take(chosen, axis=0) for it in fields(self)))

    @property
    def span(self) -> Array:
        return length(self.size)


def island_numbers(meshes: list[TriangleMesh]) -> list[Array]:
    """For each mesh's triangles. Vertices in one place are one, however they were split."""
    if not meshes:
        return []
    whole = joined_meshes(meshes) if len(meshes) > 1 else meshes[0]
    bits = (whole.positions + np.float32(0)).view(np.uint32)  # -0 is 0.
    owners = np.arange(len(meshes), dtype=np.uint64) << np.uint64(32)
    key = np.repeat(owners, [len(mesh.positions) for mesh in meshes])
    for axis in bits.T:
        key ^= axis
        key *= np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    key, rows = _sorted(key)
    is_first = np.concatenate(([True], key[1:] != key[:-1]))
    # Numbered in the mesh's own order, in which joining takes few rounds.
    leaders = rows[is_first]
    is_leader = np.zeros(len(key), bool)
    is_leader[leaders] = True
    welded = np.empty(len(key), np.int32)
    number = np.cumsum(is_leader, dtype=np.int32)[leaders] - 1
    welded[rows] = number[np.cumsum(is_first, dtype=np.int32) - 1]
    corners = welded.take(whole.triangles)
    numbers = components(corners, len(leaders))[corners[:, 0]]
    ends = np.cumsum([len(mesh) for mesh in meshes])
    return [own - own.min() for own in np.split(numbers, ends[:-1])]


def _sorted(key: Array) -> tuple[Array, Array]:
    """The keys in order, less their highest bits, and the row that each came from."""
    # With its row in the low bits, a plain sort does the work of a far slower argsort.
    shift = np.uint64(len(key).bit_length())
    key <<= shift
    key |= np.arange(len(key), dtype=np.uint64)
    key.sort()
    rows = (key & ((np.uint64(1) << shift) - np.uint64(1))).astype(np.int32)
    key >>= shift
    return key, rows


def may_hold_cards(numbers: Array) -> bool:
    return bool(np.count_nonzero(np.bincount(numbers) <= 4 * CARD_TRIANGLES) > 1)


def measure(
    corners: Array, normals: Array, numbers: Array, materials: Array, cut_outs: Array
) -> Islands:
    """`numbers` run from 0 with no gap. `cut_outs` is by material, and the rest by triangle."""
    count = int(numbers.max()) + 1
    doubled, total = length(normals), sum_by(numbers, normals, count).astype(np.float32)
    area, upward = np.bincount(numbers, doubled), np.abs(normals[:, 1])
    sample = np.zeros(count, np.intp)
    sample[numbers] = np.arange(len(numbers))
    way = unit(normals.take(sample, axis=0))
    # A sheet's normals do not cancel, unless it is flat and backed by a copy of itself.
    is_open = length(total) > 0.25 * area
    is_flat = np.bincount(numbers, np.abs(dot(normals, way.take(numbers, axis=0)))) > 0.999 * area
    way = np.where(is_open[:, None], unit(total), way)
    low, high = np.full((3, count), np.inf, np.float32), np.full((3, count), -np.inf, np.float32)
    for axis, (a, b, c) in enumerate(corners.astype(np.float32, copy=False).T):
        np.minimum.at(low[axis], numbers, np.minimum(np.minimum(a, b), c))
        np.maximum.at(high[axis], numbers, np.maximum(np.maximum(a, b), c))
    edges = corners.take(sample, axis=0)
    edges = edges - edges[:, (1, 2, 0)]
    is_cut_out = cut_outs[materials[sample]]
    is_simple = np.bincount(numbers) <= np.where(is_cut_out, 4 * CARD_TRIANGLES, CARD_TRIANGLES)
    return Islands(
        middle=np.ascontiguousarray((low + high).T) / 2,
        size=np.ascontiguousarray((high - low).T),
        way=way,
        area=area / 2,
        level=np.bincount(numbers, doubled * (upward > _LEVEL * doubled)) / area,
        plumb=np.bincount(numbers, doubled * (upward < _PLUMB * doubled)) / area,
        is_askew=are_askew(edges[..., 1], length(edges)),
        is_sheet=(is_open | is_flat) & is_simple,
        material=materials[sample],
        is_cut_out=is_cut_out,
    )


def are_askew(rises: Array, lengths: Array) -> Array:
    """Both are (n, 3), for three edges of each."""
    first, second, third = (np.abs(rises) > 2e-4 * lengths).T
    return first & second & third


def leaf_triangles(
    mesh: TriangleMesh, normals: Array, numbers: Array, materials: Array, cut_outs: Array
) -> Array:
    """Whether each triangle belongs to a leaf card."""
    sizes = np.bincount(numbers)
    is_small = (sizes > 0) & (sizes <= CARD_TRIANGLES * (4 if cut_outs.any() else 1))
    is_leaf = np.zeros(len(mesh), bool)
    if is_small.sum() > 1:
        rows = np.flatnonzero(is_small[numbers])
        numbers = (np.cumsum(is_small) - 1)[numbers[rows]]
        corners = mesh.positions.take(mesh.triangles.take(rows, axis=0), axis=0)
        islands = measure(corners, normals.take(rows, axis=0), numbers, materials[rows], cut_outs)
        is_leaf[rows] = leaves(islands)[numbers]
    return is_leaf


def leaves(islands: Islands) -> Array:
    """Whether each is a leaf card."""
    largest = np.where(islands.is_cut_out, _CUT_OUT_AREA, _PLAIN_AREA)
    is_card = islands.is_sheet & (islands.area <= np.maximum(largest, 0.3 * islands.span))
    rows, is_leaf = np.flatnonzero(is_card), np.zeros(len(is_card), bool)
    if len(rows) > 1:
        rows = rows[_neighbourly_order(islands.middle.take(rows, axis=0), islands.material[rows])]
        is_leaf[rows] = _leaves_in_order(islands.rows(rows))
    return is_leaf


def _leaves_in_order(cards: Islands) -> Array:
    span, height = cards.span, cards.size[:, 1]
    width = np.hypot(cards.size[:, 0], cards.size[:, 2])
    is_plumb = cards.plumb > 0.95
    is_wall = np.where(cards.is_cut_out, height > 0.7, cards.area > 0.15)
    is_wall &= ~cards.is_askew
    is_built = (cards.level > 0.3) | ((cards.level + cards.plumb > 0.95) & is_wall)
    may_cross = is_plumb & (width < 2.5 * height) & (cards.is_cut_out | (height < PLANT_HEIGHT))
    if is_built.all() and not may_cross.any():
        return ~is_built
    is_large = cards.area > SMALL_AREA
    reach = span * np.where(is_large, np.where(cards.is_askew, 4, 1.5), 12)

    near, unlike = np.zeros((2, len(span)), np.int8)
    upward = np.abs(cards.way[:, 1])
    is_tossed = cards.is_askew & (upward < 0.9)
    is_crossed = np.zeros(len(span), bool)
    pairs = []
    for step in range(1, _NEIGHBOURS + 1):
        a, b = slice(None, -step), slice(step, None)
        apart = cards.middle[a] - cards.middle[b]
        distance = length(apart)
        is_near = (cards.material[a] == cards.material[b]) & (
            distance < np.minimum(reach[a], reach[b])
        )
        is_near &= (span[a] < 6 * span[b]) & (span[b] < 6 * span[a])
        differs = is_near & (np.abs(dot(cards.way[a], cards.way[b])) < _UNLIKE)
        crosses = differs & may_cross[a] & may_cross[b]
        crosses &= distance < 0.35 * np.minimum(width[a], width[b])
        for one, other in ((a, b), (b, a)):
            near[one] += is_near & ~(cards.is_askew[one] & is_built[other])
            unlike[one] += differs & ~is_built[other]
            is_crossed[one] |= crosses
        pairs.append((a, b, is_near))
    enough = np.where(is_tossed, 1, np.where(cards.is_cut_out, 2, 4))
    is_wild = ~is_built & (unlike >= enough) & (unlike >= 0.6 * near)

    # A leaf may lie level, or like its neighbour, by chance; and a few tiles may look wild.
    votes = is_wild.astype(np.int8)
    for a, b, is_near in pairs:
        votes[a] += is_near & is_wild[b]
        votes[b] += is_near & is_wild[a]
    is_true = (upward < 1e-4) | (upward > 0.99999)
    is_deck = is_true & is_large & ~cards.is_askew & ~cards.is_cut_out  # As of a tree house.
    is_leaf = is_crossed | (~is_deck & (votes > np.where(is_built, 0.6, 0.4) * (near + 1)))
    # Where a material is nearly all leaves, so are its stragglers.
    total = np.bincount(cards.material, ~is_built | is_leaf)
    is_foliage = np.bincount(cards.material, is_leaf) > 0.7 * total
    largest = np.zeros(len(total))
    np.maximum.at(largest, cards.material[is_leaf], cards.area[is_leaf])
    is_alike = is_foliage[cards.material] & (cards.area <= 1.5 * largest[cards.material])
    is_alike |= is_foliage[cards.material] & is_tossed & (cards.area <= _PLAIN_AREA)
    is_all_leaves = np.bincount(cards.material, is_built & ~is_leaf) < 0.03 * total
    is_by_chance = cards.is_cut_out & is_all_leaves[cards.material] & (near > 0) & (votes > 0)
    may_stray = cards.is_cut_out | is_tossed | ((votes > 0) & (cards.is_askew | ~is_large))
    return is_leaf | (is_alike & ((~is_built & may_stray) | is_by_chance))


def _neighbourly_order(points: Array, materials: Array) -> Array:
    """By material, and then along Morton's curve."""
    low, high = extent(points)
    bits = min(16, (64 - len(points).bit_length() - int(materials.max()).bit_length()) // 3)
    cells = ((points - low) * ((2**bits - 1) / max((high - low).max(), 1e-9))).astype(np.uint64)
    for shift, mask in (
        (16, 0xFF0000FF),
        (8, 0xF00F00F00F),
        (4, 0xC30C30C30C3),
        (2, 0x249249249249),
    ):
        cells = (cells | cells << np.uint64(shift)) & np.uint64(mask)
    code = cells[:, 0] | cells[:, 2] << np.uint64(1) | cells[:, 1] << np.uint64(2)
    return _sorted(code | materials.astype(np.uint64) << np.uint64(3 * bits))[1]
