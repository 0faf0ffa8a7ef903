"""What all systems share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..errors import Problem
from ..javascript import is_finite, is_name
from ..level import LoadedLevel
from ..records import Json, Point3
from ..rng import Rng
from ..world.ground import Ground
from ..world.instances import all_instances, missing_models
from ..world.obstacles import Obstacles
from .boxes import RADIUS, Aabb
from .camera import Camera
from .timeline import Timeline
from .walk import CROUCHED_EYE_HEIGHT, EYE_HEIGHT, Walker

_LOOK_AHEAD = 1.0  # Metres that the player walks between two queries of the spatial index.


class State:
    def __init__(
        self, loaded: LoadedLevel, seed: str | float | None = None, ground: Ground | None = None
    ) -> None:
        self.level, self.assets = loaded.level, loaded.assets
        self.problems = list(dict.fromkeys([*loaded.problems, *missing_models(self.level)]))
        self.ground = ground or Ground.of(self.level)
        self.instances = all_instances(self.level, self.ground)
        self.obstacles = Obstacles(self.level, self.instances)
        # Each gives more boxes, such as cars, within a distance of an x and a z. They stop only
        # the walker.
        self.moving_boxes: list[Callable[[float, float, float], Iterable[Aabb]]] = []
        # Each gives the feet of more people, whom cars brake for.
        self.people: list[Callable[[], Iterable[Point3]]] = []

        name = self.level.name if is_name(self.level.name) else "game"
        self.seed = f"jg:{name}" if seed is None else seed
        self.rng = Rng.seeded(self.seed)
        self.tick = 0  # Ticks begun.
        self.seconds = 0.0  # Game time at the end of that tick.
        self.timeline = Timeline()

        self.held: frozenset[str] = frozenset()
        self.heading = self.pitch = 0.0  # The aim.
        self.player = Walker()  # Changed in place, never replaced.
        # A system may put a changed copy of `level.player` here, and does so again in `restore`.
        self.walk = self.level.player
        # While a system's name is here, the player does not walk, and that system moves them.
        self.carrier: str | None = None
        self.viewpoint: Camera | None = None  # Seen from instead of the player's eyes.

        self._boxes: list[Aabb] = []
        self._listed = 0.0, 0.0, -1.0  # The middle and the half width of the square that they meet.
        self._listeners: dict[type, list[Callable[[Any], None]]] = {}
        self.respawn()

    @property
    def eye(self) -> Camera:
        """The player's eyes and aim, from which shots start."""
        player = self.player
        height = CROUCHED_EYE_HEIGHT if player.crouched else EYE_HEIGHT
        return Camera((player.x, player.y + height, player.z), self.heading, self.pitch)

    @property
    def camera(self) -> Camera:
        """Where the level is seen and heard from."""
        return self.viewpoint or self.eye

    def aim(self, heading: float | None = None, pitch: float | None = None) -> None:
        if is_finite(heading):
            self.heading = float(heading)
        if is_finite(pitch):
            self.pitch = float(pitch)

    def teleport(self, position: Sequence[float], heading: float | None = None) -> None:
        """Put the player's feet at a point, or on the ground if that is higher."""
        x, y, z = position
        self.player.place((x, max(y, self.ground.height(x, z)), z))
        self.aim(heading)
        self.player.heading = self.player.facing = self.heading

    def respawn(self) -> None:
        self.pitch = 0.0
        if spawn := self.level.spawn:
            self.teleport(spawn.position.point, spawn.rotation_y or 0.0)
        else:
            self.teleport((0.0, self.ground.height(0.0, 0.0), 0.0), 0.0)

    def boxes_near(self, x: float, z: float, distance: float) -> list[Aabb]:
        """All that a walker can touch after moving that far along each axis, and perhaps more."""
        reach = distance + RADIUS + 1e-6
        listed_x, listed_z, listed_reach = self._listed
        if max(abs(x - listed_x), abs(z - listed_z)) + reach > listed_reach:
            self._listed = x, z, reach + _LOOK_AHEAD
            self._boxes = [box[2:] for box in self.obstacles.near(*self._listed)]
        boxes = self._boxes.copy()
        for near in self.moving_boxes:
            boxes += near(x, z, reach)
        return boxes

    def listen[Event](self, kind: type[Event], listener: Callable[[Event], None]) -> None:
        self._listeners.setdefault(kind, []).append(listener)

    def emit(self, event: object) -> None:
        """Call, now, those who listen for this class of event."""
        for listener in self._listeners.get(type(event), ()):
            listener(event)

    def log(self, label: str, values: dict[str, Json] | None = None) -> None:
        """Write a world event, such as `entity.died`, to the timeline and so into the digest."""
        self.timeline.write(self.tick, "event", label, values)

    def report(self, problem: Problem) -> None:
        """Tell the user, once, of something that play goes on without."""
        if problem not in self.problems:
            self.problems.append(problem)
