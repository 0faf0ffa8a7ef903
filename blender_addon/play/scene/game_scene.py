"""A game as a scene that EEVEE can draw."""

import math
from contextlib import ExitStack
from dataclasses import dataclass

from blender_addon.core.display.scratch import ScratchScene
from blender_addon.core.space import blender_directions
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.game_view.view import Frame, View, ViewContext, ViewHit
from blender_addon.ground.preview import Previewed
from blender_addon.models.meshes.meshes import ModelMeshes
from engine_runtime.level import LoadedLevel
from engine_runtime.lod.triangle_counts import Attribution, Node, attribute_triangles
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.play.movers.system import Movers
from engine_runtime.records import Point3

from .haze import Haze
from .lights import light
from .movers import MoversView
from .props import Props
from .quality import RenderQuality
from .registry import VIEWS
from .scenery import SceneryView


@dataclass(frozen=True)
class Picked:
    name: str
    id: str
    point: Point3
    distance: float


class GameScene:
    """Leaves nothing behind once closed, or if building it fails."""

    def __init__(
        self,
        loaded: LoadedLevel,
        game: Game,
        quality: RenderQuality,
        *,
        live: bool,
        ground: Previewed | None = None,
    ) -> None:
        with ExitStack() as undo:
            self._scratch = ScratchScene("Fieldwalk Play")
            self.scene, self.making = undo.enter_context(self._scratch), self._scratch.making
            with self.making():
                meshes = ModelMeshes(loaded)
                undo.callback(meshes.close)
                if not live:
                    meshes.wait()
                self.context = context = ViewContext(self.scene, loaded, game, meshes, live)
                lights = light(context)
                self._haze = Haze(loaded, game.state.world.lighting)
                undo.callback(self._haze.close)
                self.set_quality(quality)
                self.props = Props(context, self._haze, quality.draw_distance)
                self.views: list[View] = [SceneryView(context, ground, self._haze), self.props]
                if movers := game.system(Movers):
                    self.views.append(MoversView(context, movers, self.props, lights))
                for make in VIEWS:
                    if view := make(context):
                        undo.callback(view.close)
                        self.views.append(view)
            self._cover_with_haze()
            self._undo = undo.pop_all()

    def close(self) -> None:
        self._undo.close()

    def set_quality(self, quality: RenderQuality) -> None:
        self.quality = quality
        quality.apply(self.scene)
        self._haze.reach(quality.draw_distance)

    def update(self, camera: Camera, *, alpha: float = 1.0, paused: bool = False) -> None:
        with self.making():
            self._haze.poll(wait=not self.context.live)
            ready = frozenset(self.context.meshes.poll())
            frame = Frame(camera, self.quality.draw_distance, alpha, paused, ready)
            for view in self.views:
                view.update(frame)
        world = self.context.game.state.world  # A tile may have turned out to be damaged.
        for problem in (*self.context.meshes.problems, *self._haze.problems, *world.problems):
            self.context.game.state.report(problem)
        if ready:
            self._cover_with_haze()

    def attribution(self, limit: int) -> Attribution:
        nodes = [node for view in self.views for node in view.drawn()]
        return attribute_triangles(Node(children=nodes), limit)

    def pick(self, camera: Camera) -> Picked | None:
        """The authored thing in the middle of the view."""
        space = self.context.space
        found, location, _, _, obj, matrix = self.scene.ray_cast(
            evaluated_depsgraph(self.scene),
            space.location(camera.position),
            blender_directions(camera.forward),
            distance=self.quality.draw_distance,
        )
        if not found:
            return None
        hit = ViewHit(obj.original, space.point(matrix.translation), space.point(location))
        identifier = next(filter(None, (view.pick(hit) for view in self.views)), None)
        if identifier is None:
            return None
        distance = math.dist(hit.point, camera.position)
        return Picked(
            self.context.loaded.level.name_of(identifier), identifier, hit.point, distance
        )

    def _cover_with_haze(self) -> None:
        with self.making():
            for obj in self._scratch.own("objects"):
                if obj.type == "MESH":
                    self._haze.cover(obj)
