"""Chooses the boxes of each solid instance, and says what they lose."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse

import numpy as np

from engine_runtime.authoring.roads.structures import is_structure
from engine_runtime.collision.boxes import world_bounds
from engine_runtime.collision.solids import HEIGHT
from engine_runtime.errors import Problem
from engine_runtime.level import Level
from engine_runtime.level.collision import FittedBoxes
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Box
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats
from engine_runtime.world import World

from .grid import CELL
from .ladders import guards
from .model import ModelBoxes, as_boxes, fit_model, jump_height

_NO_BOXES = "@passable"
_MOST_NAMED = 4
_LOSSES = {
    "coarse": (
        "Too large or too detailed for fine boxes: they are fitted to about {cell:.2g} m, so "
        "narrow openings and small details may be lost",
        "Split it into several models, or give it a simpler collision mesh",
    ),
    "high steps": (
        "Some of its slopes become steps that are too high to walk up",
        "Split it into several models, or use terrain",
    ),
    "rough": (
        "There are too many turns and scales of it to fit boxes to each, so some copies get "
        "larger boxes, which may close openings",
        "Share a few turns and scales between the copies, or narrow a scatter's Scale and Rotation",
    ),
    "crawlway": (
        "Its boxes fill a space that only a crouching player could enter",
        f"Leave {HEIGHT:g} m of headroom where the player has to pass",
    ),
}


@dataclass
class _PlacementColumns:
    ids: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    positions: list[Floats] = field(default_factory=lambda: [np.empty((0, 3))])
    bases: list[Floats] = field(default_factory=lambda: [np.empty((0, 3, 3))])

    def add(self, model: str, ids: Iterable[str], positions: Floats, bases: Floats) -> None:
        self.ids += ids
        self.models += [model] * len(positions)
        self.positions.append(positions)
        self.bases.append(bases)

    def placements(self) -> Placements:
        columns = np.concatenate(self.positions), np.concatenate(self.bases)
        return Placements(tuple(self.ids), tuple(self.models), *columns)


def fit_boxes(world: World) -> tuple[FittedBoxes, list[Problem]]:
    """For a level that collides by meshes, and has no fitted boxes yet."""
    level, rows = world.level, _PlacementColumns()
    assert level.mesh_collision
    placed = world.instances + level.mesh_collision.placements
    rows_by_model, boxes = placed.rows_by_model(), dict[str, tuple[Box, ...]]()
    models = [fit_model(world, group) for group in world.solid_groups]
    for model in models:
        group, all_rows = model.group, rows_by_model.get(model.group.model, [])
        for number, shape in enumerate(model.shapes, 1):
            boxes[name := f"{group.model}@fit-{number}"] = shape.boxes
            own, turns = shape.rows, shape.turns
            rows.add(name, (group.ids[row] for row in own), group.positions[own], turns)
        if not len(own := model.plain_rows):
            continue
        # An instance with no row takes its model's boxes, so the fewer kind get the rows.
        solid = set(group.ids)
        passable = [row for row in all_rows if placed.ids[row] not in solid]
        if all_rows and len(passable) <= len(own):
            boxes[group.model] = model.plain
            ids = (placed.ids[row] for row in passable)
            rows.add(_NO_BOXES, ids, placed.positions[passable], placed.bases[passable])
        else:
            boxes[name := f"{group.model}@fit-0"] = model.plain
            rows.add(name, (group.ids[row] for row in own), group.positions[own], group.bases[own])
    for number, (owner, position, added) in enumerate(_guards(level, models), 1):
        boxes[name := f"@guard-{number}"] = added
        rows.add(name, [f"{owner}/guard"], position[None], np.eye(3)[None])
    return FittedBoxes(boxes=boxes, placements=rows.placements()), _problems(level, models)


def shared_warning(level: Level, ids: Iterable[str], cause: str, cure: str) -> list[Problem]:
    """One for all the objects that these instances came from, or none if there are none."""
    sources = list(dict.fromkeys(map(source_id, ids)))
    place = ", ".join(map(level.name_of, sources[:_MOST_NAMED]))
    if len(sources) > _MOST_NAMED:
        place += f" and {len(sources) - _MOST_NAMED:,} more"
    return [Problem("warning", place, cause, cure, first) for first in sources[:1]]


def _guards(
    level: Level, models: list[ModelBoxes]
) -> Iterator[tuple[str, Floats, tuple[Box, ...]]]:
    """For ladders of several instances: the id of the lowest, and boxes about a position."""
    ids, parts, counts = list[str](), [np.empty((0, 6))], list[int]()
    for model in models:
        group, plain = model.group, model.plain_rows
        fits = [(shape.boxes, shape.rows, shape.turns) for shape in model.shapes]
        for boxes, rows, bases in [*fits, (model.plain, plain, group.bases[plain])]:
            if boxes and (is_built := ~model.is_loose[rows]).any():
                bounds = world_bounds(boxes, group.positions[rows[is_built]], bases[is_built])
                ids += (group.ids[row] for row in rows[is_built])
                parts.append(bounds.reshape(-1, 6))
                counts += [len(boxes)] * len(bounds)
    if len(ids) < 2:
        return
    owners, step = np.repeat(np.arange(len(ids)), counts), level.player.movement.step_height
    added, lowest = guards(np.concatenate(parts), step, jump_height(level.player), owners)
    for owner in np.unique(owners[lowest]):
        own = added[owners[lowest] == owner]
        position = own[0, :3].round()
        yield ids[owner], position, as_boxes(own - np.tile(position, 2))


def _problems(level: Level, models: list[ModelBoxes]) -> list[Problem]:
    cell = max((model.cell for model in models), default=CELL)

    def losers(loss: str) -> Iterator[str]:
        """Not a road's tunnel, which nobody can remodel. The engine closes it, and that is said."""
        ids = (model.group.ids[row] for model in models for row in model.losses[loss])
        return filterfalse(is_structure, ids)

    return [
        problem
        for loss, (cause, cure) in _LOSSES.items()
        for problem in shared_warning(level, losers(loss), cause.format(cell=cell), cure)
    ]
