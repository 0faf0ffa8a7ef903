import math
import random

import numpy as np
import pytest

from engine_runtime.audio.ambience import ZoneField
from engine_runtime.audio.beds import Ambience
from engine_runtime.audio.fitting import MOST_PIECES, fit_box, fit_path, sphere_piece
from engine_runtime.level.audio import BoxShape, SphereShape, Zone


def zones_of(pieces):
    return [
        Zone(id=str(n), sound="", shape=piece.shape, crossfade=piece.crossfade, gain=piece.gain)
        for n, piece in enumerate(pieces)
    ]


def levels(pieces, points):
    return ZoneField.of(zones_of(pieces)).weights(points) @ [piece.gain for piece in pieces]


def ripple_db(values):
    return 20 * math.log10(values.max() / values.min())


def turned(degrees):
    angle = math.radians(degrees)
    return np.array(
        [[math.cos(angle), 0, math.sin(angle)], [0, 1, 0], [-math.sin(angle), 0, math.cos(angle)]]
    )


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_an_upright_box_stays_one_box(degrees):
    (piece,) = fit_box((1, 2, 3), turned(degrees) * [[10], [4], [2]], 4)
    x, z = (2, 10) if degrees == 90 else (10, 2)
    assert piece.shape == BoxShape(min=(1 - x, -2, 3 - z), max=(1 + x, 6, 3 + z))


@pytest.mark.parametrize("seed", range(20))
def test_a_turned_box_is_even_along_its_length_and_quiet_outside(seed):
    rng = random.Random(seed)
    width, height, fade = rng.uniform(1, 10), rng.uniform(1, 8), rng.choice([1, 2, 4, 6])
    length, axes = width * rng.uniform(1, 8) + fade, turned(rng.uniform(0, 180))
    pieces = fit_box((0, 0, 0), axes * [[length], [height], [width]], fade)
    assert len(pieces) <= 26
    reach = max(0, length - min(width, height) - fade / 2)
    middle = levels(pieces, np.outer(np.linspace(-reach, reach, 300), axes[0]))
    assert ripple_db(middle) < 1
    assert middle.mean() == pytest.approx(min(1, 0.5 + min(width, height) / (2 * fade)), rel=0.06)
    beside = np.outer(np.linspace(-length, length, 100), axes[0]) + axes[2] * 1.6 * (width + fade)
    assert levels(pieces, beside).max() < 0.05
    assert not levels(pieces, [(0, height + fade + 0.01, 0)]).any()


def test_a_sloping_box_climbs():
    along, up = (
        np.array([math.cos(0.4), math.sin(0.4), 0]),
        np.array([-math.sin(0.4), math.cos(0.4), 0]),
    )
    pieces = fit_box((0, 0, 0), [along * 30, up * 3, (0, 0, 3)], 1)
    assert levels(pieces, np.outer(np.linspace(-26, 26, 200), along)).min() > 0.89
    assert not levels(pieces, [(25, 0, 0), (-25, 0, 0)]).any()


@pytest.mark.parametrize(("radius", "fade"), [(1, 4), (3, 4), (6, 4), (8, 4), (12, 2), (6, 0)])
@pytest.mark.parametrize("is_ring", [False, True])
def test_a_curve_is_even_along_its_length_also_over_another_zone(radius, fade, is_ring):
    t = np.linspace(0, 2 * np.pi, 2000)
    x, z = (45 * np.cos(t), 45 * np.sin(t)) if is_ring else (35 * t, 20 * np.sin(t))
    path = np.column_stack([x, 0 * t, z])
    centres, scale = fit_path(path, radius, fade)
    pieces = [sphere_piece(centre, radius * scale, fade * scale) for centre in centres]
    assert scale == pytest.approx(1, abs=0.1)
    inner = path if is_ring else path[200:-200]
    assert ripple_db(levels(pieces, inner)) < 0.5
    assert levels(pieces, inner).mean() == pytest.approx(
        min(1, 0.5 + radius / max(2 * fade, 1)), rel=0.03
    )
    if fade:
        everywhere = sphere_piece((0, 0, 0), 1000, 1)
        shares = ZoneField.of(zones_of([*pieces, everywhere])).weights(inner)[:, :-1].sum(axis=1)
        assert ripple_db(shares) < 0.5


def test_a_very_long_curve_is_widened_rather_than_left_with_holes():
    path = np.outer(np.linspace(0, 2000, 500), (1, 0, 0))
    centres, scale = fit_path(path, 4, 4)
    assert len(centres) == MOST_PIECES
    assert levels([sphere_piece(at, 4 * scale, 4 * scale) for at in centres], path).min() > 0.999


@pytest.mark.parametrize(("count", "stride"), [(200, 2), (30, 0.5)])
def test_skipping_far_zones_and_steady_stretches_changes_no_weight(count, stride):
    rng = np.random.default_rng(1)
    shapes = [SphereShape(center=tuple(rng.uniform(-30, 30, 3)), radius=12) for _ in range(count)]
    zones = [
        Zone(id=str(n), sound="", shape=shape, crossfade=n % 7 - 1)
        for n, shape in enumerate(shapes)
    ]
    ambience, walk = Ambience(zones), np.cumsum(rng.normal(0, stride, (3000, 3)), axis=0)
    for point, expected in zip(walk.tolist(), ZoneField.of(zones).weights(walk), strict=True):
        found = {int(zone.id): weight for zone, weight in ambience.weights(point)}
        assert found == pytest.approx({n: expected[n] for n in np.flatnonzero(expected)})
