"""Every instance of the level, at its level of detail."""

import math
from collections.abc import Iterable

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.display.instancer import Instancer, Points
from blender_addon.core.display.materials import plain_material
from blender_addon.game_view.view import Frame, View, ViewContext, ViewHit
from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.lod.detail import Batch, Detail, Look
from engine_runtime.lod.triangle_counts import Node
from engine_runtime.records import Floats, Point3

from .haze import Haze

TINTS = ("#4fb860", "#f0cf45", "#ee8434", "#d9453f", "#b05ad0", "#4f86e0")
_SPECK = 1e-5


class Props(View):
    def __init__(self, context: ViewContext, haze: Haze, draw_distance: float) -> None:
        super().__init__(context)
        state, self._haze = context.game.state, haze
        self.detail = Detail(state.level, state.instances, draw_distance, state.world.tiled)
        for problem in self.detail.problems:
            state.report(problem)
        self.tinted = False
        self._shadowless = state.level.lighting.shadowless
        self._triangles: dict[str, int] = {}
        self._materials: dict[str, bpy.types.Material] = {}
        self._nothing = bpy.data.meshes.new("Nothing")
        self._instancer = Instancer("Prop", context.add)
        self._show_looks()
        self._points: dict[int, Points] = {}  # By batch.
        self._add_points(self.detail.likely_batches)
        self._tiles_at_once = math.inf  # Before the first frame, and for stills.
        self._specks: Points | None = None

    def update(self, frame: Frame) -> None:
        if frame.ready:
            self._show_looks()
        if frame.draw_distance != self.detail.draw_distance:
            self.detail.draw_distance = frame.draw_distance
            self._add_points(self.detail.likely_batches)
        for index in self.detail.take_in(frame.camera.position, self._tiles_at_once):
            if index in self._points:
                self._points[index].fill(self._matrices(self.detail.batches[index]))
            else:
                self._add_points([index])
        self._tiles_at_once = 1 if self.context.live else math.inf
        self.follow(frame.camera.position)

    def follow(self, eye: Point3) -> None:
        for index in self.detail.update(eye):
            self._points[index].pick(self.detail.batches[index].looks)

    def carry(self, positions: Floats, bases: Floats, eye: Point3) -> None:
        """Move the instances that movers carry."""
        self.detail.carry(positions)
        self.follow(eye)
        matrices = self.context.space.matrices(positions, bases)
        self._points[len(self.detail.batches) - 1].move(self.detail.batches[-1].looks, matrices)

    def show_every_look(self, shown: bool) -> None:
        """As specks, so that the shaders of what is still out of range are compiled."""
        picks = np.arange(len(self.detail.looks), dtype=np.int32)
        if self._specks is None:
            speck = np.diag([_SPECK, _SPECK, _SPECK, 1])
            self._specks = self._instancer.add_points(np.tile(speck, (len(picks), 1, 1)))
        self._specks.pick(picks if shown else np.full_like(picks, -1))

    def tint(self, tinted: bool) -> None:
        self.tinted = tinted
        for look, obj in zip(self.detail.looks, self._instancer.choices, strict=True):
            self._dress(obj, look)

    def drawn(self) -> Iterable[Node]:
        return self.detail.drawn(self._triangles.__getitem__)

    def pick(self, hit: ViewHit) -> str | None:
        if hit.object not in self._instancer.choices:
            return None
        index, found = self._instancer.choices.index(hit.object), []
        shift, ids = (
            self.context.space.points(hit.object.location),
            self.context.game.state.instances.ids,
        )
        for batch in self.detail.batches:
            if len(own := np.flatnonzero(batch.looks == index)):
                origins = batch.positions.T[own] + batch.bases[own] @ shift
                gaps = np.linalg.norm(origins - hit.origin, axis=1)
                row = batch.rows[own[gaps.argmin()]]
                found.append((gaps.min(), batch.tile.id_of(row) if batch.tile else ids[row]))
        return min(found)[1] if found else None

    def _add_points(self, batches: list[int]) -> None:
        """A new object stalls Blender, so they are made early. Each slows every update too."""
        for index in (it for it in batches if it not in self._points):
            matrices = self._matrices(self.detail.batches[index])
            self._points[index] = self._instancer.add_points(matrices)

    def _matrices(self, batch: Batch) -> Floats:
        return self.context.space.matrices(batch.positions.T, batch.bases)

    def _show_looks(self) -> None:
        """A level that is still being baked shows the one before it meanwhile."""
        mesh, choices = self._nothing, self._instancer.choices
        for index, look in enumerate(self.detail.looks):
            mesh = self.context.meshes.mesh(look.url) or (mesh if look.lod else self._nothing)
            if index == len(choices):
                self._instancer.add_choice(mesh)
            elif choices[index].get("source") == mesh.session_uid:
                continue
            self._show(choices[index], look, mesh)

    def _show(self, obj: bpy.types.Object, look: Look, mesh: bpy.types.Mesh) -> None:
        obj["source"] = mesh.session_uid
        if not mesh.materials:  # Haze and tints need a slot.
            mesh = mesh.copy()
            mesh.materials.append(None)
        obj.data, obj.visible_shadow = mesh, look.model not in self._shadowless
        self._triangles[look.url] = len(mesh.loops) - 2 * len(mesh.polygons)
        model, space = self.context.game.state.level.models[look.model], self.context.space
        measured = None
        if model.target_height is not None and len(mesh.vertices):
            points = space.points([vertex.co for vertex in mesh.vertices])
            measured = tuple(points.min(axis=0)), tuple(points.max(axis=0))
        matrix = model_matrix(model, measured)
        obj.matrix_world = Matrix(space.matrices(matrix[:3, 3], matrix[:3, :3]).tolist())
        self._dress(obj, look)

    def _dress(self, obj: bpy.types.Object, look: Look) -> None:
        for slot, own in zip(obj.material_slots, obj.data.materials, strict=True):
            if self.tinted:
                own = self._plain(TINTS[min(look.lod, len(TINTS) - 1)])
            slot.link, slot.material = "OBJECT", self._haze.copy_of(own or self._plain("#e7e7e7"))

    def _plain(self, colour: str) -> bpy.types.Material:
        if colour not in self._materials:
            self._materials[colour] = plain_material(colour, hex_to_linear(colour))
        return self._materials[colour]
