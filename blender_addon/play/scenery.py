"""The terrain, roads and water."""

from collections.abc import Iterable

from engine_runtime.play.budget import level_surfaces, surface_node
from engine_runtime.world.attribution import Node

from ..core.surfaces import surface_mesh
from .view import Hit, Stage, View


class Scenery(View):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._nodes: dict[int, Node] = {}
        for surface in level_surfaces(stage.loaded.level):
            obj = stage.add(surface.name, surface_mesh(surface, stage.space))
            obj.visible_shadow = surface.name == "Terrain"
            self._nodes[obj.session_uid] = surface_node(surface)

    def drawn(self) -> Iterable[Node]:
        return self._nodes.values()

    def pick(self, hit: Hit) -> str | None:
        node = self._nodes.get(hit.object.session_uid)
        return node.name if node else None
