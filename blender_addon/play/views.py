"""The views of a game, updated in this order."""

from collections.abc import Callable

from ..audio.view import start_audio_view
from .view import Stage, View

# Each gives None for a level that does not use it.
VIEWS: list[Callable[[Stage], View | None]] = [
    # What moves.
    # What is heard.
    start_audio_view,
]
