"""Any 4×4 matrices as glTF node transforms, which can hold no shear."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bake.geometry.arrays import Array, dot

from .references import JsonObject

_SHEAR = 1e-5  # The cosine between two axes, below which it is only rounding.
_NEUTRAL = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


@dataclass(frozen=True)
class Transforms:
    """matrix = translation · rotation · scale · inner rotation. Rotations are (x, y, z, w)."""

    translations: Array
    rotations: Array
    scales: Array  # x is negative for a mirror.
    inner: dict[int, list[float]]  # By row; only a sheared matrix needs one.

    @classmethod
    def of(cls, matrices: Array) -> Self:
        linear = matrices[:, :3, :3]
        scales = np.linalg.norm(linear, axis=1)
        turns = linear / np.maximum(scales, 1e-300)[:, None]
        skew = np.abs(turns.transpose(0, 2, 1) @ turns - np.eye(3)).max(axis=(1, 2), initial=0)
        sheared = np.flatnonzero(skew > _SHEAR)
        turns[sheared], scales[sheared], inner = np.linalg.svd(linear[sheared])
        inner_sign = np.sign(np.linalg.det(inner))[:, None]
        inner[:, 0] *= inner_sign
        turns[sheared, :, 0] *= inner_sign
        sign = np.sign(np.linalg.det(turns))
        turns[:, :, 0] *= sign[:, None]
        scales[:, 0] *= sign
        inner_rotations = dict(zip(sheared.tolist(), _tidy(quaternions(inner), 8), strict=True))
        return cls(matrices[:, :3, 3], quaternions(turns), scales, inner_rotations)

    def nodes(self) -> list[JsonObject]:
        """The outer transforms, without the values that glTF assumes."""
        columns = _tidy(self.translations, 6), _tidy(self.rotations, 8), _tidy(self.scales, 9)
        return [
            {key: row[n] for n, (key, neutral) in enumerate(_NEUTRAL.items()) if row[n] != neutral}
            for row in zip(*columns, strict=True)
        ]


def straighten(matrices: Array) -> int:
    """Take any shear out, keeping each y axis. Gives how many this has visibly changed."""
    before = matrices[:, :3, :3].copy()
    x, y, z = (matrices[:, :3, axis] for axis in range(3))
    for own, other in ((x, y), (z, y), (z, x)):
        own -= other * (dot(own, other) / (dot(other, other) + 1e-300))[:, None]
    changes = np.abs(matrices[:, :3, :3] - before).reshape(-1, 9).max(axis=1)
    return int(np.count_nonzero(changes > 0.01 * np.sqrt(dot(y, y))))


def quaternions(turns: Array) -> Array:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = turns.transpose(1, 2, 0)
    # Row n is the quaternion times four times its own component n. The largest is the most exact.
    products = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    ).transpose(2, 0, 1)
    best = products[np.arange(len(turns)), np.einsum("nii->ni", products).argmax(axis=1)]
    return best / np.linalg.norm(best, axis=1, keepdims=True)


def _tidy(values: Array, decimals: int) -> list[list[float]]:
    return (values.round(decimals) + 0.0).tolist()
