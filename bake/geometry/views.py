"""Orthographic views of a model, as a stack of square pictures."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import Array, unit

_FRAMED_POINTS = 20_000


@dataclass(frozen=True)
class Views:
    """Pixels are counted along rows from the top left, one picture after another."""

    axes: Array  # (n, 3, 3). Rows: right, up, towards the eye.
    centres: Array  # (n, 3)
    span: float  # The side of each picture, in metres.
    size: int  # The same in pixels.

    @classmethod
    def framing(cls, points: Array, eyes: Array, size: int, margin: float = 1.125) -> Self:
        """From those directions, at one scale."""
        axes = axes_towards(eyes)
        if len(points) > _FRAMED_POINTS:
            ends = [find(column) for column in points.T for find in (np.argmin, np.argmax)]
            points = np.concatenate([points[:: 1 + len(points) // _FRAMED_POINTS], points[ends]])
        seen = axes @ points.T
        low, high = seen.min(axis=2), seen.max(axis=2)
        span = max(float((high - low)[:, :2].max()) * margin, 1e-12)
        return cls(axes, np.einsum("ni,nij->nj", (low + high) / 2, axes), span, size)

    @classmethod
    def all_round(cls, points: Array, count: int, size: int, turn: float = 1.0) -> Self:
        """From evenly spread directions, though fewer from below."""
        steps = np.arange(count)
        share = (steps + 0.5) / count
        heights = np.interp(share, (0, 0.8, 1), (1, -0.3, -1))
        angles, ring = turn + steps * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - heights**2)
        eyes = np.stack([ring * np.cos(angles), heights, ring * np.sin(angles)], axis=1)
        return cls.framing(points, eyes, size)

    def __len__(self) -> int:
        return len(self.axes)

    def __getitem__(self, rows: Array | slice) -> Self:
        return replace(self, axes=self.axes[rows], centres=self.centres[rows])

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self), self.size, self.size

    @property
    def pixel(self) -> float:
        """In metres."""
        return self.span / self.size

    def axes_at(self, pixels: Array, axis: int) -> Array:
        return self.axes[:, axis].astype(np.float32).take(pixels // self.size**2, axis=0)

    def pictures(self, pixels: Array, values: Array, empty: float = 0) -> Array:
        """The stack with these values at these pixels."""
        result = np.full((len(self) * self.size**2, *values.shape[1:]), empty, values.dtype)
        result[pixels] = values
        return result.reshape(*self.shape, *values.shape[1:])


def axes_towards(eyes: Array) -> Array:
    """Right, up and each eye's direction. +Y is up, or -Z when looking straight down."""
    eyes = unit(np.array(eyes, float))
    ups = np.where(np.abs(eyes[:, 1:2]) < 0.999, (0, 1, 0), (0, 0, -1))
    rights = unit(np.cross(ups, eyes))
    return np.stack([rights, np.cross(eyes, rights), eyes], axis=1)


def shrink(pictures: Array, times: int) -> Array:
    """A stack (n, rows, columns, …) with each square of pixels averaged."""
    rows = sum(pictures[:, step::times] for step in range(times))
    return np.asarray(sum(np.asarray(rows)[:, :, step::times] for step in range(times))) / times**2
