"""The walk controller of a level that collides by meshes. Its speeds and jump are the engine's."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from engine_runtime.collision.box_rules import Aabb, highest_top, limit_step
from engine_runtime.collision.capsule import LONGEST_STEP, Capsule, Stance, Underfoot
from engine_runtime.collision.meshes import MeshSolids
from engine_runtime.collision.solids import CROUCHED_HEIGHT, HEIGHT, RADIUS
from engine_runtime.level.player import Movement, Player
from engine_runtime.records import Point2, Point3

from .box_walker import BoxesNear, Walker, face_course, obey_slopes, steer, take_off

_MOST_STEPS = 200  # In one tick.
_FASTEST_SLIP = 9.0
_PROBE = 0.05


@dataclass(frozen=True)
class MeshWalkController:
    """While the walker is grounded, its `lift` is how far the feet hang below their support."""

    solids: MeshSolids
    moving_boxes: BoxesNear

    def tick(
        self, walker: Walker, settings: Player, dt: float, *, held: Collection[str], heading: float
    ) -> None:
        movement = settings.movement
        must_stoop = walker.crouched and "crouch" not in held and not self._fits(walker, movement)
        walker.crouched = "crouch" in held or must_stoop
        walker.swimming = self._swims(walker, movement)
        is_pushing = steer(walker, settings, dt, held, heading)
        take_off(walker, settings, "jump" in held)

        x, z = walker.x + walker.vx * dt, walker.z + walker.vz * dt
        has_slope_rules = movement.slope_slide or movement.max_climb_grade is not None
        if has_slope_rules and abs(walker.y - self._ground_under(walker)) <= movement.step_height:
            x, z = obey_slopes(self.solids.ground, walker, movement, x, z, dt)
        capsule, at = self._move(walker, movement, x - walker.x, z - walker.z)
        if at.support is None or walker.vy > 0:  # A floor that rises does not end a jump.
            at = _fly(capsule, at, walker, settings.physics.gravity, dt)
        _stand(walker, at)
        if is_pushing:
            face_course(walker, movement.turn_speed, dt)

    def shove(self, walker: Walker, settings: Player, step_x: float, step_z: float) -> None:
        _stand(walker, self._move(walker, settings.movement, step_x, step_z)[1])

    def give_way(self, walker: Walker, settings: Player, goal: Point3) -> bool:
        """Put it at a point close by, or as near as solids allow. False if it would be squeezed."""
        moved = replace(walker, x=goal[0], y=goal[1], z=goal[2])
        capsule = self._capsule(moved, settings.movement, (), crouched=walker.crouched)
        if end := capsule.give_way(_stance(moved), LONGEST_STEP):
            _stand(walker, end)
        return end is not None

    def _move(
        self, walker: Walker, movement: Movement, step_x: float, step_z: float
    ) -> tuple[Capsule, Stance]:
        boxes: Sequence[Aabb] = ()
        if movement.collide_objects:
            boxes = self.moving_boxes(walker.x, walker.z, max(abs(step_x), abs(step_z)))
        if boxes:
            reach = movement.step_height * walker.grounded
            step_x, step_z = limit_step(boxes, walker.position, (step_x, step_z), reach)
        capsule = self._capsule(walker, movement, boxes, crouched=walker.crouched)
        at = _stance(walker)
        count = math.ceil(math.hypot(step_x, step_z) / LONGEST_STEP) or 1
        for _ in range(min(count, _MOST_STEPS)):
            at = capsule.move(at, step_x / count, step_z / count)
        return capsule, at

    def _capsule(
        self, walker: Walker, movement: Movement, boxes: Sequence[Aabb], *, crouched: bool
    ) -> Capsule:
        ground, grade = self.solids.ground, math.tan(self.solids.steepest)
        reach = walker.y + movement.step_height * walker.grounded + 1e-6
        is_in_a_cellar = self._ground_under(walker) > reach
        firm_height = ground.firm_height if ground.openings else self._ground_height

        def height(x: float, z: float) -> float:
            floor = -math.inf if is_in_a_cellar else firm_height(x, z)
            if movement.swim and floor > -math.inf:
                water = ground.water_height(x, z)
                floor = floor if water is None else max(floor, water)
            return highest_top(boxes, x, z, floor=floor, limit=reach)

        def steep_rise(x: float, y: float, z: float) -> Point2 | None:
            if is_in_a_cellar or y != firm_height(x, z):
                return None
            rise_x, rise_z = ground.height(x + _PROBE, z) - y, ground.height(x, z + _PROBE) - y
            # A kerb is steep only close to, and level ground beside a cliff only from afar.
            if math.hypot(rise_x, rise_z) <= grade * _PROBE or ground.slope(x, z) <= grade:
                return None
            return rise_x / _PROBE, rise_z / _PROBE

        return Capsule(
            self.solids if movement.collide_objects else self._ground_alone,
            Underfoot(height, steep_rise),
            height=CROUCHED_HEIGHT if crouched else HEIGHT,
            step_height=movement.step_height,
        )

    def _fits(self, walker: Walker, movement: Movement) -> bool:
        return self._capsule(walker, movement, (), crouched=False).is_free(Stance(*walker.position))

    def _swims(self, walker: Walker, movement: Movement) -> bool:
        water = self.solids.ground.water_height(walker.x, walker.z) if movement.swim else None
        return water is not None and self._ground_under(walker) < walker.y <= water + 1e-6

    def _ground_under(self, walker: Walker) -> float:
        return self._ground_height(walker.x, walker.z)

    @cached_property
    def _ground_height(self) -> Callable[[float, float], float]:
        """A tick asks several times about where it starts and ends."""
        return lru_cache(8)(self.solids.ground.height)

    @cached_property
    def _ground_alone(self) -> MeshSolids:
        return MeshSolids(self.solids.ground, (), self.solids.slope_limit)


def _fly(capsule: Capsule, at: Stance, walker: Walker, gravity: float, dt: float) -> Stance:
    before, walker.vy = walker.vy, walker.vy + gravity * dt
    change = (before + walker.vy) * 0.5 * dt
    if change > 0:
        at, is_stopped = capsule.rise(at, change)
        walker.vy = min(0.0, walker.vy) if is_stopped else walker.vy
        return at
    apex = at.y + (before * before / (-2 * gravity) if gravity < 0 else 0)
    end = capsule.fall(at, -change, apex + 1e-3)
    if (end.x, end.z) != (at.x, at.z):
        walker.vy = max(walker.vy, -_FASTEST_SLIP)
    return end


def _stance(walker: Walker) -> Stance:
    support = walker.y + min(max(-walker.lift, 0), RADIUS) if walker.grounded else None
    return Stance(*walker.position, support)


def _stand(walker: Walker, at: Stance) -> None:
    walker.grounded = at.support is not None
    if at.support is None:
        walker.lift += at.y - walker.y
    else:
        walker.lift, walker.vy = at.y - at.support, 0.0
    walker.x, walker.y, walker.z = at.x, at.y, at.z
