"""Chooses the boxes of each solid instance."""

from ...errors import Problem
from ...level.collision import FittedBoxes
from ...level.models import Box
from ...world.world import World


def fit_boxes(world: World) -> tuple[FittedBoxes, list[Problem]]:
    boxes: dict[str, tuple[Box, ...]] = {}
    for group in world.solid_groups:
        low, high = group.mesh.bounds
        middle, half = ((low + high) / 2).tolist(), ((high - low) / 2).tolist()
        boxes[group.model] = (Box(center=tuple(middle), half_extents=tuple(half)),)
    return FittedBoxes(boxes=boxes), []
