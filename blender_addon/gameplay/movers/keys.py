"""Sampled matrices as the few keys that give the same motion."""

import math
from itertools import pairwise

import numpy as np
from mathutils import Quaternion

from bake.gltf.transforms import Transforms
from engine_runtime.geometry.tracks import key_rows, pose_matrices
from engine_runtime.level.gameplay.movers import Keys
from engine_runtime.records import Floats

# How far a straight line between two keys may stray: in metres, quaternion parts and scale.
_TOLERANCE = np.array([5e-4] * 3 + [2e-4] * 4 + [2e-4] * 3)
_WIDEST_TURN = math.radians(20)  # Up to here, turning evenly is the same as blending quaternions.
_TURN_KEYS = 25


def keys_of(times: Floats, matrices: Floats, *, is_endless: bool) -> Keys | None:
    """None for what stands still. The first matrix must have an inverse."""
    rest = Transforms.of(matrices[:1])
    rigid = pose_matrices(np.hstack([rest.translations, rest.rotations, np.ones((1, 3))]))
    poses = Transforms.of(matrices @ np.linalg.inv(matrices[0]) @ rigid)
    rows = key_rows(_keys(times, np.hstack([poses.translations, poses.rotations, poses.scales])))
    if (np.ptp(rows, axis=0) <= _TOLERANCE).all():
        return None
    if is_endless and (turn := _whole_turn(times, rows)):
        return turn
    if is_endless and (end := _seamless_end(matrices)):
        times, rows = times[: end + 1], rows[: end + 1]
    kept = _kept(times, rows)
    return _keys(times[kept], rows[kept])


def _seamless_end(matrices: Floats) -> int | None:
    """The sample at which it is most nearly as at the start, and going the same way."""
    flat = matrices.reshape(len(matrices), -1)
    gaps = np.linalg.norm(np.hstack([flat[:-1] - flat[0], flat[1:] - flat[1]]), axis=1)
    step = np.linalg.norm(np.diff(flat, axis=0), axis=1).max()
    if not (away := np.flatnonzero(gaps > 2 * step)).size:
        return None
    end = int(away[0] + gaps[away[0] :].argmin())
    return end if gaps[end] < step else None


def jumps_back(keys: Keys) -> bool:
    """Whether its end is further from its start than it goes in a tenth of a second."""
    flat = pose_matrices(key_rows(keys)).reshape(len(keys.times), -1)
    speeds = np.linalg.norm(np.diff(flat, axis=0), axis=1) / np.diff(keys.times)
    return bool(np.linalg.norm(flat[-1] - flat[0]) > speeds.max() / 10)


def is_sheared(matrices: Floats) -> bool:
    """Whether it is bent on its way, as under a parent that is scaled unevenly."""
    rest = Transforms.of(matrices[:1]).rotations
    rigid = pose_matrices(np.hstack([np.zeros((1, 3)), rest, np.ones((1, 3))]))
    linear = (matrices @ np.linalg.inv(matrices[0]) @ rigid)[:, :3, :3]
    products = linear.transpose(0, 2, 1) @ linear
    return bool(np.abs(products * (1 - np.eye(3))).max() > 0.01)


def _keys(times: Floats, rows: Floats) -> Keys:
    scales = rows[:, 7:].round(5)
    scales[0] = 1
    return Keys(
        times=times.round(5),
        translations=rows[:, :3].round(4).ravel() + 0.0,
        rotations=rows[:, 3:7].round(6).ravel() + 0.0,
        scales=scales.ravel() if np.abs(scales - 1).max() > _TOLERANCE[-1] else None,
    )


def _kept(times: Floats, rows: Floats) -> list[int]:
    kept, spans = {0, len(rows) - 1}, [(0, len(rows) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        share = ((times[first : last + 1] - times[first]) / (times[last] - times[first]))[:, None]
        line = rows[first] * (1 - share) + rows[last] * share
        line[:, 3:7] /= np.linalg.norm(line[:, 3:7], axis=1, keepdims=True).clip(1e-9)
        errors = (np.abs(line - rows[first : last + 1]) / _TOLERANCE).max(axis=1)
        is_wide = rows[first, 3:7] @ rows[last, 3:7] < math.cos(_WIDEST_TURN / 2)
        if is_wide or errors.max() > 1:
            middle = (first + last) // 2 if is_wide else first + 1 + int(errors[1:-1].argmax())
            kept.add(middle)
            spans += [(first, middle), (middle, last)]
    return sorted(kept)


def _whole_turn(times: Floats, rows: Floats) -> Keys | None:
    """One turn of what spins steadily on the spot, so that its loop has no jump."""
    if (np.ptp(rows, axis=0) > _TOLERANCE)[[0, 1, 2, 7, 8, 9]].any():
        return None
    turns = [Quaternion(np.roll(row, 1)) for row in rows[:, 3:7]]
    steps = [(now @ before.inverted()).to_exponential_map() for before, now in pairwise(turns)]
    rate = np.sum(steps, axis=0) / times[-1]
    speed = float(np.linalg.norm(rate))
    if not speed or np.abs(np.array(steps) - np.outer(np.diff(times), rate)).max() > 1e-3:
        return None
    angles = np.linspace(0, math.tau, _TURN_KEYS)
    whole = np.tile(rows[0], (_TURN_KEYS, 1))
    whole[:, 3:7] = [np.roll(Quaternion(rate.tolist(), it) @ turns[0], -1) for it in angles]
    return _keys(angles / speed, whole)
