"""The engine's walk controller, and the steering that the mesh walker shares with it."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from engine_runtime.collision.box_rules import Aabb, highest_top, limit_step
from engine_runtime.level.player import Movement, Player, SlopeSlide, Swim
from engine_runtime.records import Point3

MOVES = ("moveForward", "moveBack", "moveLeft", "moveRight")
METRES_PER_SPEED_UNIT = 1.75
EYE_HEIGHT = 1.7
CROUCHED_EYE_HEIGHT = 1.15

_SLOPE_PROBE = 0.75
_SLIDE_SPEED = 4.0
_LONGEST_PUSH = 0.2
_HAIR = 0.0011
_SWIM, _SLOPE_SLIDE = Swim(), SlopeSlide()

# The boxes within a distance, along each axis, of an x and a z.
type BoxesNear = Callable[[float, float, float], Sequence[Aabb]]


class Heights(Protocol):
    def water_height(self, x: float, z: float) -> float | None: ...

    def height(self, x: float, z: float) -> float: ...


@dataclass(slots=True)
class Walker:
    """The player's body, positioned by its feet."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0
    lift: float = 0.0  # Height above the surface.
    heading: float = 0.0
    facing: float = 0.0
    grounded: bool = True
    jump_held: bool = False
    crouched: bool = False
    swimming: bool = False

    @property
    def position(self) -> Point3:
        return self.x, self.y, self.z

    @property
    def speed(self) -> float:
        """Over the ground, as intended: walls do not lower it."""
        return math.hypot(self.vx, self.vz)

    def place(self, position: Sequence[float]) -> None:
        """Stand still at a point."""
        self.x, self.y, self.z = map(float, position)
        self.vx = self.vy = self.vz = self.lift = 0.0
        self.grounded, self.crouched, self.swimming = True, False, False


@dataclass(frozen=True)
class WalkController:
    ground: Heights
    boxes_near: BoxesNear

    def tick(
        self, walker: Walker, settings: Player, dt: float, *, held: Collection[str], heading: float
    ) -> None:
        movement = settings.movement
        walker.crouched = "crouch" in held
        walker.swimming = self._swims(walker, movement)
        is_pushing = steer(walker, settings, dt, held, heading)

        old_lift = walker.lift
        _jump_and_fall(walker, settings, "jump" in held, dt)
        in_air = old_lift > 0 or walker.lift > 0
        reach = 0.0 if in_air else movement.step_height
        self._move(walker, movement, reach, dt)

        floor = self._floor(walker, movement, self.ground.height(walker.x, walker.z), reach)
        _settle(walker, movement, floor, walker.lift - old_lift if in_air else None)
        water = self.ground.water_height(walker.x, walker.z) if movement.swim else None
        if water is not None and floor < water:
            walker.y = water
        if is_pushing:
            face_course(walker, movement.turn_speed, dt)

    def shove(self, walker: Walker, settings: Player, step_x: float, step_z: float) -> None:
        """Move it over the ground, as far as walls allow."""
        boxes = self.boxes_near(walker.x, walker.z, math.hypot(step_x, step_z))
        x, z = limit_step(boxes, walker.position, (step_x, step_z), settings.movement.step_height)
        walker.x, walker.z = walker.x + x, walker.z + z

    def give_way(self, walker: Walker, settings: Player, goal: Point3) -> bool:
        """Put it at a point close by, or as near as boxes allow. False if it would be squeezed."""
        x, y, z = goal
        boxes = self.boxes_near(x, z, _LONGEST_PUSH)
        reach = settings.movement.step_height if walker.grounded else _LONGEST_PUSH
        push_x, push_z = limit_step(boxes, goal, (0, 0), reach)
        x, z = x + push_x, z + push_z
        floor = highest_top(boxes, x, z, floor=self.ground.height(x, z), limit=y + reach)
        y = max(y, floor)
        # By a hair's breadth it may be in a wall that it was walked up to.
        left = limit_step(boxes, (x, y, z), (0, 0), reach)
        if math.hypot(push_x, push_z) > _LONGEST_PUSH or math.hypot(*left) > _HAIR:
            return False
        walker.x, walker.y, walker.z = x, y, z
        return True

    def _swims(self, walker: Walker, movement: Movement) -> bool:
        water = self.ground.water_height(walker.x, walker.z) if movement.swim else None
        if water is None or self.ground.height(walker.x, walker.z) >= water:
            return False
        # Our own rule: the engine would swim across a bridge.
        return self._floor(walker, movement, water, 0.0) == water

    def _floor(self, walker: Walker, movement: Movement, lowest: float, reach: float) -> float:
        boxes = self.boxes_near(walker.x, walker.z, 0.0) if movement.collide_objects else ()
        return highest_top(boxes, walker.x, walker.z, floor=lowest, limit=walker.y + reach)

    def _move(self, walker: Walker, movement: Movement, reach: float, dt: float) -> None:
        step = walker.vx * dt, walker.vz * dt
        if movement.collide_objects:
            boxes = self.boxes_near(walker.x, walker.z, max(abs(step[0]), abs(step[1])))
            step = limit_step(boxes, walker.position, step, reach)
        x, z = walker.x + step[0], walker.z + step[1]
        walker.x, walker.z = obey_slopes(self.ground, walker, movement, x, z, dt)


def steer(
    walker: Walker, settings: Player, dt: float, held: Collection[str], heading: float
) -> bool:
    """Turn, and change the speed over the ground. Gives whether the player is pushing at all."""
    walker.heading = heading
    forward, right = intent(held)
    speed = _speed(walker, settings, sprinting="sprint" in held, backwards=forward < 0)
    _accelerate(walker, settings.movement, forward, right, speed, dt)
    return bool(forward or right)


def obey_slopes(
    ground: Heights, walker: Walker, movement: Movement, x: float, z: float, dt: float
) -> tuple[float, float]:
    """Where a step to (x, z) ends, under the settings for sliding and climbing."""
    if slide := movement.slope_slide:
        x, z = _slide(ground, x, z, _SLOPE_SLIDE if slide is True else slide, dt)
    if movement.max_climb_grade is not None:
        x, z = _climb(ground, walker, x, z, movement.max_climb_grade)
    return x, z


def _slide(
    ground: Heights, x: float, z: float, slide: SlopeSlide, dt: float
) -> tuple[float, float]:
    height, probe = ground.height, _SLOPE_PROBE
    across = height(x - probe, z) - height(x + probe, z)
    along = height(x, z - probe) - height(x, z + probe)
    length = math.hypot(across, 2 * probe, along)
    up = 2 * probe / length
    if up >= slide.max_climb_slope:
        return x, z
    return (
        x + across / length / up * _SLIDE_SPEED * dt,
        z + along / length / up * _SLIDE_SPEED * dt,
    )


def _climb(
    ground: Heights, walker: Walker, x: float, z: float, grade: float
) -> tuple[float, float]:
    here = ground.height(walker.x, walker.z)
    for goal in (x, z), (x, walker.z), (walker.x, z):
        length = math.hypot(goal[0] - walker.x, goal[1] - walker.z)
        if length < 0.0001 or (ground.height(*goal) - here) / length <= grade:
            return goal
    return walker.x, walker.z


def intent(held: Collection[str]) -> tuple[float, float]:
    """Whether the player pushes forwards and to the right, each as -1, 0 or 1."""
    forward = ("moveForward" in held) - ("moveBack" in held)
    return forward, ("moveRight" in held) - ("moveLeft" in held)


def _speed(walker: Walker, settings: Player, *, sprinting: bool, backwards: bool) -> float:
    movement = settings.movement
    speed = settings.walk_speed * METRES_PER_SPEED_UNIT
    if walker.crouched:
        speed *= movement.feel.crouch_multiplier
    elif sprinting:
        speed *= movement.feel.run_multiplier
    elif backwards:
        speed *= movement.backpedal_mult
    if walker.swimming:
        speed *= (movement.swim if isinstance(movement.swim, Swim) else _SWIM).speed_multiplier
    return speed


def _accelerate(
    walker: Walker, movement: Movement, forward: float, right: float, speed: float, dt: float
) -> None:
    sine, cosine, feel = math.sin(walker.heading), math.cos(walker.heading), movement.feel
    dx, dz = sine * forward - cosine * right, cosine * forward + sine * right
    squared = dx * dx + dz * dz
    length = math.sqrt(squared)
    scale = speed * min(1.0, length) / length if squared > 1e-6 else 0.0
    acceleration = feel.ground_acceleration if walker.grounded else feel.air_acceleration
    blend = 1 - math.exp(-acceleration * dt)
    walker.vx += (dx * scale - walker.vx) * blend
    walker.vz += (dz * scale - walker.vz) * blend
    if walker.grounded and not (forward or right):
        friction = math.exp(-feel.ground_friction * dt)
        walker.vx *= friction
        walker.vz *= friction


def take_off(walker: Walker, settings: Player, jump: bool) -> None:
    can_jump = walker.grounded and not (walker.jump_held or walker.crouched or walker.swimming)
    if jump and can_jump:
        walker.vy, walker.grounded = settings.physics.jump_velocity, False
    walker.jump_held = jump


def _jump_and_fall(walker: Walker, settings: Player, jump: bool, dt: float) -> None:
    take_off(walker, settings, jump)
    if walker.swimming:
        _land(walker)
    elif not walker.grounded:
        vy = walker.vy + settings.physics.gravity * dt
        walker.lift += (walker.vy + vy) * 0.5 * dt
        walker.vy = vy
        if walker.lift <= 0:
            _land(walker)


def _land(walker: Walker) -> None:
    walker.lift, walker.vy, walker.grounded = 0.0, 0.0, True


def _settle(walker: Walker, movement: Movement, floor: float, rise: float | None) -> None:
    """`rise` is None for a walker who spent this tick on the ground."""
    if rise is not None:
        feet = walker.y + rise
        if feet <= floor and walker.vy <= 0:
            walker.y = floor
            _land(walker)
        else:
            walker.y = max(feet, floor)
            walker.lift, walker.grounded = walker.y - floor, False
    elif not walker.swimming and walker.y - floor > movement.step_height:
        walker.lift, walker.vy, walker.grounded = walker.y - floor, 0.0, False
    else:
        walker.y = floor


def face_course(walker: Walker, turn_speed: float | None, dt: float) -> None:
    goal = math.atan2(walker.vx, walker.vz)
    most = 0.0 if turn_speed is None else turn_speed * dt
    turn = math.remainder(goal - walker.facing, math.tau)
    if turn == -math.pi:
        turn = math.pi
    if most <= 0 or abs(turn) <= most:
        walker.facing = goal
    else:
        walker.facing += math.copysign(most, turn)
