"""Cuts asphalt, kerbs and sidewalks out of a patch of triangles.

Each band takes what the bands before it left, so nothing overlaps at a junction or a hairpin.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.blending import sat
from engine_runtime.geometry.clipping import split
from engine_runtime.geometry.polyline import arc_lengths, sideways
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import cell_triangles
from engine_runtime.level import Level
from engine_runtime.level.layers import Look
from engine_runtime.level.paving import Deck
from engine_runtime.records import Floats

from .changes import Rect
from .road_fields import road_uvs
from .strips import Strip

ROUGHNESS = 0.85
FIRST_DISTANCE = 6  # A corner's columns are its position, its normal, and a distance per strip.
ROAD_LOOK = "road "  # And a key of the level's `road_looks`.
_SCRAMBLING = 0x1E3779B97F4A7C15
_KERB_STONE = 0.27, 0.26, 0.24  # Beside a material, where the road's colour means nothing.
_SKIRT = 0.4
_linear = cache(hex_to_linear)


class Band(NamedTuple):
    corners: Floats  # Of its triangles: a position and a normal, and UVs if it has a look.
    colour: Floats
    look: str


def road_look(level: Level, look: str) -> Look | None:
    """What a surface's `look` names, if it is a road's."""
    return (
        (level.road_looks or {}).get(look[len(ROAD_LOOK) :]) if look.startswith(ROAD_LOOK) else None
    )


def bands_of(triangles: Floats, strips: Sequence[Strip]) -> Iterator[Band]:
    """Each strip's asphalt, then the kerbs, then the sidewalks."""
    bands, x, z = [], triangles[..., 0], triangles[..., 2]
    area = Rect(x.min(), z.min(), x.max(), z.max())
    for index, strip in enumerate(strips):
        colour = np.array(_linear(strip.colour))
        bands.append((0 if strip.kerb else 3, index, strip.half - strip.kerb, colour))
        if strip.kerb:
            stone = np.array(_KERB_STONE) if strip.looks[0] else colour * 0.55
            bands.append((1, index, strip.half, stone))
        if strip.sidewalk:
            bands.append((2, index, strip.reach, np.array(_linear(strip.sidewalk_colour))))

    for layer, index, reach, colour in sorted(bands, key=lambda band: band[:2]):
        strip = strips[index]
        band, triangles, rim = split(triangles, triangles[..., FIRST_DISTANCE + index] - reach)
        rim, radius = rim if reach == strip.reach else rim[:0], reach + strip.widest - strip.reach
        for end, outward in strip.open_ends:
            is_here = area.grown(radius).touches(Rect(*end, *end))
            if is_here and (facing := _end_face(strip, end, outward, strips)) is not None:
                band, beyond, rim = _cut_square(band, rim, end, facing, radius)
                triangles = np.concatenate([triangles, beyond])
        if layer in (1, 2):
            band, rim = _raised(band, strips), _raised(rim, strips) if len(rim) else rim
        if len(strips) > 1 and len(rim):
            distances = rim[..., FIRST_DISTANCE : FIRST_DISTANCE + len(strips)]
            within = distances < [other.reach - 1e-6 for other in strips]
            rim = rim[~np.delete(within, index, 2).any(axis=2).all(axis=1)]  # Not in a junction.
        look = strip.looks[layer % 3]
        yield Band(_laid(band, strips, index, layer % 3), colour, look)
        if len(rim):
            yield Band(_skirt(_laid(rim, strips, index, layer % 3)), colour * 0.7, look)


def place_columns(strips: Sequence[Strip], index: int) -> slice:
    """Each strip with a look has two more columns, after all distances: along it, and across."""
    first = FIRST_DISTANCE + len(strips) + 2 * sum(any(it.looks) for it in strips[:index])
    return slice(first, first + 2)


def _laid(shapes: Floats, strips: Sequence[Strip], index: int, band: int) -> Floats:
    if not (strip := strips[index]).looks[band]:
        return shapes[..., :FIRST_DISTANCE]
    size = strip.sidewalk_size if band else strip.layout.size
    uvs = road_uvs(shapes[..., place_columns(strips, index)], strip.layout, size, strip.loop)
    return np.concatenate([shapes[..., :FIRST_DISTANCE], uvs], axis=-1)


def _end_face(strip: Strip, end: Floats, outward: Floats, strips: Sequence[Strip]) -> Floats | None:
    """Square, or mitred with the one road that goes on from there. None leaves it round."""
    others = [other for other in strips if other is not strip and _meets(other, end)]
    if len(others) == 1 and others[0].rank != strip.rank:
        for place, facing in others[0].open_ends:
            if math.dist(place, end) < 0.05:
                return outward - facing
    return None if others else outward


def _meets(strip: Strip, point: Floats) -> bool:
    """Where two roads end together, round ends fill the corner between them."""
    return any(math.dist(strip.path[end], point) < strip.half for end in (0, -1))


def _cut_square(
    band: Floats, rim: Floats, end: Floats, outward: Floats, reach: float
) -> tuple[Floats, Floats, Floats]:
    def near(shapes: Floats) -> np.typing.NDArray[np.bool_]:
        return np.linalg.norm(shapes[..., 0:3:2] - end, axis=2).min(axis=1) <= reach + 0.5

    def past(shapes: Floats) -> Floats:
        return (shapes[..., 0:3:2] - end) @ outward

    is_near = near(band)
    if not is_near.any():
        return band, band[:0], rim
    kept, beyond, face = split(band[is_near], past(band[is_near]))
    rim = rim[~(near(rim) & (past(rim).max(axis=1) > 0))]
    return np.concatenate([band[~is_near], kept]), beyond, np.concatenate([rim, face])


def _raised(shapes: Floats, strips: Sequence[Strip]) -> Floats:
    """A kerb slopes up from the asphalt to the sidewalk, so that the surface has no crack."""
    roads = [index for index, strip in enumerate(strips) if strip.kerb]
    half, kerb, sidewalk = np.array(
        [(strips[i].half, strips[i].kerb, strips[i].sidewalk) for i in roads]
    ).T
    distances = shapes[..., FIRST_DISTANCE:][..., roads]
    has_sidewalk = ((sidewalk > 0) & (distances <= half + sidewalk + 1e-6)).any(axis=-1)
    climbed = sat((distances - half + kerb) / kerb).min(axis=-1)
    raised = shapes.copy()
    raised[..., 1] += climbed * np.where(has_sidewalk, 0.06, 0.02)
    return raised


def _skirt(rim: Floats) -> Floats:
    """Walls from a band's edge into the ground."""
    walls = rim[:, [1, 0, 0, 1, 0, 1]]
    walls[..., 1] -= np.array([0, 0, 1, 0, 1, 1]) * _SKIRT
    walls[..., FIRST_DISTANCE : FIRST_DISTANCE + 1] += np.c_[[0, 0, 1, 0, 1, 1]] * _SKIRT / 2
    return walls.reshape(-1, 3, rim.shape[2])


def welded(name: str, bands: Sequence[Band]) -> Surface:
    """Bands of one look."""
    look = bands[0].look
    corners = np.concatenate([band.corners for band in bands])
    corners = corners.reshape(-1, corners.shape[2])
    owner = np.repeat(np.arange(len(bands)), [3 * len(band.corners) for band in bands])
    places = np.rint((corners[:, :3] - corners[:1, :3]) * 2048).astype(np.int64)
    keys = (places[:, 0] << 44) + (places[:, 1] << 26) + (places[:, 2] << 8) + owner
    if look:  # Where a loop closes, one place has two UVs.
        keys += np.rint(corners[:, -1] + 0.123).astype(np.int64) * _SCRAMBLING
    _, first, triangles = np.unique(keys, return_index=True, return_inverse=True)
    a, b, c = triangles.reshape(-1, 3).T
    normals = corners[first, 3:FIRST_DISTANCE]
    return Surface(
        name,
        corners[first, :3],
        triangles.reshape(-1, 3)[(a != b) & (b != c) & (c != a)].astype(np.int32),
        colors=None if look else np.array([band.colour for band in bands])[owner[first]],
        normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
        uvs=corners[first, FIRST_DISTANCE:] if look else None,
        roughness=ROUGHNESS,
        look=look and ROAD_LOOK + look,
    )


def deck_surface(deck: Deck, name: str) -> Surface:
    line = np.array(deck.points)
    across = np.array([deck.width, -deck.width]) / 2
    positions = np.repeat(line[:, None], 2, axis=1)
    positions[..., ::2] += sideways(line)[:, None] * across[:, None]
    places = np.stack(np.broadcast_arrays(arc_lengths(line)[:, None], across), axis=-1)
    return Surface(
        name,
        positions.reshape(-1, 3),
        cell_triangles(1, len(line) - 1),
        normals=np.tile((0.0, 1.0, 0.0), (2 * len(line), 1)),
        uvs=road_uvs(places, deck.layout, deck.layout.size).reshape(-1, 2),
        roughness=ROUGHNESS,
        look=ROAD_LOOK + deck.surface,
    )
