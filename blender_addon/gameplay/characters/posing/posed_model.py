"""A character's model in Blender: meshes that can be put in any pose."""

from collections.abc import Sequence

import bpy
import numpy as np

from bake.gltf import Document, bounds
from blender_addon.core.columns import column, set_column
from blender_addon.core.space import blender_directions
from blender_addon.models.meshes.library import ModelLibrary
from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.level.models import Model
from engine_runtime.play.animation.animator import Animator
from engine_runtime.play.animation.clips import Clip, wrap
from engine_runtime.play.animation.graph import Graph
from engine_runtime.records import Floats

from .skeleton import ClipMix, Skeleton
from .skin import Skin, numbered, parts_of

_NORMALS = "custom_normal"
_VERTICES_AT_ONCE = 200_000
_TO_BLENDER = blender_directions(np.eye(3)).T


class PoseKey:
    """Each layer's clips, and the root's travel that the character has made itself."""

    def __init__(self, mixes: Sequence[ClipMix] = (), travel: Sequence[float] = (0, 0, 0)) -> None:
        self.mixes, self.travel = mixes, travel

    @classmethod
    def of(cls, animator: Animator | None, lag: float = 0.0) -> "PoseKey":
        """`lag` carries the clips on from the graph's last update."""
        mixes, x, z = [], 0.0, 0.0
        for player in animator.layers if animator else ():
            clips = []
            for clip, weight, time, speed, loop, is_root in player.pose():
                time = wrap(time + lag * speed, clip.duration, loop)
                clips.append((clip.name, weight, time))
                if is_root:
                    across, forward = _travel(clip, time)
                    x += across * weight * player.layer.weight
                    z += forward * weight * player.layer.weight
            mixes.append(ClipMix(player.layer, clips))
        return cls(mixes, (x, 0.0, z))

    @classmethod
    def at(cls, graph: Graph, clip: Clip, time: float) -> "PoseKey":
        """One clip alone on the first layer."""
        is_root = any(state.root_motion and clip in state.clips for state in graph.states)
        across, forward = _travel(clip, time) if is_root else (0.0, 0.0)
        return cls([ClipMix(graph.layers[0], [(clip.name, 1.0, time)])], (across, 0.0, forward))


def _travel(clip: Clip, time: float) -> tuple[float, float]:
    now, start = clip.root(time + clip.duration * (time < 0), False), clip.root(0.0, False)
    return now[0] - start[0], now[2] - start[2]


def placing(model: Model, document: Document) -> Floats:
    """From the GLB's space to the character's."""
    if model.target_height is None:
        return model_matrix(model)
    low, high = (tuple(corner.tolist()) for corner in bounds(document))
    return model_matrix(model, (low, high))


class PosedModel:
    def __init__(self, library: ModelLibrary, model: Model, graph: Graph | None) -> None:
        document = library.document(url := model.url)
        if not (parts := parts_of(document)):
            raise InputError(url, "The model has no triangles", "Export it again")
        self._template = mesh = library.mesh(url, "Character", numbered(document, parts))
        order = column(mesh.attributes["position"].data, "vector", 3)[:, 0].astype(np.intp)
        self.triangles, self.vertices = len(mesh.polygons), len(order)
        if _NORMALS in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[_NORMALS])
        try:
            self.skeleton = Skeleton(document, graph.clips if graph else ())
            self._skin = Skin(document, parts, order)
            self._placed = placing(model, document)
            self._placed[:3] = _TO_BLENDER @ self._placed[:3]
            if self._skin.has_normals:
                mesh.shade_smooth()
                mesh.attributes.new(_NORMALS, "FLOAT_VECTOR", "POINT")
            else:
                mesh.shade_flat()
            self.pose([mesh], [PoseKey()])
        except (IndexError, KeyError, TypeError, ValueError):
            cure = "Check it with the glTF validator, and export it again"
            raise InputError(url, "Its animations or its skin are damaged", cure) from None

    def new_mesh(self) -> bpy.types.Mesh:
        return self._template.copy()

    def pose(self, meshes: Sequence[bpy.types.Mesh], stances: Sequence[PoseKey]) -> None:
        size = max(_VERTICES_AT_ONCE // self.vertices, 1)
        for start in range(0, len(meshes), size):
            self._pose_together(meshes[start : start + size], stances[start : start + size])

    def _pose_together(self, meshes: Sequence[bpy.types.Mesh], stances: Sequence[PoseKey]) -> None:
        poses: Floats = np.array([self.skeleton.pose(stance.mixes) for stance in stances])
        worlds = self.skeleton.matrices(poses)
        worlds[:, :, :3, 3] -= np.array([stance.travel for stance in stances])[:, None]
        positions, normals = self._skin.deform(self._placed @ worlds, poses)
        for number, mesh in enumerate(meshes):
            attributes = mesh.attributes
            set_column(attributes["position"].data, "vector", positions[number])
            if normals is not None:
                set_column(attributes[_NORMALS].data, "vector", normals[number])
            mesh.update_tag()
