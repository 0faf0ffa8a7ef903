"""The weights of ambience zones, for any number of listeners at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine_runtime.level.audio import MeshShape, SphereShape, Zone
from engine_runtime.records import Floats

from .enclosure import Enclosure

ACTIVE_ABOVE = 0.01


@dataclass(frozen=True)
class ZoneField:
    """Zones as rounded boxes: a sphere is a point with a radius, and a box has no radius."""

    low: Floats  # (3, zones), because reducing over the first axis is the quick way.
    high: Floats
    radius: Floats
    crossfade: Floats
    meshes: dict[int, Enclosure] = field(default_factory=dict)  # By zone. Its box bounds each.

    @classmethod
    def of(cls, zones: Sequence[Zone]) -> "ZoneField":
        columns = np.array([_row(zone) for zone in zones], dtype=np.float64).reshape(-1, 8).T.copy()
        shapes = enumerate(zone.shape for zone in zones)
        meshes = {n: Enclosure(it.corners) for n, it in shapes if isinstance(it, MeshShape)}
        return cls(columns[:3], columns[3:6], columns[6], columns[7], meshes)

    @classmethod
    def joined(cls, fields: Sequence["ZoneField"]) -> "ZoneField":
        """With each mesh as its box."""
        parts = [(it.low, it.high, it.radius, it.crossfade) for it in fields]
        low, high, radius, fade = (np.concatenate(it, axis=-1) for it in zip(*parts, strict=True))
        return cls(low, high, radius, fade)

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box outside which nothing is heard."""
        reach = self.radius + np.fmax(self.crossfade, 0)
        return (self.low - reach).min(axis=1), (self.high + reach).max(axis=1)

    def subset(self, chosen: NDArray[np.intp]) -> "ZoneField":
        meshes = {n: self.meshes[it] for n, it in enumerate(chosen.tolist()) if it in self.meshes}
        low, high = self.low[:, chosen], self.high[:, chosen]
        return ZoneField(low, high, self.radius[chosen], self.crossfade[chosen], meshes)

    def distances(self, points: ArrayLike) -> Floats:
        """(points, zones) signed distances, positive inside and -inf where there is none.

        Well beyond a mesh's fade, the distance is that to its box.
        """
        listeners = np.asarray(points, dtype=np.float64).reshape(-1, 3).T[:, :, None]
        with np.errstate(invalid="ignore", over="ignore"):
            below = self.low[:, None] - listeners
            beyond = np.where(below > 0, below, np.maximum(below, listeners - self.high[:, None]))
            overshoot = np.maximum(beyond, 0)
            outside = np.sqrt((overshoot * overshoot).sum(axis=0))
            signed = self.radius - outside - np.minimum(beyond.max(axis=0), 0)
        for zone, mesh in self.meshes.items():
            if (is_near := signed[:, zone] > -abs(self.crossfade[zone]) - 1).any():
                signed[is_near, zone] = mesh.depths(listeners[:, is_near, 0].T)
        return np.fmax(signed, -np.inf)  # fmax turns NaN into its other argument.

    def weights(self, points: ArrayLike) -> Floats:
        """(points, zones) weights, which add up to 1 at most."""
        return shared_out(self.raw_weights(self.distances(points)))

    def raw_weights(self, signed: Floats) -> Floats:
        with np.errstate(all="ignore"):
            faded = np.fmin(np.fmax(0.5 + signed / (2 * self.crossfade), 0), 1)
        return np.where(self.crossfade > 0, faded, signed >= 0) * (signed < np.inf)

    def within(self, point: ArrayLike, margin: float) -> NDArray[np.intp]:
        """The zones that can be heard anywhere within `margin` of the point."""
        return np.flatnonzero(self.distances(point)[0] >= -np.fmax(self.crossfade, 0) - margin)


def shared_out(raw: Floats) -> Floats:
    return raw / np.maximum(raw.sum(axis=1, keepdims=True), 1)


def _row(zone: Zone) -> tuple[float, ...]:
    shape = zone.shape
    if isinstance(shape, SphereShape):
        radius = shape.radius if shape.radius > 0 else -np.inf
        return *shape.center, *shape.center, radius, zone.crossfade
    if isinstance(shape, MeshShape):
        points = shape.corners.reshape(-1, 3)
        return *points.min(axis=0), *points.max(axis=0), 0.0, zone.crossfade
    return *shape.min, *shape.max, 0.0, zone.crossfade
