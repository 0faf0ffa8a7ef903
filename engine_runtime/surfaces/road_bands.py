"""Cuts asphalt, kerbs and sidewalks out of a patch of triangles.

Each band takes what the bands before it left, so nothing overlaps at a junction or a hairpin.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.blending import sat
from engine_runtime.geometry.clipping import split
from engine_runtime.geometry.surface import Surface
from engine_runtime.records import Floats

from .strips import Strip

ROUGHNESS = 0.85
FIRST_DISTANCE = 6  # A corner's columns are its position, its normal, and a distance per strip.
_SKIRT = 0.4
_linear = cache(hex_to_linear)


def bands_of(triangles: Floats, strips: Sequence[Strip]) -> Iterable[tuple[Floats, Floats]]:
    """Each strip's asphalt, then the kerbs, then the sidewalks, as triangles and a colour."""
    places, bands = triangles[..., 0:3:2].reshape(-1, 2), []
    low, high = places.min(axis=0, initial=np.inf), places.max(axis=0, initial=-np.inf)
    for index, strip in enumerate(strips):
        colour = np.array(_linear(strip.colour))
        bands.append((0 if strip.kerb else 3, index, strip.half - strip.kerb, colour))
        if strip.kerb:
            bands.append((1, index, strip.half, colour * 0.55))
        if strip.sidewalk:
            bands.append((2, index, strip.reach, np.array(_linear(strip.sidewalk_colour))))

    for layer, index, reach, colour in sorted(bands, key=lambda band: band[:2]):
        band, triangles, rim = split(triangles, triangles[..., FIRST_DISTANCE + index] - reach)
        rim = rim if reach == strips[index].reach else rim[:0]
        for end, outward in strips[index].open_ends:
            others = (other for other in strips if other is not strips[index])
            is_here = all(low - reach <= end) and all(end <= high + reach)
            if is_here and not any(_meets(other, end) for other in others):
                band, beyond, rim = _cut_square(band, rim, end, outward, reach)
                triangles = np.concatenate([triangles, beyond])
        if layer in (1, 2):
            band, rim = _raised(band, strips), _raised(rim, strips) if len(rim) else rim
        within = rim[..., FIRST_DISTANCE:] < [strip.reach - 1e-6 for strip in strips]
        rim = rim[~np.delete(within, index, axis=2).any(axis=2).all(axis=1)]  # Not in a junction.
        yield band[..., :FIRST_DISTANCE], colour
        yield _skirt(rim[..., :FIRST_DISTANCE]), colour * 0.7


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
    return walls.reshape(-1, 3, rim.shape[2])


def welded(name: str, pieces: Sequence[tuple[Floats, Floats]]) -> Surface:
    corners = np.concatenate([piece for piece, _ in pieces]).reshape(-1, FIRST_DISTANCE)
    owner = np.repeat(np.arange(len(pieces)), [3 * len(piece) for piece, _ in pieces])
    places = np.rint((corners[:, :3] - corners[:1, :3]) * 2048).astype(np.int64)
    keys = (places * (1 << 44, 1 << 26, 1 << 8)).sum(axis=1) + owner
    _, first, triangles = np.unique(keys, return_index=True, return_inverse=True)
    a, b, c = triangles.reshape(-1, 3).T
    normals = corners[first, 3:]
    return Surface(
        name,
        corners[first, :3],
        triangles.reshape(-1, 3)[(a != b) & (b != c) & (c != a)].astype(np.int32),
        colors=np.array([colour for _, colour in pieces])[owner[first]],
        normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
        roughness=ROUGHNESS,
    )
