"""What all systems share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from engine_runtime.collision.box_rules import Aabb
from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.collision.meshes import MeshSolids
from engine_runtime.collision.solids import CROUCHED_HEIGHT, HEIGHT, RADIUS
from engine_runtime.errors import Problem
from engine_runtime.instances.instances import missing_models
from engine_runtime.javascript import is_finite, is_name
from engine_runtime.level import LoadedLevel
from engine_runtime.records import Json, Point3
from engine_runtime.rng import Rng
from engine_runtime.world import World

from .camera import Camera
from .floors import Floors
from .timeline import Timeline
from .walking.box_walker import CROUCHED_EYE_HEIGHT, EYE_HEIGHT, WalkController, Walker
from .walking.mesh_walker import MeshWalkController


class State:
    def __init__(
        self, loaded: LoadedLevel, seed: str | float | None = None, world: World | None = None
    ) -> None:
        """`world` is the level's own, from a caller who has it already."""
        self.level, self.assets = loaded.level, loaded.assets
        self.world = world = world or World(self.level, self.assets)
        self.instances, self.solids = world.instances, world.solids
        self.ground = self.solids.ground
        self.floors = Floors(world, world.problems.append)
        found = *loaded.problems, *missing_models(self.level), *world.problems
        self.problems = list(dict.fromkeys(found))
        self.controller = (
            MeshWalkController(self.solids, self._moving_boxes_near)
            if isinstance(self.solids, MeshSolids)
            else WalkController(self.ground, self._boxes_near)
        )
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
        self.carried_up = 0.0  # How far movers have lifted the player in this tick.
        self.viewpoint: Camera | None = None  # Seen from instead of the player's eyes.

        self.start = world.start  # Where the player comes back to.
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
        """Put the player's feet at a point, unless the ground buries it."""
        x, y, z = position
        self.player.place(self.world.unburied((x, y, z)))
        self.aim(heading)
        self.player.heading = self.player.facing = self.heading

    def can_reach(self, point: Point3) -> bool:
        """Whether no wall or floor is in the player's way. Among plain boxes none ever is."""
        if self.level.mesh_collision is None:
            return True
        standing, feet = self.world.standing, self.player.position
        height = CROUCHED_HEIGHT if self.player.crouched else HEIGHT
        return not all(standing.is_parted(feet, height, hold) for hold in standing.holds(point))

    def respawn(self) -> None:
        self.pitch = 0.0
        self.teleport(*self.start)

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

    def _boxes_near(self, x: float, z: float, distance: float) -> list[Aabb]:
        """All that a walker can touch after moving that far along each axis, and perhaps more."""
        assert isinstance(self.solids, BoxSolids)
        still = self.solids.around(x, z, distance + RADIUS)
        return [*still, *self._moving_boxes_near(x, z, distance)]

    def _moving_boxes_near(self, x: float, z: float, distance: float) -> list[Aabb]:
        return [box for near in self.moving_boxes for box in near(x, z, distance + RADIUS + 1e-6)]
