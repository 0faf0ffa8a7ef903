"""What glows in play: banks and hazards, shots, the arc of a throw and the targets' health."""

import math
from collections.abc import Iterator

import numpy as np

from blender_addon.game_view.moving_instances import MovingInstances, Showing, turned
from blender_addon.game_view.view import Frame, ViewContext
from engine_runtime.level.gameplay.game_loop import Bank, Hazard
from engine_runtime.play.camera import Camera
from engine_runtime.play.game_loop.arena import Flash
from engine_runtime.play.game_loop.geometry import added, between, scaled
from engine_runtime.play.game_loop.system import GameLoopSystem
from engine_runtime.play.player.volumes import half_extents
from engine_runtime.records import Floats, Point3

from .stand_ins import glow_mesh

_CAPACITY = 512
_LASTS = {"streak": 0.1, "burst": 0.4, "hit": 0.15}
_GREEN, _RED, _FIRE, _PALE = "#2fe06a", "#ff2a1a", "#ff9a2a", "#fff2c4"
_VEIL = 0.25
_LEVEL_GAZE = 0.08  # Radians. Looking straight ahead, an arc would only be in the way.
_BAR_WIDTH = 0.45


class Glows:
    def __init__(self, context: ViewContext, loop: GameLoopSystem) -> None:
        self._state, self._loop, settings = context.game.state, loop, loop.settings
        capacity = _CAPACITY + len(settings.banks + settings.hazards)
        self._instances = MovingInstances(context, "Effect", capacity, shadows=False)
        parts: list[Bank | Hazard] = [*settings.banks, *settings.hazards]
        self._volumes = [(part, self._volume(part)) for part in parts]
        self._spark, self._beam = self._look("sphere", _PALE), self._look("box", _PALE)
        self._fireball = self._look("sphere", _FIRE, 0.45)
        self._disc = self._look("cylinder", _PALE, _VEIL)
        self._bar = self._look("box", _RED)

    def update(self, frame: Frame) -> None:
        loop, camera = self._loop, frame.camera
        showings = [showing for part, showing in self._volumes if loop.applies(part)]
        for flight in loop.abilities.ballistics.flights:
            if flight.travelled > 1:  # Nearer, it would fill the view.
                showings.append(Showing(self._spark, flight.position, _even(0.13)))
        for flash in loop.arena.flashes:
            if 0 <= (part := (self._state.seconds - flash.at) / _LASTS[flash.kind]) < 1:
                showings += self._flash(flash, part)
        self._instances.show([*showings, *self._arc(), *self._health_bars(camera)], frame)

    def _look(self, shape: str, colour: str, alpha: float = 1.0) -> int:
        return self._instances.stand_in(glow_mesh, shape, colour, alpha)

    def _volume(self, part: Bank | Hazard) -> Showing:
        volume = self._loop.volumes[part.volume]
        look = self._look(volume.shape, _GREEN if isinstance(part, Bank) else _RED, _VEIL)
        return Showing(look, volume.center.point, np.diag(half_extents(volume)))

    def _hand(self) -> Point3:
        """From the eyes to where a shot seems to start. A line from the eyes looks like a dot."""
        return added(scaled(self._state.camera.right, 0.3), (0, -0.25, 0))

    def _flash(self, flash: Flash, part: float) -> Iterator[Showing]:
        if flash.kind == "burst":
            yield Showing(self._fireball, flash.point, _even(flash.size * math.sqrt(part)))
        elif flash.kind == "hit":
            yield Showing(self._fireball, flash.point, _even(0.9 if flash.crit else 0.5))
        else:
            is_first = math.dist(flash.point, self._state.eye.position) < 1
            start = added(flash.point, self._hand()) if is_first else flash.point
            (x, y, z), length = between(start, flash.end)
            basis = turned(math.atan2(x, z), math.atan2(y, math.hypot(x, z)))
            middle = scaled(added(start, flash.end), 0.5)
            yield Showing(self._beam, middle, basis * (0.008, 0.008, length / 2))
            yield Showing(self._spark, flash.end, _even(0.08))

    def _arc(self) -> Iterator[Showing]:
        on_foot = self._state.carrier is None and self._loop.runs.is_open
        is_aiming = on_foot and abs(self._state.pitch) > _LEVEL_GAZE
        if not (found := self._loop.abilities.arc() if is_aiming else None):
            return
        (ability, points), hand = found, self._hand()
        for index, point in enumerate(points[2:], 2):
            size = 0.012 + 0.0022 * math.dist(point, points[0])
            yield Showing(
                self._spark, added(point, scaled(hand, 1 - index / len(points))), _even(size)
            )
        splash = ability.shot.contact.splash if ability.shot else None
        radius = min(1.0, splash.radius) if splash else 0.4
        yield Showing(self._disc, points[-1], np.diag((radius, 0.06, radius)))

    def _health_bars(self, camera: Camera) -> Iterator[Showing]:
        arena, facing = self._loop.arena, turned(camera.heading)
        for shape in arena.standing():
            part = arena.lives[shape.id].health / arena.full_health(arena.targets[shape.id])
            if part < 1:
                middle = added(shape.foot, (0, shape.height + 0.25, 0))
                yield Showing(self._beam, middle, facing * (_BAR_WIDTH + 0.02, 0.06, 0.01))
                middle = added(middle, scaled(camera.right, (part - 1) * _BAR_WIDTH))
                yield Showing(self._bar, middle, facing * (_BAR_WIDTH * part, 0.04, 0.02))


def _even(size: float) -> Floats:
    return np.eye(3) * size
