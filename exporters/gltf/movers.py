"""Movers as the animated nodes of level.glb."""

from dataclasses import replace

import numpy as np

from bake.gltf import Document, JsonObject
from bake.gltf.transforms import Transforms
from engine_runtime.geometry.tracks import chain_of, key_rows, pose_matrices
from engine_runtime.level import Level
from engine_runtime.level.gameplay.movers import Mover
from engine_runtime.records import Floats, encode

_PATHS = {"translation": slice(3), "rotation": slice(3, 7), "scale": slice(7, 10)}


class MoverNodes:
    """A node for each mover, which holds its members, and an animation for each that leads."""

    def __init__(self, document: Document, level: Level) -> None:
        self._document, self._level = document, level
        self._carriers = {member: it.id for it in level.movers for member in it.members}
        firsts = {it.id: pose_matrices(key_rows(it.keys)[:1])[0] for it in level.movers}
        self._from_world = {key: np.linalg.inv(matrix) for key, matrix in firsts.items()}
        self._children: dict[str, list[int]] = {key: [] for key in firsts}

    def carries(self, identifier: str) -> bool:
        return identifier in self._carriers

    def local(self, identifier: str, matrix: Floats) -> Floats:
        """A member's matrix, in its mover's node."""
        return self._from_world[self._carriers[identifier]] @ matrix

    def hold(self, identifier: str, node: int) -> None:
        self._children[self._carriers[identifier]].append(node)

    def add(self) -> list[int]:
        """Once all members are held. Gives the top nodes."""
        movers = {mover.id: mover for mover in self._level.movers}
        leaders = {mover.id: mover.leader for mover in movers.values()}
        nodes = {key: self._document.add("nodes", {}) for key in movers}
        animations: dict[str, JsonObject] = {}
        for mover in movers.values():
            if mover.parent:
                self._children[mover.parent].append(nodes[mover.id])
        for key, mover in movers.items():
            leader = movers[chain_of(key, leaders)[-1]]
            fresh = {"name": self._level.name_of(leader.id), "channels": [], "samplers": []}
            self._animate(nodes[key], mover, leader, animations.setdefault(leader.id, fresh))
        for animation in animations.values():
            self._document.add("animations", animation)
        return [nodes[key] for key, mover in movers.items() if not mover.parent]

    def _animate(self, node: int, mover: Mover, leader: Mover, animation: JsonObject) -> None:
        document, rows = self._document, self._local_rows(mover)
        settings = encode(replace(mover, members=()))
        del settings["keys"]
        own = document.json["nodes"][node]
        own |= {"name": self._level.name_of(mover.id), "extras": settings}
        own |= {path: rows[0, part].round(7).tolist() for path, part in _PATHS.items()}
        own |= {"children": children} if (children := self._children[mover.id]) else {}
        times = mover.keys.times * leader.keys.duration / mover.keys.duration
        clock = document.add_accessor(times.astype(np.float32), bounded=True)
        changed = [path for path, part in _PATHS.items() if np.ptp(rows[:, part], axis=0).any()]
        for path in changed or ["translation"]:
            values = document.add_accessor(rows[:, _PATHS[path]].astype(np.float32))
            target, sampler = {"node": node, "path": path}, len(animation["samplers"])
            animation["channels"].append({"sampler": sampler, "target": target})
            animation["samplers"].append({"input": clock, "output": values})

    def _local_rows(self, mover: Mover) -> Floats:
        rows = key_rows(mover.keys)
        if mover.parent:
            unscaled = np.hstack([rows[:, :7], np.ones((len(rows), 3))])
            local = Transforms.of(self._from_world[mover.parent] @ pose_matrices(unscaled))
            places, turns = local.translations.ravel(), local.rotations.ravel()
            rows = key_rows(replace(mover.keys, translations=places, rotations=turns))
        rows[:, 3:7] /= np.linalg.norm(rows[:, 3:7], axis=1, keepdims=True)
        return rows
