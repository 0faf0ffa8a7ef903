"""Turns walking into Footstep events."""

import math

from engine_runtime.errors import InputError, Problem
from engine_runtime.level.environment import Material
from engine_runtime.play.events import Footstep, StepSurface
from engine_runtime.play.state import State
from engine_runtime.play.system import Phase, System
from engine_runtime.records import Json, Point2, Record, decode, encode

from .underfoot import solid_underfoot

_SHORTEST_STRIDE = 0.9
_STRIDE_PER_SPEED = 0.22


def footing(state: State) -> StepSurface:
    """What the player's feet are on, or in."""
    player, ground = state.player, state.ground
    water = ground.water_height(player.x, player.z)
    if water is not None and player.y <= water:
        return "water"
    if ground.openings.tunnel_floor(player.x, player.y, player.z) is not None:
        return "road"
    if player.y - player.lift > ground.firm_height(player.x, player.z) + 1e-6:
        return "prop"
    return "road" if ground.is_on_road(player.x, player.z) else "ground"


def _material(state: State) -> Material:
    x, z = state.player.x, state.player.z
    try:
        if layering := state.world.layering:
            return layering.surface_at(x, z)
    except InputError as error:
        state.report(Problem.of(error))
    return state.ground.material_at(x, z)


def _floor(state: State) -> str:
    if not state.floors or footing(state) == "water":
        return ""
    if under := solid_underfoot(state):
        return state.floors.surface_at(under.point, under.id)
    return state.floors.surface_at(state.player.position, None)


class _StepCount(Record):
    at: Point2
    walked: float
    grounded: bool


class Footsteps(System):
    name = "footsteps"
    phase = Phase.AFTER_MOVEMENT

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._at, self._walked, self._grounded = (state.player.x, state.player.z), 0.0, True

    def tick(self, dt: float) -> None:
        state, player = self.state, self.state.player
        speed = player.speed
        # A wall leaves the speed but not the distance, and a teleport the reverse.
        moved = min(math.dist(self._at, (player.x, player.z)), speed * dt)
        landed = player.grounded and not self._grounded
        self._at, self._grounded = (player.x, player.z), player.grounded
        if state.carrier is not None or not player.grounded:
            return
        self._walked += moved
        if landed or self._walked >= _SHORTEST_STRIDE + _STRIDE_PER_SPEED * speed:
            self._walked = 0.0
            material = _material(state)
            state.emit(Footstep(player.position, material, footing(state), speed, _floor(state)))

    def snapshot(self) -> Json:
        return encode(_StepCount(at=self._at, walked=self._walked, grounded=self._grounded))

    def restore(self, saved: Json) -> None:
        gait = decode(_StepCount, saved)
        self._at, self._walked, self._grounded = gait.at, gait.walked, gait.grounded
