"""Finds the solid thing that the player stands on."""

from engine_runtime.collision.solids import RADIUS, RayHit
from engine_runtime.play.state import State

_DOWN = (0.0, -1.0, 0.0)
_SLACK = 0.15  # On a slope, the feet are this far above what lies under their middle.
_RIM = [
    (x * (RADIUS - 0.01), z * (RADIUS - 0.01)) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z
]


def solid_underfoot(state: State) -> RayHit | None:
    """None on the ground and in the air. What is under the player's middle comes first."""
    (x, y, z), ray = state.player.position, state.solids.ray
    if not state.player.grounded:
        return None
    ground = state.ground.height(x, z)
    hit = ray((x, y + RADIUS, z), _DOWN, RADIUS + _SLACK)
    if abs(y - ground) < 1e-6:
        return hit if hit and abs(hit.point[1] - y) < 1e-3 else None
    if hit:
        return hit
    hits = (ray((x + a, y + RADIUS, z + b), _DOWN, RADIUS + _SLACK) for a, b in _RIM)
    return min((it for it in hits if it and it.distance), key=lambda it: it.distance, default=None)
