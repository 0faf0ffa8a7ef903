"""Adds actions to a rigged GLB as clips, by playing them on the objects that it was made from.

Constraints and drivers are baked in. Blender's exporter does the same, but ten times as slowly.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from bake.gltf import Document, JsonObject, walk
from bake.gltf.scene import local_matrix
from bake.gltf.transforms import Transforms
from blender_addon.core.columns import column
from blender_addon.core.space import directions
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.models.scene.object_facts import animated_blocks
from engine_runtime.records import Floats

from .actions import keyed_channels, slot_for

_MOST_FRAMES = 10_000  # Sampled from one action.
_UNCHANGED = 1e-4
_PATHS = {"translation": "location", "rotation": "rotation", "scale": "scale"}
_TO_ENGINE = np.eye(4)
_TO_ENGINE[:3, :3] = directions(np.eye(3)).T


class _Mover(NamedTuple):
    """A node, and the object or bone that it follows."""

    node: int
    obj: bpy.types.Object
    path: str  # Of the bone, as an action's curves spell it.
    row: int  # Among the matrices of one frame.


class Sampler:
    def __init__(
        self,
        document: Document,
        scene: bpy.types.Scene,
        copies: Mapping[bpy.types.Object, bpy.types.Object],
    ) -> None:
        """`scene` holds the copies alone. The document's nodes are named after them."""
        self._document, self._scene = document, scene
        self._objects = list(copies.values())
        self._blocks = dict(
            zip(animated_blocks(self._objects), animated_blocks(copies), strict=True)
        )
        nodes = document.items("nodes")
        self._parents = {kid: n for n, node in enumerate(nodes) for kid in node.get("children", ())}
        self._rest = dict(walk(document))
        self._movers = list(self._find_movers())
        self._morphed = [
            (index, obj.data.shape_keys, names)
            for index, node in enumerate(nodes)
            if "mesh" in node and (obj := scene.objects.get(node["name"]))
            if (names := document.json["meshes"][node["mesh"]].get("extras", {}).get("targetNames"))
        ]
        for obj in self._objects:
            obj.modifiers.clear()  # Only transforms are wanted, so no mesh need be bent.
        self._depsgraph = evaluated_depsgraph(scene)
        self._show_pose("REST")
        # What the exporter has put between a node and what it follows, such as a change of axes.
        followed = np.linalg.pinv(self._matrices())
        self._offsets = [followed[it.row] @ self._rest[it.node] for it in self._movers]
        self._show_pose("POSE")
        self._unplayed = [_values(block) for block in self._blocks]

    def add_clip(self, name: str, action: bpy.types.Action, seconds: float) -> None:
        start, end = action.frame_range
        count = min(max(math.ceil(end - start - 1e-3), 1), _MOST_FRAMES) + 1
        keyed = self._assign(action)
        matrices, weights = [], []
        for frame in np.linspace(start, end, count).tolist():
            self._scene.frame_set(math.floor(frame), subframe=frame % 1)
            matrices.append(self._matrices())
            weights.append([self._weights(keys, names) for _, keys, names in self._morphed])
        tracks = list(self._transform_tracks(np.array(matrices), keyed))
        for (node, keys, _), values in zip(self._morphed, zip(*weights, strict=True), strict=True):
            if keyed[keys] or np.ptp(values, axis=0).any():
                tracks.append((node, "weights", np.array(values)))
        if tracks:
            self._write(name, np.linspace(0, max(seconds, 1e-3), count, dtype=np.float32), tracks)

    def _find_movers(self) -> Iterator[_Mover]:
        rows: dict[tuple[bpy.types.Object, str], int] = {}
        for obj in self._objects:
            for bone in ("", *(obj.pose.bones.keys() if obj.pose else ())):
                rows[obj, bone] = len(rows)
        owners: dict[int | None, Any] = {}  # The object that each node is, or is a bone of.
        for index in self._rest:
            node = self._document.json["nodes"][index]
            own = self._scene.objects.get(name := node.get("name", ""))
            obj = owners[index] = own or owners.get(self._parents.get(index))
            if own and "skin" not in node:
                yield _Mover(index, own, "", rows[own, ""])
            elif obj and not own and name and (obj, name) in rows:
                yield _Mover(index, obj, obj.pose.bones[name].path_from_id(), rows[obj, name])

    def _show_pose(self, position: str) -> None:
        for obj in self._objects:
            if obj.pose:
                obj.data.pose_position = position
        self._depsgraph.update()

    def _matrices(self) -> Floats:
        """Of each object and then its bones, into engine space."""
        found = []
        for obj in self._objects:
            evaluated = obj.evaluated_get(self._depsgraph)
            world = _TO_ENGINE @ np.array(evaluated.matrix_world)
            found.append(world[None])
            if obj.pose:
                bones = column(evaluated.pose.bones, "matrix", 16).reshape(-1, 4, 4)
                found.append(world @ bones.transpose(0, 2, 1))
        return np.concatenate(found)

    def _weights(self, keys: bpy.types.Key, names: list[str]) -> list[float]:
        blocks = keys.evaluated_get(self._depsgraph).key_blocks
        return [blocks[name].value for name in names]

    def _assign(self, action: bpy.types.Action) -> dict[bpy.types.ID, set[tuple[str, str]]]:
        """Play this action alone. Gives what it keys on each of the copies."""
        keyed = {}
        for (block, original), values in zip(self._blocks.items(), self._unplayed, strict=True):
            data, slot = (
                block.animation_data or block.animation_data_create(),
                slot_for(action, original),
            )
            data.action = action if slot else None
            if slot:
                data.action_slot = slot
            for owner, name, value in values:
                setattr(owner, name, value)
            keyed[block] = keyed_channels(action, original)
        return keyed

    def _transform_tracks(
        self, matrices: Floats, keyed: Mapping[bpy.types.ID, set[tuple[str, str]]]
    ) -> Iterator[tuple[int, str, Floats]]:
        pairs = zip(self._movers, self._offsets, strict=True)
        worlds = {mover.node: matrices[:, mover.row] @ offset for mover, offset in pairs}
        for node, obj, path, _ in self._movers:
            parent = self._parents.get(node, -1)
            above = worlds.get(parent, self._rest.get(parent, np.eye(4)))
            rest = local_matrix(self._document.json["nodes"][node])
            parts = Transforms.of(np.concatenate([rest[None], _inverse(above) @ worlds[node]]))
            turns = parts.rotations
            flips = np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))
            turns[1:] *= flips[:, None]
            for key, values in zip(_PATHS, (parts.translations, turns, parts.scales), strict=True):
                has_moved = not np.allclose(values[1:], values[0], _UNCHANGED, _UNCHANGED)
                if has_moved or (path, _PATHS[key]) in keyed[obj]:
                    yield node, key, values[1:]

    def _write(self, name: str, times: Any, tracks: list[tuple[int, str, Floats]]) -> None:
        document, inputs = self._document, {}
        animation: JsonObject = {"name": name, "channels": [], "samplers": []}
        for node, path, values in tracks:
            is_steady = bool(np.ptp(values, axis=0).max() < 1e-6)
            rows: Any = [0, -1] if is_steady else slice(None)
            if is_steady not in inputs:
                inputs[is_steady] = document.add_accessor(times[rows], bounded=True)
            stored = values[rows].astype(np.float32)
            output = document.add_accessor(stored.ravel() if path == "weights" else stored)
            target = {"node": node, "path": path}
            animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
            animation["samplers"].append({"input": inputs[is_steady], "output": output})
        document.add("animations", animation)


def _inverse(matrices: Floats) -> Floats:
    """A part that is hidden by scaling it to nothing has no true inverse."""
    is_regular = (np.abs(np.linalg.det(matrices)) > 1e-30).all()
    return np.linalg.inv(matrices) if is_regular else np.linalg.pinv(matrices)


def _values(block: bpy.types.ID) -> list[tuple[Any, str, Any]]:
    """What an action may change, to put back before the next."""
    if isinstance(block, bpy.types.Key):
        return [(key, "value", key.value) for key in block.key_blocks]
    owners = [block, *(block.pose.bones if block.pose else ())]
    return [(owner, "matrix_basis", owner.matrix_basis.copy()) for owner in owners]
