"""Movers as animated nodes, with what they carry and what sets them off."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from engine_runtime.collision.solids import RADIUS
from engine_runtime.geometry.placement import world_matrices
from engine_runtime.geometry.tracks import chain_of, pose_matrices
from engine_runtime.level.gameplay.movers import Mover
from engine_runtime.play.movers.clock import group_rule
from engine_runtime.play.movers.system import REACH
from engine_runtime.records import Floats
from exporters.mover_frames import PARTS, MoverFrames, changing_parts

from .models import Models
from .project import Project
from .shapes import box_shape
from .text_scene import TextScene, matrix_transform, metadata, node_path, numbers

_TRACKS = {"translation": "position_3d", "rotation": "rotation_3d", "scale": "scale_3d"}
_WITH_PHYSICS = 0


class MoverNodes(MoverFrames):
    def __init__(self, scene: TextScene, project: Project) -> None:
        super().__init__(level := project.given.level)
        self._scene, self._project = scene, project
        self._nodes: dict[str, str] = {}
        self._bodies: dict[str, str] = {}
        parents = {it.id: it.parent for it in level.movers}
        for mover in sorted(level.movers, key=lambda it: len(chain_of(it.id, parents))):
            parent = self._nodes[mover.parent] if mover.parent else scene.group("Movers")
            own = {"transform": matrix_transform(pose_matrices(self.rows(mover)[:1])[0])}
            own |= metadata(id=mover.id)
            name = level.name_of(mover.id)
            self._nodes[mover.id] = scene.add(parent, name, "Node3D", own, ["movers"])

    def place(self, key: str, matrix: Floats, group: str) -> tuple[str, dict[str, Any]]:
        """The parent and the transform of a thing: in its mover, or else in the group."""
        if key not in self.carriers:
            return self._scene.group(group), {"transform": matrix_transform(matrix)}
        parent = self._nodes[self.carriers[key]]
        return parent, {"transform": matrix_transform(self.local(key, matrix))}

    def body(self, member: str) -> str:
        if (key := self.carriers[member]) not in self._bodies:
            own = {"sync_to_physics": False}  # With it, a body does not follow its parent.
            self._bodies[key] = self._scene.add(self._nodes[key], "Body", "AnimatableBody3D", own)
        return self._bodies[key]

    def animate(
        self, models: Models, volumes: Mapping[str, str], sounds: Mapping[str, str]
    ) -> None:
        """`volumes` and `sounds` are nodes by id."""
        groups: dict[str, list[Mover]] = {}
        for mover in self.movers.values():
            groups.setdefault(self.leader_of(mover).id, []).append(mover)
        corners = self._corners(models)
        for key, group in groups.items():
            node, rule = self._nodes[key], group_rule(self.movers[key], group)
            player = self._add_player(node, group)
            reaches = [self._add_trigger(it, corners) for it in group if it.start == "interact"]
            waiting = [volumes.get(str(it.volume)) for it in group if it.start == "volume"]
            own: dict[str, Any] = {
                "script": self._project.script(self._scene, "mover.gd"),
                "start": rule.start,
            }
            own |= {"player": node_path(node, player), "bounce": rule.bounce, "once": rule.once}
            own |= {"wait": -1.0 if rule.wait is None else rule.wait, "label": rule.label}
            own["reaches"] = [node_path(node, it) for it in reaches]
            own["volumes"] = [node_path(node, it) for it in waiting if it]
            own["sounds"] = [
                [node_path(node, path) for path in (sounds[it.sound], self._nodes[it.id])]
                for it in group
                if it.sound and it.sound in sounds
            ]
            self._scene.set(node, own)

    def _add_player(self, node: str, group: list[Mover]) -> str:
        scene, tracks, count = self._scene, dict[str, Any](), 0
        for mover in group:
            rows, times = self.rows(mover), self.times(mover)
            for part in changing_parts(rows):
                keys = np.column_stack([times, np.ones(len(rows)), rows[:, PARTS[part]]])
                track: dict[str, Any] = {
                    "type": _TRACKS[part],
                    "path": node_path(node, self._nodes[mover.id]),
                }
                track |= {"loop_wrap": False, "keys": numbers("PackedFloat32Array", keys.round(7))}
                tracks |= {f"tracks/{count}/{name}": value for name, value in track.items()}
                count += 1
        motion = scene.resource("Animation", length=float(times[-1]), **tracks)
        library = scene.resource("AnimationLibrary", _data={"move": motion})
        own = {"callback_mode_process": _WITH_PHYSICS, "libraries": {"": library}}
        return scene.add(node, "AnimationPlayer", "AnimationPlayer", own)

    def _add_trigger(self, mover: Mover, corners: Mapping[str, list[Floats]]) -> str:
        """Where a player can reach it from."""
        scene, points = self._scene, np.vstack(corners.get(mover.id, [np.zeros(3)]))
        low, high = points.min(axis=0), points.max(axis=0)
        area = scene.add(self._nodes[mover.id], "Trigger", "Area3D", {"monitorable": False})
        size = high - low + 2 * (REACH - RADIUS) * np.array([1, 0.5, 1])
        shape, matrix = box_shape(scene, np.zeros(3), size, np.eye(3))
        matrix[:3, 3] = (low + high) / 2
        scene.set(area, {"transform": matrix_transform(matrix)})
        scene.add(area, "Shape", "CollisionShape3D", {"shape": shape})
        return area

    def _corners(self, models: Models) -> dict[str, list[Floats]]:
        """Of the members of each mover, in its frame."""
        instances, found = self._project.given.world.instances, dict[str, list[Floats]]()
        placed = instances.where([key in self.carriers for key in instances.ids])
        matrices = world_matrices(placed.positions, placed.bases, np.eye(4))
        for key, model, matrix in zip(placed.ids, placed.models, matrices, strict=True):
            own, local = (
                np.array([*product(*models.meshes[model].corners.T)]),
                self.local(key, matrix),
            )
            found.setdefault(self.carriers[key], []).append(own @ local[:3, :3].T + local[:3, 3])
        return found
