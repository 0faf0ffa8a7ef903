"""A scene for each model, with its levels of detail and its collision."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from bake.gltf import bounds
from engine_runtime.errors import Problem
from engine_runtime.level.models import Model
from engine_runtime.lod.variants import scaled
from engine_runtime.records import Floats, encode
from exporters.gltf.reshaping import NODE_NAME, reshaped

from .meshes import MeshFiles, unread_features
from .project import FOLDER, Project
from .shapes import Shapes
from .text_scene import ROOT, TextScene, matrix_transform, metadata, node_path, numbers

_MODELS = f"{FOLDER}/models"
_STEPS_TO_DOUBLE = 3


@dataclass(frozen=True)
class Meshes:
    paths: list[str]  # Near to far.
    corners: Floats  # The least and the greatest.

    @property
    def reach(self) -> Floats:
        """How far the model extends from its origin along each axis."""
        return np.abs(self.corners).max(axis=0)


class Models:
    def __init__(self, project: Project, files: MeshFiles) -> None:
        self._project, self.shapes = project, Shapes(project)
        level = project.given.level
        self._rigs = level.characters.rigs if level.characters else {}
        paths: dict[str, list[str]] = {name: [] for name in sorted(level.models)}
        ends: dict[str, list[Any]] = {name: [] for name in paths}
        for lod in count():  # Level by level, so that full-size textures have the plain names.
            if not (names := [name for name in paths if lod < len(level.models[name].urls)]):
                break
            for name in names:
                model = level.models[name]
                mesh = reshaped(project.given, model.urls[lod], project.given.pivot(model))
                stem = self._project.model_stem(name) + f".lod{lod}" * bool(lod)
                paths[name].append(files.add(stem, mesh, has_godot_lods=not model.variants))
                ends[name] += bounds(mesh)
        self.meshes = {
            name: Meshes(paths[name], np.array([np.min(it, axis=0), np.max(it, axis=0)]))
            for name, it in ends.items()
        }
        for name in paths:
            self._warn_of_materials(name)
            self.scene(name)
        self.rigged = {name: self._add_rigged(name, files) for name in self._rigs if name in paths}

    def scene(self, name: str, scale: float = 1, *, is_solid: bool = True) -> str:
        """Godot's ranges belong to a model's scene, so there is one for each step of scale."""
        model = self._project.given.level.models[name]
        steps = round(_STEPS_TO_DOUBLE * np.log2(scale)) if model.variants else 0
        scale, is_bare = 2 ** (steps / _STEPS_TO_DOUBLE), not is_solid and self.shapes.has(name)
        variant = f".x{scale:.3g}" * bool(steps) + ".drawn" * is_bare
        path = f"{_MODELS}/{self._project.model_stem(name)}{variant}.tscn"
        if path not in self._project.bundle.entries:
            scene = TextScene(name, _MODELS)
            scene.root |= metadata(lod=encode(model.lod))
            self._add_levels(scene, name, scaled(model, scale))
            if is_solid and (shapes := self.shapes.of(scene, name)):
                body = scene.add(ROOT, "Body", "StaticBody3D")
                for shape, matrix in shapes:
                    place = {"transform": matrix_transform(matrix), "shape": shape}
                    scene.add(body, "Shape", "CollisionShape3D", place)
            self._project.add_scene(path, scene)
        return path

    def shadows(self, name: str) -> dict[str, Any]:
        """As properties of a node that draws it."""
        return {"cast_shadow": 0} if name in self._project.given.level.lighting.shadowless else {}

    def _add_levels(self, scene: TextScene, name: str, model: Model) -> None:
        meshes = self.meshes[name]
        # Godot measures to the middle of the bounds, which this puts on the placement's point.
        box = {"custom_aabb": numbers("AABB", [-meshes.reach, 2 * meshes.reach])}
        for index, path in enumerate(meshes.paths):
            node = scene.add(ROOT, f"Level{index}", scene.file("PackedScene", path))
            own = ranges(model, index, f"{node}/{NODE_NAME}", f"Level{index + 1}/{NODE_NAME}")
            if (own := (box | own if own else {}) | self.shadows(name)) and meshes.reach.any():
                scene.change(node, NODE_NAME, own)

    def _add_rigged(self, name: str, files: MeshFiles) -> str:
        """With its bones and clips."""
        given, stem = self._project.given, f"{self._project.model_stem(name)}.rigged"
        model, scene = given.level.models[name], TextScene(name, _MODELS)
        mesh = files.add(stem, given.model(model.url), has_godot_lods=True)
        place = {"transform": matrix_transform(given.pivot(model))}
        scene.add(ROOT, NODE_NAME, scene.file("PackedScene", mesh), place)
        return self._project.add_scene(f"{_MODELS}/{stem}.tscn", scene)

    def _warn_of_materials(self, name: str) -> None:
        given = self._project.given
        if lost := list(unread_features(given.model(given.level.models[name].url))):
            cause = f"Godot draws this model's materials without {' or '.join(lost)}"
            given.warnings.append(Problem("warning", name, cause, "Accept that, or do without"))


def ranges(model: Model, index: int, node: str, farther: str) -> dict[str, Any]:
    """A level shows while the next is too close to. So there is hysteresis, and never a gap.

    With a margin on both sides of a boundary, Godot shows neither level to a camera that starts
    inside it.
    """
    if model.variants is None:
        return {}
    lods, hysteresis = model.variants.levels, max(0.0, model.variants.hysteresis)
    found: dict[str, Any] = {}
    if index and (begin := lods[index - 1].max_distance):
        found["visibility_range_begin"] = begin
        found["visibility_range_begin_margin"] = hysteresis
    if index + 1 < len(lods) and (end := lods[index].max_distance):
        found["visibility_range_end"] = end + hysteresis
        found["visibility_parent"] = node_path(node, farther)
    return found
