"""Tells when the player enters and leaves a trigger volume."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import field

import numpy as np

from engine_runtime.collision.solids import HEIGHT
from engine_runtime.level.document import Volume
from engine_runtime.play.events import VolumeEntered, VolumeLeft
from engine_runtime.play.state import State
from engine_runtime.play.system import HudLine, Phase, Readout, System
from engine_runtime.records import Json, Point3, Record, decode, encode

from .flight import Flight

_DEFAULT_SIZE = 5.0
_NEIGHBOURHOOD = 16.0  # How far the player goes before the volumes within reach are listed again.


def half_extents(volume: Volume) -> Point3:
    if volume.shape == "box":
        return volume.half_extents.point if volume.half_extents else (_DEFAULT_SIZE,) * 3
    radius = _DEFAULT_SIZE if volume.radius is None else volume.radius
    if volume.shape == "sphere" or volume.height is None:
        return radius, radius, radius
    return radius, volume.height / 2, radius


def touches(volume: Volume, feet: Point3, height: float = HEIGHT) -> bool:
    """Whether the upright line from the feet to the head meets the volume."""
    centre, (width, tall, depth) = volume.center, half_extents(volume)
    x, z = abs(feet[0] - centre.x), abs(feet[2] - centre.z)
    y = max(feet[1] - centre.y, centre.y - feet[1] - height, 0.0)
    if volume.shape == "box":
        return x <= width and y <= tall and z <= depth
    if volume.shape == "cylinder":
        return math.hypot(x, z) <= width and y <= tall
    return math.hypot(x, y, z) <= width


class _Visits(Record):
    inside: tuple[str, ...] = ()
    entered: dict[str, int] = field(default_factory=dict)


class Volumes(System):
    name = "volumes"
    phase = Phase.AFTER_MOVEMENT

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._volumes = state.level.document.volumes
        self._by_id = {volume.id: volume for volume in self._volumes}
        self._centres = np.array([volume.center.point for volume in self._volumes])[:, ::2]
        self._reaches = np.array(list(map(half_extents, self._volumes)))[:, ::2] + _NEIGHBOURHOOD
        self._listed_at = (math.inf, math.inf)
        self._near: list[Volume] = []
        self.inside: tuple[str, ...] = ()  # Ids, in the level's order.
        self._entered: dict[str, int] = {}

    def tick(self, dt: float) -> None:
        if self.state.carrier == Flight.name:
            return
        feet = self.state.player.position
        if math.dist(self._listed_at, feet[::2]) >= _NEIGHBOURHOOD:
            self._listed_at = feet[0], feet[2]
            near = (np.abs(self._centres - self._listed_at) <= self._reaches).all(axis=1)
            self._near = [self._volumes[index] for index in np.flatnonzero(near)]
        before, now = self.inside, tuple(item.id for item in self._near if touches(item, feet))
        if now == before:
            return
        self.inside = now
        for identifier in before:
            if identifier not in now:
                self.state.emit(VolumeLeft(self._by_id[identifier]))
        for identifier in now:
            if identifier not in before:
                self._entered[identifier] = self._entered.get(identifier, 0) + 1
                self.state.emit(VolumeEntered(self._by_id[identifier]))

    def snapshot(self) -> Json:
        return encode(_Visits(inside=self.inside, entered=self._entered))

    def restore(self, saved: Json) -> None:
        visits = decode(_Visits, saved)
        self.inside = tuple(identifier for identifier in visits.inside if identifier in self._by_id)
        self._entered = dict(visits.entered)

    def readings(self) -> Mapping[str, Readout]:
        return {
            "in": lambda identifier: self._by_id[identifier].id in self.inside,
            "entered": lambda identifier: self._entered.get(self._by_id[identifier].id, 0),
        }

    def hud(self) -> Iterable[HudLine]:
        return [HudLine("World", "Inside", self.state.level.name_of(key)) for key in self.inside]


def start_volumes(state: State) -> Volumes | None:
    return Volumes(state) if state.level.document.volumes else None
