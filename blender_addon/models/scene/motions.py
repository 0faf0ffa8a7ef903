"""The objects that play their keyframes, and where they stand in each frame."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from blender_addon.core.scene import holder_of
from blender_addon.models.mover_settings import STILL, start_of

from .keyframes import FrameRange, frame_range

MOST_SAMPLES = 5000  # Of one object. A longer animation is sampled more thinly.

type Stage = tuple[bpy.types.Scene, dict[bpy.types.Object, bpy.types.Object]]  # With the copies.


class Motions:
    def __init__(
        self, scene: bpy.types.Scene, stage: Callable[[Iterable[bpy.types.Object]], Stage]
    ) -> None:
        """`stage` copies objects into a scratch scene, whose frame may then be changed."""
        self._stage = stage
        self.frames: dict[bpy.types.Object, FrameRange] = {}
        for obj in bpy.data.objects:
            is_path = obj.parent and obj.parent.type == "CURVE"
            if (obj.animation_data or obj.constraints or is_path) and not holder_of(obj):
                frames = start_of(scene, obj) != STILL and frame_range(obj, scene)
                self.frames |= {obj: frames} if frames else {}

    def carrier_of(self, obj: bpy.types.Object | None) -> bpy.types.Object | None:
        """The object itself if it moves, or else its nearest ancestor that does."""
        while obj and self.frames and obj not in self.frames:
            obj = obj.parent
        return obj if self.frames else None

    @cached_property
    def firsts(self) -> dict[bpy.types.Object, Any]:
        """Each one's matrix at its first key, in its parent's space."""
        found = self.sampled({obj: [frames.first] for obj, frames in self.frames.items()})
        return {obj: matrices[0] for obj, matrices in found.items()}

    def frames_to_sample(self, obj: bpy.types.Object) -> list[float]:
        first, last, _, keys = self.frames[obj]
        step = math.ceil((last - first) / MOST_SAMPLES)
        between = np.arange(math.ceil(first), last, step, dtype=float).tolist()
        frames = np.array(sorted({first, last, *between, *keys}))
        is_apart = np.diff(frames, append=math.inf) > 0.02
        return [first, *frames[is_apart][1:].tolist()] if is_apart.sum() > 1 else [first, last]

    def sampled(
        self, wanted: Mapping[bpy.types.Object, Iterable[float]]
    ) -> dict[bpy.types.Object, list[Any]]:
        """Matrices in the parent's space, for frames that are in order."""
        by_frame: dict[float, list[bpy.types.Object]] = {}
        for obj, frames in wanted.items():
            for frame in frames:
                by_frame.setdefault(frame, []).append(obj)
        (scene, copies), found = self._stage(wanted), {obj: list[Any]() for obj in wanted}
        for frame, objects in sorted(by_frame.items()):
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            for obj in objects:
                now = copies[obj].evaluated_get(scene.view_layers[0].depsgraph)
                matrix, parent = now.matrix_world.copy(), now.parent
                found[obj].append(
                    parent.matrix_world.inverted_safe() @ matrix if parent else matrix
                )
        return found
