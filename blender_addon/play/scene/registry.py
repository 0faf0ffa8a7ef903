"""The views of a game, updated in this order."""

from collections.abc import Callable

from blender_addon.audio.view import start_audio_view
from blender_addon.game_view.view import View, ViewContext
from blender_addon.gameplay.characters.view import start_characters_view
from blender_addon.gameplay.game_loop.view import start_loop_view
from blender_addon.gameplay.traffic.view import start_cars_view

# Each gives None for a level that does not use it.
VIEWS: list[Callable[[ViewContext], View | None]] = [
    # What moves.
    start_cars_view,
    start_loop_view,
    start_characters_view,
    # What is heard.
    start_audio_view,
]
