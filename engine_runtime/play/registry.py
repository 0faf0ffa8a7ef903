"""The systems of a game. Within a phase they tick in this order."""

from collections.abc import Callable

from .characters.system import start_characters
from .game_loop.system import start_game_loop
from .movers.system import start_movers
from .player.flight import Flight
from .player.footsteps import Footsteps
from .player.volumes import start_volumes
from .sound.system import start_audio
from .state import State
from .system import System
from .traffic.system import start_traffic

# Each gives None for a level that does not use it.
SYSTEMS: list[Callable[[State], System | None]] = [
    Flight,
    Footsteps,
    start_volumes,
    # What moves.
    start_movers,
    start_game_loop,
    start_traffic,
    start_characters,
    # What is heard.
    start_audio,
]
