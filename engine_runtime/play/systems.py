"""The systems of a game. Within a phase they tick in this order."""

from collections.abc import Callable

from engine_runtime.audio.system import start_audio

from .characters.system import start_characters
from .flight import Flight
from .footsteps import Footsteps
from .loop.system import start_game_loop
from .state import State
from .system import System
from .traffic.system import start_traffic
from .volumes import start_volumes

# Each gives None for a level that does not use it.
SYSTEMS: list[Callable[[State], System | None]] = [
    Flight,
    Footsteps,
    start_volumes,
    # What moves.
    start_game_loop,
    start_traffic,
    start_characters,
    # What is heard.
    start_audio,
]
