"""Markers, volumes and paths, in the shape of the engine's scene document."""

from dataclasses import field
from typing import Literal

from engine_runtime.records import Json, Point3, Record

from .environment import Sculpt


class Xyz(Record):
    x: float
    y: float
    z: float

    @classmethod
    def of(cls, point: Point3) -> "Xyz":
        return cls(x=point[0], y=point[1], z=point[2])

    @property
    def point(self) -> Point3:
        return self.x, self.y, self.z


class Item(Record):
    id: str
    color: str | None = None
    parent_id: str | None = None
    locked: bool | None = None
    hidden: bool | None = None
    meta: dict[str, Json] = field(default_factory=dict)


class Marker(Item):
    kind: str
    label: str | None = None
    position: Xyz
    rotation_y: float | None = None
    catalog_id: str | None = None


class Volume(Item):
    kind: str
    label: str | None = None
    shape: Literal["sphere", "cylinder", "box"]
    center: Xyz
    radius: float | None = None
    height: float | None = None
    half_extents: Xyz | None = None


class DocumentPath(Item):
    """A polygon to fill when its kind is `scatter`; otherwise the engine draws it as a ribbon."""

    kind: str
    label: str | None = None
    points: tuple[Xyz, ...]
    width: float | None = None


class Annotation(Item):
    text: str
    position: Xyz


class SceneDocument(Record):
    markers: tuple[Marker, ...] = ()
    volumes: tuple[Volume, ...] = ()
    paths: tuple[DocumentPath, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    terrain: Sculpt | None = None  # Inside a level, the environment holds it instead.
