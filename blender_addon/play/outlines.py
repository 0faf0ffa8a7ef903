"""Draws what is solid near the player, tinted and outlined."""

import math

import gpu
import numpy as np

from blender_addon.core.ui.overlay_shapes import (
    coloured_batch,
    draw_coloured,
    draw_depth,
    draw_lines,
    line_batch,
    nearer,
)
from blender_addon.game_view.view import ViewContext
from engine_runtime.collision.patch import face_normals
from engine_runtime.play.events import SolidsMoved
from engine_runtime.play.state import State
from engine_runtime.records import Floats, Point3

_LINES, _TINT = (0.1, 1.0, 0.45, 0.9), (0.05, 0.6, 0.3)
_LIGHT = (0.5, 0.8, 0.33)
_REACHES = (2.5, 5.0, 10.0, 20.0, 40.0)
_ENOUGH_FACES = 20_000


class SolidOutlines:
    def __init__(self, state: State) -> None:
        self._solids = state.solids
        state.listen(SolidsMoved, self._forget)
        self._batches: tuple[gpu.types.GPUBatch, gpu.types.GPUBatch] | None = None
        self._middle: Point3 = (math.inf, 0.0, 0.0)
        self._reach = _REACHES[0]

    def draw(self, eye: Point3) -> None:
        if math.dist(eye, self._middle) > self._reach / 5:
            faces = self._faces_near(eye)
            self._batches = _batches(faces) if len(faces) else None
        if not self._batches:
            return
        tint, lines = self._batches
        with nearer(1.01):
            draw_depth(tint)  # With overlays off, the viewport keeps no depth of its own.
            draw_coloured(tint)
        with nearer(1.02):
            draw_lines(lines, _LINES, width=1.0, hidden=0.0)

    def _forget(self, _event: SolidsMoved) -> None:
        self._middle = (math.inf, 0.0, 0.0)

    def _faces_near(self, eye: Point3) -> Floats:
        """As far out as a dense level allows."""
        self._middle, (x, y, z) = eye, eye
        for reach in _REACHES:
            low, high = (x - reach, y - reach, z - reach), (x + reach, y + reach, z + reach)
            self._reach, faces = reach, self._solids.faces(low, high)
            if len(faces) > _ENOUGH_FACES:
                break
        return faces


def _batches(faces: Floats) -> tuple[gpu.types.GPUBatch, gpu.types.GPUBatch]:
    count, corners, _ = faces.shape
    locations, normals = ViewContext.space.locations(faces), face_normals(faces)
    shades = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1).clip(1e-30)
    colours = np.column_stack([np.outer(shades, _TINT), np.full(count, 0.45)]).repeat(corners, 0)
    fan = np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)])
    triangles = (fan + corners * np.arange(count)[:, None, None]).reshape(-1, 3)
    ends = np.stack([locations, np.roll(locations, -1, axis=1)], axis=2).reshape(-1, 3)
    return coloured_batch(locations.reshape(-1, 3), colours, triangles), line_batch(ends)
