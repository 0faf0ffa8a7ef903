"""The questions that anything which moves, shoots or listens may ask of what is solid."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from engine_runtime.ground.ground import Ground
from engine_runtime.records import Floats, Point3

from .carried import Carried

# A person's body, in metres.
RADIUS = 0.3
HEIGHT = 1.8
CROUCHED_HEIGHT = 1.2


class Obstacle(NamedTuple):
    """An upright box. Of a mesh, it is the upright line through the part that is in the way."""

    order: int  # Where the rules depend on the order of boxes, this is it.
    id: str  # The instance's.
    min_x: float
    min_y: float
    min_z: float
    max_x: float
    max_y: float
    max_z: float

    def way_out(self, x: float, z: float, radius: float) -> tuple[float, float]:
        """The shortest move over the ground that takes a circle out of it."""
        out_x = x - max(self.min_x, min(self.max_x, x))
        out_z = z - max(self.min_z, min(self.max_z, z))
        if distance := math.hypot(out_x, out_z):
            part = max(0, radius - distance) / distance
            return out_x * part, out_z * part
        sides = [(self.min_x - radius - x, 0.0), (self.max_x + radius - x, 0.0)]
        sides += [(0.0, self.min_z - radius - z), (0.0, self.max_z + radius - z)]
        return min(sides, key=lambda move: abs(move[0] + move[1]))


class RayHit(NamedTuple):
    id: str
    distance: float
    point: Point3
    normal: Point3  # Towards the ray; zero for a ray that starts inside a box.
    is_from_behind: bool = False  # It met the back of a triangle.


class Solids(Protocol):
    """Only `sweep` heeds the ground. The rest answer for what stands on it."""

    ground: Ground  # With no terrain, a level that collides by meshes has it far below everything.
    bounds: tuple[Point3, Point3] | None  # The least and the greatest corner. None if empty.

    def floor(
        self, x: float, z: float, *, lowest: float, highest: float, radius: float = 0.0
    ) -> float:
        """The highest floor up to `highest` that carries a body of that radius, or `lowest`."""
        ...

    def sweep(self, start: Point3, x: float, z: float, climb: float) -> float | None:
        """The floor where a person's straight step ends, or None if the way is barred."""
        ...

    def within(
        self, x: float, z: float, radius: float, low: float, high: float
    ) -> Sequence[Obstacle]:
        """The walls between two heights that touch a circle, or the corners of its square."""
        ...

    def ray(
        self, origin: Point3, direction: Point3, limit: float, ignore: Collection[str] = ()
    ) -> RayHit | None:
        """The first thing within `limit` metres. `ignore` holds ids of instances."""
        ...

    def faces(self, low: Point3, high: Point3) -> Floats:
        """(faces, corners, 3), to draw what touches a box."""
        ...

    def loosen(self, carriers: Mapping[str, int]) -> Carried:
        """From now on those instances stand wherever the answer is moved. Movers' numbers by id."""
        ...
