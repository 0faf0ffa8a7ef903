"""Pickups, loot and targets in play."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import compress

import bpy
import numpy as np

from blender_addon.game_view.moving_instances import MovingInstances, Showing, turned
from blender_addon.game_view.view import Frame, View, ViewContext, ViewHit
from engine_runtime.level.gameplay.game_loop import Target
from engine_runtime.lod.triangle_counts import Node
from engine_runtime.play.game_loop.geometry import added
from engine_runtime.play.game_loop.pickups import MOST_LOOT
from engine_runtime.play.game_loop.system import GameLoopSystem

from .effects import Glows
from .stand_ins import barrel_mesh, coin_mesh, dummy_mesh, gem_mesh

_SPIN = 2.0
_BOB = 0.08


class LoopView(View):
    def __init__(self, context: ViewContext, loop: GameLoopSystem) -> None:
        super().__init__(context)
        self._loop, settings = loop, loop.settings
        drops = [drop for table in settings.loot for drop in table.drops if drop.item]
        capacity = len(settings.pickups) + len(settings.targets) + MOST_LOOT * bool(drops)
        self._instances = MovingInstances(context, "Pickup or Target", max(1, capacity))
        self._effects = Glows(context, loop)
        for drop in drops:
            self._look(drop.model, gem_mesh)
        self._bases = np.array([turned(item.rotation_y) * item.scale for item in settings.pickups])
        for pickup in settings.pickups:
            self._look(pickup.model, coin_mesh)
        for target in settings.targets:
            self._target_look(target)

    def update(self, frame: Frame) -> None:
        eye, reach = frame.camera.position, frame.draw_distance
        self._instances.show(
            [item for item in self._showings() if math.dist(eye, item.position) < reach], frame
        )
        self._effects.update(frame)

    def drawn(self) -> Iterable[Node]:
        return self._instances.drawn()

    def pick(self, hit: ViewHit) -> str | None:
        return self._instances.pick(hit)

    def _showings(self) -> Iterator[Showing]:
        loop, seconds = self._loop, self.context.game.state.seconds
        spin, bob = turned(seconds * _SPIN), (0, _BOB * (1 + math.sin(seconds * _SPIN)), 0)
        if loop.runs.is_open:
            spun = zip(loop.pickups.all, spin @ self._bases.reshape(-1, 3, 3), strict=True)
            for pickup, basis in compress(spun, loop.pickups.present):
                look = self._look(pickup.model, coin_mesh)
                yield Showing(look, added(pickup.position, bob), basis, pickup.id)
            for loot in loop.pickups.loot:
                look = self._look(loot.model, gem_mesh)
                yield Showing(look, added(loot.position, bob), spin)
        for shape in loop.arena.standing():
            target = loop.arena.targets[shape.id]
            basis = turned(target.rotation_y) * target.scale
            yield Showing(self._target_look(target), target.position, basis, target.id)

    def _target_look(self, target: Target) -> int:
        return self._look(target.model, barrel_mesh if target.blast else dummy_mesh)

    def _look(self, model: str | None, stand_in: Callable[..., bpy.types.Mesh]) -> int:
        look = self._instances.model(model)
        return self._instances.stand_in(stand_in) if look is None else look


def start_loop_view(context: ViewContext) -> LoopView | None:
    loop = context.game.system(GameLoopSystem)
    return LoopView(context, loop) if loop else None
