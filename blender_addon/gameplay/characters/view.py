"""Characters in play: near ones pose a mesh of their own, and far ones are instances."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from blender_addon.game_view.view import Frame, View, ViewContext, ViewHit
from blender_addon.models.files.scene_assets import for_play
from blender_addon.models.meshes.library import ModelLibrary
from engine_runtime.errors import InputError, Problem
from engine_runtime.lod.triangle_counts import CountedMesh, Node
from engine_runtime.play.characters.member import Member
from engine_runtime.play.characters.system import Crowd
from engine_runtime.play.system import HudLine

from .crowd import CrowdInstances
from .posing.posed_model import PosedModel

_PAGE = "Characters"


class CharactersView(View):
    def __init__(self, context: ViewContext, crowd: Crowd) -> None:
        super().__init__(context)
        self.crowds: dict[str, CrowdInstances] = {}
        level, library = context.loaded.level, ModelLibrary(for_play(context.loaded.assets))
        for key, graph in crowd.graphs.items():
            model = level.models[key]
            members = [member for member in crowd.members if member.spec.model == key]
            try:
                posed_model = PosedModel(library, model, graph)
            except InputError as error:
                self._report(members[0], error.cause, error.cure)
                continue
            self.crowds[key] = CrowdInstances(context, crowd, key, members, posed_model)
            for name in (
                sorted(graph.clips.keys() - posed_model.skeleton.tracks.keys()) if graph else ()
            ):
                if graph and graph.clips[name].duration:
                    self._report(members[0], f'Its GLB has no clip "{name}"', "Export it again")

    def update(self, frame: Frame) -> None:
        for crowd in self.crowds.values():
            crowd.update(frame)

    def hud(self) -> Iterator[HudLine]:
        tiers = Counter(tier for crowd in self.crowds.values() for tier in crowd.tiers)
        rigs = f"{tiers['full']} full, {tiers['half']} half, {tiers['quarter']} quarter rate"
        yield HudLine(_PAGE, "Rigs", rigs)
        yield HudLine(_PAGE, "In crowds", str(tiers["crowd"]))

    def drawn(self) -> Iterable[Node]:
        return [
            Node(
                key,
                CountedMesh(key, 3 * crowd.posed_model.triangles, len(crowd.members)),
            )
            for key, crowd in self.crowds.items()
        ]

    def pick(self, hit: ViewHit) -> str | None:
        for crowd in self.crowds.values():
            if crowd.owns(hit.object):
                return min(crowd.members, key=lambda it: math.dist(it.body.position, hit.origin)).id
        return None

    def _report(self, member: Member, cause: str, cure: str) -> None:
        state, key = self.context.game.state, member.spec.id
        state.report(Problem("warning", state.level.name_of(key), cause, cure, key))


def start_characters_view(context: ViewContext) -> CharactersView | None:
    crowd = context.game.system(Crowd)
    return CharactersView(context, crowd) if crowd else None
