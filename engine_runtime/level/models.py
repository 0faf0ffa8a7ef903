"""Model configs in the engine's own shape, and the boxes that they collide as."""

from typing import Literal

from engine_runtime.records import Point3, Record

from .environment import Bounds


class VariantLod(Record):
    url: str
    max_distance: float | None = None


class Variants(Record):
    """Levels of detail, near to far."""

    levels: tuple[VariantLod, ...]
    hysteresis: float = 6.0


class Centre(Record):
    x: float
    z: float


class Dims(Record):
    """The model's bounding box before scaling."""

    footprint: Bounds
    center: Centre
    min_y: float
    max_y: float | None = None

    @property
    def corners(self) -> tuple[Point3, Point3]:
        """The least and the greatest. Without `max_y` the box has no height."""
        x, z, half_w, half_d = (
            self.center.x,
            self.center.z,
            self.footprint.w / 2,
            self.footprint.d / 2,
        )
        top = self.min_y if self.max_y is None else self.max_y
        return (x - half_w, self.min_y, z - half_d), (x + half_w, top, z + half_d)


class CharacterLod(Record):
    full_rate_distance: float | None = None
    half_rate_distance: float | None = None
    crowd_distance: float | None = None
    crowd_hysteresis: float | None = None
    crowd_capacity: float | None = None


class Model(Record):
    url: str
    scale: float = 1.0
    y: float = 0.0
    target_height: float | None = None
    anchor: Literal["center", "origin"] = "center"
    dims: Dims | None = None
    variants: Variants | None = None
    lod: CharacterLod | Literal[False] | None = None

    @property
    def urls(self) -> tuple[str, ...]:
        """One for each level of detail."""
        return tuple(lod.url for lod in self.variants.levels) if self.variants else (self.url,)


class Box(Record):
    """A collision box in the space of a placement."""

    center: Point3
    half_extents: Point3
    rotation_y: float = 0.0
