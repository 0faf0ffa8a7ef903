"""Movers as the animated nodes of level.glb."""

from dataclasses import replace

import numpy as np

from bake.gltf import Document, JsonObject
from engine_runtime.level import Level
from engine_runtime.level.gameplay.movers import Mover
from engine_runtime.records import encode
from exporters.mover_frames import PARTS, MoverFrames, changing_parts


class MoverNodes(MoverFrames):
    """A node for each mover, which holds its members, and an animation for each that leads."""

    def __init__(self, document: Document, level: Level) -> None:
        super().__init__(level)
        self._document, self._level = document, level
        self._children: dict[str, list[int]] = {key: [] for key in self.movers}

    def carries(self, identifier: str) -> bool:
        return identifier in self.carriers

    def hold(self, identifier: str, node: int) -> None:
        self._children[self.carriers[identifier]].append(node)

    def add(self) -> list[int]:
        """Once all members are held. Gives the top nodes."""
        movers = self.movers
        nodes = {key: self._document.add("nodes", {}) for key in movers}
        animations: dict[str, JsonObject] = {}
        for mover in movers.values():
            if mover.parent:
                self._children[mover.parent].append(nodes[mover.id])
        for key, mover in movers.items():
            leader = self.leader_of(mover)
            fresh = {"name": self._level.name_of(leader.id), "channels": [], "samplers": []}
            self._animate(nodes[key], mover, animations.setdefault(leader.id, fresh))
        for animation in animations.values():
            self._document.add("animations", animation)
        return [nodes[key] for key, mover in movers.items() if not mover.parent]

    def _animate(self, node: int, mover: Mover, animation: JsonObject) -> None:
        document, rows = self._document, self.rows(mover)
        settings = encode(replace(mover, members=()))
        del settings["keys"]
        own = document.json["nodes"][node]
        own |= {"name": self._level.name_of(mover.id), "extras": settings}
        own |= {path: rows[0, part].round(7).tolist() for path, part in PARTS.items()}
        own |= {"children": children} if (children := self._children[mover.id]) else {}
        clock = document.add_accessor(self.times(mover).astype(np.float32), bounded=True)
        for path in changing_parts(rows):
            values = document.add_accessor(rows[:, PARTS[path]].astype(np.float32))
            target, sampler = {"node": node, "path": path}, len(animation["samplers"])
            animation["channels"].append({"sampler": sampler, "target": target})
            animation["samplers"].append({"input": clock, "output": values})
