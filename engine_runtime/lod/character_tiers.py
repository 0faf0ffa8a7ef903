"""Which characters pose a rig of their own, how often, and which are drawn as a crowd."""

import math
from dataclasses import dataclass, fields
from typing import Literal

from engine_runtime.javascript import is_finite
from engine_runtime.level.models import CharacterLod

type Tier = Literal["full", "half", "quarter", "crowd"]

FRAMES_PER_POSE: dict[Tier, int] = {"full": 1, "half": 2, "quarter": 4}


@dataclass(frozen=True)
class Policy:
    full_rate_distance: float = 15.0
    half_rate_distance: float = 40.0
    crowd_distance: float = 25.0
    crowd_hysteresis: float = 2.0
    crowd_capacity: float = 128


def resolve_policy(lod: CharacterLod | Literal[False] | None) -> Policy:
    """`False` turns the saving off: every character poses in every frame."""
    if lod is False:
        return Policy(math.inf, math.inf, math.inf, 0, 0)
    values = {}
    for item in fields(Policy):
        given = getattr(lod, item.name, None)
        values[item.name] = given if is_finite(given) and given >= 0 else getattr(Policy, item.name)
    values["half_rate_distance"] = max(values["half_rate_distance"], values["full_rate_distance"])
    values["crowd_capacity"] = math.floor(values["crowd_capacity"])
    return Policy(**values)


class CharacterTiers:
    """The tiers of one model's characters. Ask for each of them once a frame."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._crowd: set[str] = set()

    def tier(self, identifier: str, distance: float) -> Tier:
        policy, is_member = self.policy, identifier in self._crowd
        threshold = policy.crowd_distance - (policy.crowd_hysteresis if is_member else 0)
        if distance >= threshold and (is_member or len(self._crowd) < policy.crowd_capacity):
            self._crowd.add(identifier)
            return "crowd"
        self._crowd.discard(identifier)
        if distance < policy.full_rate_distance:
            return "full"
        return "half" if distance < policy.half_rate_distance else "quarter"
