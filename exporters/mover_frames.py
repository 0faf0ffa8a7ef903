"""Movers as a tree of nodes, each with its members and its keys in its own frame."""

from dataclasses import replace

import numpy as np

from bake.gltf.transforms import Transforms
from engine_runtime.geometry.tracks import chain_of, key_rows, pose_matrices
from engine_runtime.level import Level
from engine_runtime.level.gameplay.movers import Mover
from engine_runtime.records import Floats

PARTS = {"translation": slice(3), "rotation": slice(3, 7), "scale": slice(7, 10)}


class MoverFrames:
    def __init__(self, level: Level) -> None:
        self.movers = {it.id: it for it in level.movers}
        self.carriers = {member: it.id for it in level.movers for member in it.members}
        self._leaders = {it.id: it.leader for it in level.movers}
        firsts = {it.id: pose_matrices(key_rows(it.keys)[:1])[0] for it in level.movers}
        self._from_world = {key: np.linalg.inv(matrix) for key, matrix in firsts.items()}

    def local(self, member: str, matrix: Floats) -> Floats:
        """A matrix of the world, in the node of the member's mover."""
        return self._from_world[self.carriers[member]] @ matrix

    def leader_of(self, mover: Mover) -> Mover:
        return self.movers[chain_of(mover.id, self._leaders)[-1]]

    def times(self, mover: Mover) -> Floats:
        """Of its keys, on its leader's clock."""
        return mover.keys.times * self.leader_of(mover).keys.duration / mover.keys.duration

    def rows(self, mover: Mover) -> Floats:
        """Its keys, in its parent's node. `PARTS` names their columns."""
        rows = key_rows(mover.keys)
        if mover.parent:
            unscaled = np.hstack([rows[:, :7], np.ones((len(rows), 3))])
            local = Transforms.of(self._from_world[mover.parent] @ pose_matrices(unscaled))
            places, turns = local.translations.ravel(), local.rotations.ravel()
            rows = key_rows(replace(mover.keys, translations=places, rotations=turns))
        rows[:, 3:7] /= np.linalg.norm(rows[:, 3:7], axis=1, keepdims=True)
        return rows


def changing_parts(rows: Floats) -> list[str]:
    """At least one, since an animation cannot be empty."""
    changed = [name for name, part in PARTS.items() if np.ptp(rows[:, part], axis=0).any()]
    return changed or ["translation"]
