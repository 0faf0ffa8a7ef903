"""What a level that collides by meshes holds, beside its models' boxes."""

from dataclasses import field

from engine_runtime.errors import InputError
from engine_runtime.records import Point3, Record

from .models import Box
from .placements import Placements

STEEPEST_LIMIT = 85.0


class CollisionMesh(Record):
    """A file of triangles in the space of a placement."""

    url: str
    # Scattered and instanced copies that are scaled less than this are walked through.
    passable_below: float | None = None
    convex: bool | None = None  # Each connected part is a convex hull, and is solid throughout.


class FittedBoxes(Record):
    """All that is solid, compiled for an engine that knows only upright boxes."""

    boxes: dict[str, tuple[Box, ...]] = field(default_factory=dict)  # By model.
    # Each stands in for the instance of its id, if there is one. Its model may have only boxes.
    placements: Placements = field(default_factory=Placements.empty)


class MeshCollision(Record):
    meshes: dict[str, CollisionMesh] = field(default_factory=dict)  # By model.
    placements: Placements = field(default_factory=Placements.empty)  # Solid, and never drawn.
    slope_limit: float = 45.0  # In degrees.
    fitted: FittedBoxes | None = None  # Play then uses these, and the engine's own walker.

    def __post_init__(self) -> None:
        if not 0 <= self.slope_limit <= STEEPEST_LIMIT:
            cure = f"Write a number of degrees from 0 to {STEEPEST_LIMIT:g}"
            raise InputError("slopeLimit", f"Found {self.slope_limit:g}", cure)


class Viewpoint(Record):
    """The scene's camera, below which a level with no spawn starts."""

    position: Point3
    rotation_y: float = 0.0
