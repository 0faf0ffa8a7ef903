"""What the game loop tells other systems."""

from dataclasses import dataclass

from engine_runtime.level.gameplay.game_loop import Effects


@dataclass(frozen=True)
class EffectsChanged:
    effects: Effects


@dataclass(frozen=True)
class Respawning:
    """The player is about to be sent to the spawn, so whatever carries them must let go."""
