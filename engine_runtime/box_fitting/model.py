"""Decides which copies of a model share a fit.

The engine replaces a turned box by its bounds, so each turn and scale needs boxes of its own.
Quarter turns share them, and so do copies that are too small or too many to be worth a fit each.
"""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from engine_runtime.collision.groups import SolidGroup
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.collision.patch import face_normals
from engine_runtime.collision.solids import HEIGHT
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.instances.instances import scatter_ids
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Box
from engine_runtime.level.player import Player
from engine_runtime.records import Floats
from engine_runtime.world import World

from .grid import CELL
from .mesh import MOST_BOXES, Fit, Rules, fit_mesh
from .spans import Flags, Ints

_FEW_SHAPES = 8  # As many are always fitted.
_MOST_INSTANCED_SHAPES = 64
# For one model, over all its shapes.
_MOST_SHAPES = 400
_MOST_STORED = 40_000
_MOST_TRIANGLES = 2_000_000
_MOST_PLACED = 100_000

_SMALL, _TINY = 1.5, 0.85  # Widths. Nobody walks through a tiny thing, or a small and low one.
_BOXES_OF_SMALL = 6
_MOST_REMEMBERED = 500_000  # Boxes.
_UNCHANGED = np.eye(3)

_remembered: dict[tuple[bytes, bytes, Rules], Fit] = {}


class SharedFit(NamedTuple):
    rows: Ints
    turns: Floats  # The quarter turn that places the boxes of each.
    corners: Floats
    boxes: tuple[Box, ...]


@dataclass
class ModelBoxes:
    group: SolidGroup
    is_loose: Flags  # Scattered, or sharing rough boxes.
    plain_rows: Ints  # Those that place `plain` by their own basis.
    plain: tuple[Box, ...] = ()
    shapes: list[SharedFit] = field(default_factory=list)
    cell: float = CELL
    losses: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


def fit_model(world: World, group: SolidGroup) -> ModelBoxes:
    fitter, level = _Fitter(world, group), world.level
    assert level.mesh_collision
    model, is_square = fitter.model, _is_square(group.bases)
    is_plain = np.zeros(len(group.ids), bool)
    if group.model in level.collision and group.model not in level.mesh_collision.meshes:
        model.plain, is_plain = level.collision[group.model], is_square.copy()
    elif _is_block(group.mesh):
        model.plain = as_boxes(np.append(*group.mesh.bounds)[None], decimals=9)
        is_plain = is_square & ~fitter.holds_start()

    turns, shapes = _shapes(group)
    is_rough = fitter.is_rough(shapes, ~is_plain) & ~is_plain
    stored, wanted = 0, np.flatnonzero(~is_plain & ~is_rough)
    wanted = wanted[np.argsort(shapes[wanted], kind="stable")]
    alike = np.split(wanted, np.flatnonzero(np.diff(shapes[wanted])) + 1) if len(wanted) else []
    alike.sort(key=lambda rows: -len(rows) * fitter.widths[rows[0]])
    for count, rows in enumerate(alike):
        is_spent = stored > _MOST_STORED or count * len(group.mesh) > _MOST_TRIANGLES
        if count >= _MOST_SHAPES or is_spent:
            is_rough[rows] = True
            continue
        corners = fitter.fit(rows, turns[rows[0]].T @ group.bases[rows[0]], turns[rows])
        model.shapes.append(SharedFit(rows, turns[rows], corners, as_boxes(corners)))
        stored += len(corners)

    if is_rough.any() and not model.plain:
        model.plain = fitter.fit_roughly(np.flatnonzero(is_rough))
    model.losses["rough"] = np.flatnonzero(is_rough & ~fitter.is_small).tolist()
    model.plain_rows = np.flatnonzero(is_plain | is_rough)
    model.is_loose = fitter.is_scattered | is_rough
    if not len(model.plain_rows):
        _spare_rows(model, is_square)
    return model


def jump_height(player: Player) -> float:
    """At most that of a room, however weak gravity is."""
    physics = player.physics
    return min(physics.jump_velocity**2 / max(-2 * physics.gravity, 1e-9), 5.0)


class _Fitter:
    def __init__(self, world: World, group: SolidGroup) -> None:
        level, mesh = world.level, group.mesh
        assert level.mesh_collision
        self.world, self.group = world, group
        self.digest = hashlib.sha256(mesh.to_bytes()).digest()
        self.rules = Rules(
            slope_limit=level.mesh_collision.slope_limit,
            step_height=level.player.movement.step_height,
            jump_height=jump_height(level.player),
            most_boxes=min(max(_MOST_PLACED // len(group.ids), _BOXES_OF_SMALL), MOST_BOXES),
        )
        # Along the model's own axes, so that no turn makes it wider.
        sides = group.bases * (mesh.bounds[1] - mesh.bounds[0])
        self.widths = np.linalg.norm(sides[:, ::2], axis=1).max(axis=1)
        heights = np.abs(sides[:, 1]).sum(axis=1)
        paths = scatter_ids(level)
        self.is_scattered = np.array([source_id(name) in paths for name in group.ids])
        self.model = ModelBoxes(group, self.is_scattered, np.empty(0, np.int64))
        is_low = (heights < HEIGHT) | self.is_scattered
        self.is_small = self.widths <= np.where(is_low, _SMALL, _TINY)

    def is_rough(self, shapes: Ints, is_wanted: Flags) -> Flags:
        """Which copies are not worth a fit of their own."""
        if len(np.unique(shapes[is_wanted])) <= _FEW_SHAPES:
            return ~is_wanted
        is_rough = self.is_small | self.is_scattered
        is_instanced = np.array(["/" in name for name in self.group.ids])
        if len(np.unique(shapes[is_wanted & is_instanced & ~is_rough])) > _MOST_INSTANCED_SHAPES:
            is_rough |= is_instanced
        return is_rough

    def holds_start(self) -> Flags:
        """Which copies are large enough for a room, and lie round the player's start."""
        low, high = self.group.world_bounds
        is_roomy = (high - low).min(axis=1) >= HEIGHT
        if not is_roomy.any():
            return is_roomy
        return is_roomy & ((low < self._chest) & (self._chest < high)).all(axis=1)

    def fit(self, rows: Ints, basis: Floats, turns: Floats) -> Floats:
        rules = self.rules
        if self.widths[rows[0]] <= _TINY:
            rules = replace(rules, most_boxes=_BOXES_OF_SMALL, pares=False)
        fit = self._remember(basis, rules)
        if fit.has_filled_room:
            chests = np.einsum("nji,nj->ni", turns, self._chest - self.group.positions[rows])
            is_inside = (fit.corners[:, :3] < chests[:, None]) & (
                chests[:, None] < fit.corners[:, 3:]
            )
            if is_inside.all(axis=2).any():
                fit = self._remember(basis, replace(rules, keeps_rooms=True))
        self._note(fit, rows)
        return fit.corners

    def fit_roughly(self, rows: Ints) -> tuple[Box, ...]:
        """In the model's own frame, at a middling scale and the way up that the first stands."""
        bases = self.group.bases[rows]
        up = int(np.abs(bases[0, 1]).argmax())
        scales = np.median(np.linalg.norm(bases, axis=1), axis=0).clip(1e-9)
        basis = np.roll(np.diag(scales), 1 - up, axis=0)
        basis[1] *= -1 if bases[0, 1, up] < 0 else 1
        most = _BOXES_OF_SMALL if self.is_small[rows].all() else self.rules.most_boxes
        fit = self._remember(basis, replace(self.rules, most_boxes=most, pares=False))
        return as_boxes(fit.corners, np.linalg.inv(basis))

    @property
    def _chest(self) -> Floats:
        return np.add(self.world.start.position, (0, HEIGHT / 2, 0))

    def _remember(self, basis: Floats, rules: Rules) -> Fit:
        key = self.digest, basis.tobytes(), rules
        if (fit := _remembered.get(key)) is None:
            fit = fit_mesh(self.group.mesh, basis, rules)
            if sum(len(kept.corners) + 20 for kept in [*_remembered.values()]) > _MOST_REMEMBERED:
                _remembered.clear()
            _remembered[key] = fit
        return fit

    def _note(self, fit: Fit, rows: Ints) -> None:
        if self.is_small[rows[0]]:
            return
        model = self.model
        model.cell = max(model.cell, fit.cell)
        found = fit.cell > CELL, fit.has_high_steps, fit.has_crawlway
        for loss, is_lost in zip(("coarse", "high steps", "crawlway"), found, strict=True):
            model.losses[loss] += rows.tolist() if is_lost else []


def _spare_rows(model: ModelBoxes, is_square: Flags) -> None:
    """The boxes of one unturned shape can be the model's own, so its copies need no rows."""
    for index, (rows, turns, corners, _) in enumerate(model.shapes):
        basis = turns[0].T @ model.group.bases[rows[0]]
        if is_square[rows].all() and np.linalg.det(basis):
            model.plain, model.plain_rows = as_boxes(corners, np.linalg.inv(basis)), rows
            del model.shapes[index]
            return


def _shapes(group: SolidGroup) -> tuple[Floats, Ints]:
    """Each copy's quarter turn, and a number shared by those that differ in nothing else."""
    bases, (low, high) = group.bases, group.mesh.bounds
    x, z = np.where(
        np.abs(bases[:, ::2, :1]).sum(axis=1) > 1e-6, bases[:, ::2, 0], bases[:, ::2, 2]
    ).T
    quarters = np.floor(np.arctan2(-z, x) / (np.pi / 2) + 0.5001)
    turns = upright_bases(quarters * np.pi / 2).round() + 0.0
    reach = np.maximum(-low, high).clip(1e-3)
    left = (turns.transpose(0, 2, 1) @ bases * reach).round(3).reshape(-1, 9) + 0.0
    return turns, np.unique(left, axis=0, return_inverse=True)[1].ravel()


def _is_square(bases: Floats) -> Flags:
    """Whether each keeps a box's sides along the world's axes."""
    sizes = np.sort(np.abs(bases), axis=1)
    return (sizes[:, 1] <= 1e-5 * sizes[:, 2]).all(axis=1)


def _is_block(mesh: TriangleMesh) -> bool:
    """Whether it is the whole outside of its own bounds, and nothing else."""
    low, high = mesh.bounds
    size = high - low
    if len(mesh) > 1000 or not size.min() > 0:
        return False
    corners = (mesh.corners() - low) / size
    areas = face_normals(corners) / 2
    sides = [(np.abs(corners - end) < 1e-5).all(axis=1) for end in (0, 1)]
    is_whole = np.allclose([(areas * side).sum(axis=0) for side in sides], [[-1], [1]], atol=1e-4)
    return bool(is_whole and (sides[0] | sides[1]).any(axis=1).all())


def as_boxes(corners: Floats, to_model: Floats = _UNCHANGED, decimals: int = 4) -> tuple[Box, ...]:
    """Rounded to about so many decimals of a metre, to keep level.json short."""
    decimals -= int(np.floor(np.log10(np.abs(to_model).max(axis=1).min()) + 0.5))
    centres = (corners[:, 3:] + corners[:, :3]) / 2 @ to_model.T
    halves = (corners[:, 3:] - corners[:, :3]) / 2 @ np.abs(to_model.T)
    rows = zip(*((part.round(decimals) + 0.0).tolist() for part in (centres, halves)), strict=True)
    return tuple(Box(center=tuple(centre), half_extents=tuple(half)) for centre, half in rows)
