"""The figure's actions. Each is a function from a phase, 0 to 1, to a pose."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import bpy
from mathutils import Euler, Vector

from blender_addon.core.columns import set_column
from engine_runtime.records import Point3

from .body import ANKLE, HIP, KNEE

WALK_SPEED, RUN_SPEED = 1.3, 4.0
ONE_SHOTS = ("wave", "Wave"), ("cheer", "Cheer"), ("fidget", "Look"), ("fidget", "Stretch")

_KEYS_PER_SECOND = 24
_MARK = "fieldwalk_figure"  # Holds the frame rate, on an action that other figures can share.
_SHIFT = "shift"  # Of the hips. A pose's other keys are bones, with turns about the model's axes.
_SIDES = ("L", 1), ("R", -1)

type _Pose = dict[str, Point3]


@dataclass(frozen=True)
class _Gait:
    seconds: float
    speed: float
    planted: float  # The share of a cycle for which a foot is on the ground.
    lift: float
    crouch: float
    bob: float
    lean: float
    swing: float
    elbow: float

    def __call__(self, phase: float) -> _Pose:
        sway = math.cos(phase * math.tau)
        drop = self.crouch + self.bob * math.cos(2 * math.tau * (phase - self.planted / 2))
        pose: _Pose = {
            _SHIFT: (0, 0, -drop),
            "spine": (self.lean, 0, 0.3 * self.swing * sway),
            "head": (-self.lean * 0.7, 0, -0.25 * self.swing * sway),
        }
        for side, sign in _SIDES:
            pose |= _leg(side, *self._foot((phase + (sign < 0) / 2) % 1), drop)
            pose |= _arm(side, sign * self.swing * sway, 0.1, self.elbow - 0.15 * sign * sway)
        return pose

    def _foot(self, phase: float) -> tuple[float, float, float]:
        """How far ahead the ankle is, how high, and the toe's dip. It does not slide when down."""
        reach = self.speed * self.seconds * self.planted / 2
        if phase < self.planted:
            heel = _ease((phase / self.planted - 0.6) / 0.4)
            return reach * (1 - 2 * phase / self.planted), 0.06 * heel, 0.4 * heel
        share = (phase - self.planted) / (1 - self.planted)
        arc = math.sin(math.pi * share**0.75)
        left = 1 - _ease(share)
        return reach * (1 - 2 * left), 0.06 * left + self.lift * arc, 0.4 * left + self.lift * arc


_WALK = _Gait(0.875, WALK_SPEED, 0.55, 0.07, 0.036, -0.022, 0.04, 0.42, 0.3)
_RUN = _Gait(0.625, RUN_SPEED, 0.28, 0.3, 0.065, 0.03, 0.22, 0.75, 1.4)
FOOTFALLS = [
    (clip, gait.seconds * share)
    for clip, gait in (("Walk", _WALK), ("Run", _RUN))
    for share in (0.04, 0.54)
]


def _ease(share: float) -> float:
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def _held(phase: float) -> float:
    """Rises from 0 to 1, stays there, and falls again."""
    return _ease(phase / 0.22) * _ease((1 - phase) / 0.22)


def _leg(side: str, ahead: float, raised: float, dip: float, drop: float) -> _Pose:
    down = HIP - ANKLE - drop - raised
    bend = math.acos(min(math.hypot(ahead, down) / (2 * (HIP - KNEE)), 1.0))
    thigh = -math.atan2(ahead, down) - bend
    return {
        f"leg.upper.{side}": (thigh, 0, 0),
        f"leg.lower.{side}": (2 * bend, 0, 0),
        f"leg.foot.{side}": (dip - thigh - 2 * bend, 0, 0),
    }


def _arm(side: str, back: float, out: float, elbow: float, elbow_out: float = 0.0) -> _Pose:
    outward = -1 if side == "L" else 1
    return {
        f"arm.upper.{side}": (back, outward * out, 0),
        f"arm.lower.{side}": (-elbow, outward * elbow_out, 0),
    }


def _standing(drop: float = 0.004, hop: float = 0.0) -> _Pose:
    pose: _Pose = {_SHIFT: (0, 0, hop - drop)}
    for side, _ in _SIDES:
        pose |= _leg(side, 0, 0, 0, drop) | _arm(side, 0, 0.08, 0.15)
    return pose


def _idle(phase: float) -> _Pose:
    breath = (1 - math.cos(phase * math.tau)) / 2
    pose = _standing(0.004 + 0.008 * breath)
    for side, _ in _SIDES:
        pose |= _arm(side, 0.03 * breath, 0.08 + 0.03 * breath, 0.15 + 0.08 * breath)
    return pose | {
        "spine": (0.025 * breath, 0, 0),
        "head": (0, 0, 0.1 * math.sin(phase * math.tau)),
    }


def _wave(phase: float) -> _Pose:
    up, flap = _held(phase), math.sin(phase * 4 * math.tau)
    arm = _arm("R", -0.2 * up, 0.08 + 1.75 * up, 0.15, up * (1.0 + 0.4 * flap))
    return _standing() | arm | {"spine": (0, 0.06 * up, 0), "head": (0, -0.12 * up, 0)}


def _cheer(phase: float) -> _Pose:
    up = _held(phase)
    bounce = -math.sin(phase * 2.5 * math.tau) * _ease(phase / 0.1) * _ease((1 - phase) / 0.1)
    pose = _standing(0.004 + 0.1 * max(-bounce, 0), 0.16 * max(bounce, 0))
    for side, _ in _SIDES:
        pose |= _arm(side, 0, 0.08 + up * (2.2 + 0.3 * bounce), 0.15, up * (0.45 - 0.3 * bounce))
    return pose | {"head": (-0.2 * up, 0, 0)}


def _look(phase: float) -> _Pose:
    turn = _held(phase) * math.tanh(3 * math.sin(phase * math.tau))
    return _standing() | {
        "spine": (0, 0, 0.25 * turn),
        "head": (-0.08 * _held(phase), 0, 0.7 * turn),
    }


def _stretch(phase: float) -> _Pose:
    held, pose = _held(phase), _standing()
    for side, _ in _SIDES:
        pose |= _arm(side, 0.15 * held, 0.08 + 0.6 * held, 0.15 + 0.2 * held, -1.35 * held)
    tilt = 0.14 * held * math.sin(phase * math.tau)
    return pose | {"spine": (-0.12 * held, tilt, 0), "head": (-0.15 * held, tilt, 0)}


_CLIPS: dict[str, tuple[float, Callable[[float], _Pose]]] = {
    "Idle": (3.0, _idle),
    "Walk": (_WALK.seconds, _WALK),
    "Run": (_RUN.seconds, _RUN),
    "Wave": (2.0, _wave),
    "Cheer": (1.5, _cheer),
    "Look": (2.0, _look),
    "Stretch": (2.0, _stretch),
}


def figure_actions(armature: bpy.types.Object, fps: float) -> dict[str, bpy.types.Action]:
    """Those of an earlier figure are used again."""
    made = {it.fieldwalk_clip: it for it in bpy.data.actions if it.get(_MARK) == fps}
    return {name: made.get(name) or _action(name, armature, fps) for name in _CLIPS}


def _action(name: str, armature: bpy.types.Object, fps: float) -> bpy.types.Action:
    seconds, motion = _CLIPS[name]
    steps = round(seconds * _KEYS_PER_SECOND)
    poses = [motion(step / steps) for step in range(steps + 1)]
    frames = [1 + step / steps * seconds * fps for step in range(steps + 1)]
    action = bpy.data.actions.new(name)
    action.fieldwalk_clip, action[_MARK] = name, fps
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    curves = strip.channelbag(action.slots.new("OBJECT", "Figure"), ensure=True).fcurves

    def key(bone: str, channel: str, values: list[Vector]) -> None:
        for index, column in enumerate(zip(*values, strict=True)):
            curve = curves.new(f'pose.bones["{bone}"].{channel}', index=index, group_name=bone)
            curve.keyframe_points.add(len(frames))
            pairs = zip(frames, column, strict=True)
            set_column(curve.keyframe_points, "co", list(pairs))
            curve.update()

    for bone in armature.data.bones:
        if bone.parent:
            rest = bone.matrix_local.to_quaternion()
            turns = [Euler(pose.get(bone.name, (0, 0, 0))).to_quaternion() for pose in poses]
            key(bone.name, "rotation_quaternion", [rest.inverted() @ it @ rest for it in turns])
    into_hips = armature.data.bones["hips"].matrix_local.to_quaternion().inverted()
    key("hips", "location", [into_hips @ Vector(pose[_SHIFT]) for pose in poses])
    return action
