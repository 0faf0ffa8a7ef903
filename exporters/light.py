"""Light as real-time engines have it: suns, points and spots, and a distance at which haze ends."""

import math
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.errors import Problem
from engine_runtime.geometry.placement import world_matrices
from engine_runtime.level.lighting import ColourManagement, Haze, Lamp, Lighting, Sky
from engine_runtime.lod.quality_tiers import DEFAULT_QUALITY, TIERS
from engine_runtime.records import Floats, Point3

DRAW_DISTANCE = TIERS[DEFAULT_QUALITY].draw_distance
_USUAL_CONE, _USUAL_BLEND = math.radians(45), 0.15
_FULL_SHARE = 0.25  # Of an area's cone, as a solid angle. The spot then gives as much light.
_ZENITH_SHARE = 0.85  # Of the light that the sky's gradient gives to level ground.


class Beam(NamedTuple):
    type: Literal["directional", "point", "spot"]
    intensity: float  # Watts for each steradian, or of a sun for each square metre.
    inner: float = 0.0  # A spot fades between these angles from its axis.
    outer: float = 0.0


def beam_of(lamp: Lamp) -> Beam:
    """An area lamp becomes a wide spot of the same power."""
    watts = max(0.0, lamp.strength)
    if lamp.type == "sun":
        return Beam("directional", watts)
    if lamp.type == "point":
        return Beam("point", watts / (4 * math.pi))
    if lamp.type == "spot":
        outer = _half(lamp.angle or _USUAL_CONE)
        blend = _USUAL_BLEND if lamp.blend is None else lamp.blend
        return Beam("spot", watts / (4 * math.pi), outer * (1 - blend), outer)
    outer = _half(lamp.angle or math.pi)
    width = 1 - math.cos(outer)
    return Beam("spot", watts / (math.pi * width), math.acos(1 - _FULL_SHARE * width), outer)


def lamp_matrix(lamp: Lamp) -> Floats:
    return world_matrices(np.array([lamp.position]), light_basis(lamp.direction), np.eye(4))[0]


def light_basis(direction: Point3 | None) -> Floats:
    back = -np.array(direction or (0.0, 0.0, 0.0))  # A light shines along its -Z.
    back = back / length if (length := np.linalg.norm(back)) > 0 else np.array([0.0, 1.0, 0.0])
    right = np.cross((0, 1, 0) if abs(back[1]) < 0.999 else (0, 0, 1), back)
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(back, right), back], axis=1)


def sky_overhead(sky: Sky) -> Floats:
    """The linear colour that lights level ground, before the sky's strength."""
    horizon, zenith = np.array([hex_to_linear(sky.horizon), hex_to_linear(sky.zenith)])
    return horizon + (zenith - horizon) * _ZENITH_SHARE


def haze_distance(lighting: Lighting) -> float | None:
    """Where it hides all, as in play at the default quality."""
    haze = lighting.haze or Haze()
    return min(haze.distance or math.inf, DRAW_DISTANCE) if haze.enabled else None


def exposure_factor(view: ColourManagement) -> float:
    return float(round(2 ** min(max(view.exposure, -32), 32), 6))


def view_problems(lighting: Lighting, engine: str, known: Container[str]) -> Iterator[Problem]:
    """`known` are the view transforms that the engine has."""
    view, plain = lighting.color_management or ColourManagement(), ColourManagement()
    lost = [f"the view transform {view.view_transform}"] * (view.view_transform not in known)
    lost += [f"the look {view.look}"] * (view.look != plain.look)
    lost += ["a gamma"] * (view.gamma != plain.gamma)
    if lost:
        cause = f"{engine} does not have {' or '.join(lost)}, so the picture differs from play's"
        cure = "Use Standard or AgX with no look, or grade it in the game from level.json's"
        yield Problem("warning", "Color Management", cause, f"{cure} lighting.colorManagement")


def _half(cone: float) -> float:
    return min(max(cone / 2, 0.001), 1.570796)
