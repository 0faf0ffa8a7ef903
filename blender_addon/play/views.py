"""The views of a game, updated in this order."""

from collections.abc import Callable

from ..audio.view import start_audio_view
from ..characters.view import start_characters_view
from ..game_loop.view import start_loop_view
from ..traffic.view import start_cars_view
from .view import Stage, View

# Each gives None for a level that does not use it.
VIEWS: list[Callable[[Stage], View | None]] = [
    # What moves.
    start_cars_view,
    start_loop_view,
    start_characters_view,
    # What is heard.
    start_audio_view,
]
