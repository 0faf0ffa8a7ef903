"""Draws the HUD, and the cover that shaders compile behind."""

import time
from collections.abc import Sequence
from itertools import zip_longest

from blender_addon.core.ui.canvas import Canvas
from blender_addon.play.preferences import key_name
from blender_addon.play.scene.props import TINTS
from blender_addon.play.session import Session
from engine_runtime.colour import hex_to_srgb
from engine_runtime.play.system import HudLine

from .pages import hud_pages

_WHITE, _GREY = (1, 1, 1, 1), (0.76, 0.79, 0.83, 1)
_PANEL, _COVER = (0.05, 0.06, 0.08, 0.92), (0.09, 0.1, 0.12, 1)
_ACCENT, _TRACK = (0.42, 0.72, 1, 1), (1, 1, 1, 0.025)
_MARGIN, _PADDING, _ROW, _GAP = 12, 10, 20, 18
_NARROWEST, _LONGEST_TEXT = 190, 240
_REFRESH_SECONDS = 0.1  # Numbers that change faster cannot be read.
_HINTS = {
    "page": "pages and keys",
    "fly": "fly",
    "collision": "collision",
    "pick": "identify",
    "record": "record",
}


class Hud:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._pages: dict[str, list[HudLine]] = {}
        self._started, self._refreshed = time.monotonic(), -_REFRESH_SECONDS

    def draw(self, width: int, height: int, taken: int = 0) -> None:
        """`taken` is how many pixels of the bottom edge, from the left, Blender covers."""
        canvas, session = Canvas(width, height), self._session
        if not self._pages or time.monotonic() - self._refreshed >= _REFRESH_SECONDS:
            self._pages, self._refreshed = hud_pages(session), time.monotonic()
        names = [name for name in self._pages if name]
        number = session.page % (len(names) + 1)  # After the last page comes a clear view.
        if number < len(names):
            title = HudLine("", names[number], f"{number + 1} / {len(names)}")
            _table(canvas, self._pages[names[number]], title=title)
            self._draw_hints(canvas, _MARGIN + taken * canvas.width / width)
        if self._pages[""]:
            _table(canvas, self._pages[""], on_right=True)
        middle = canvas.width / 2, canvas.height / 2
        canvas.box(middle[0] - 3, middle[1] - 3, 6, 6, (0, 0, 0, 0.5), 3)
        canvas.box(middle[0] - 2, middle[1] - 2, 4, 4, _WHITE, 2)
        if prompt := session.game.prompt():
            key = key_name(session.options.keys["interact"])
            _caption(canvas, f"{key}  ·  {prompt.label}", middle[1] + 70)
        if session.notice:
            _caption(canvas, session.notice, canvas.height - 48)
        if session.game_scene.props.tinted:
            self._draw_legend(canvas)

    def draw_cover(self, width: int, height: int) -> None:
        canvas, seconds = Canvas(width, height), time.monotonic() - self._started
        x, y, length = canvas.width / 2, canvas.height / 2, 240
        canvas.box(0, 0, canvas.width, canvas.height, _COVER)
        canvas.text(self._session.game.state.level.name, x, y - 34, _WHITE, size=22, align=0.5)
        # Blender does not say how many shaders remain, so the bar only ever nears its end.
        canvas.box(x - length / 2, y - 2, length, 4, _TRACK, 2)
        canvas.box(x - length / 2, y - 2, length * seconds / (seconds + 3), 4, _ACCENT, 2)
        canvas.text(
            f"Compiling shaders, {seconds:.0f} s  ·  Esc leaves", x, y + 24, _GREY, align=0.5
        )

    def _draw_hints(self, canvas: Canvas, left: float) -> None:
        keys = self._session.options.keys
        hints = [("Esc", "leave"), *((key_name(keys[name]), hint) for name, hint in _HINTS.items())]
        words = [
            word for pair in hints for word in zip(pair, (_WHITE, _GREY), (5, 14), strict=True)
        ]
        width = sum(canvas.measure(text) + space for text, _, space in words) + 6
        x, y = left + _PADDING, canvas.height - _MARGIN - 12
        canvas.box(left, y - 12, width, 24, _PANEL, 6)
        for text, colour, space in words:
            canvas.text(text, x, y, colour)
            x += canvas.measure(text) + space

    def _draw_legend(self, canvas: Canvas) -> None:
        looks = self._session.game_scene.props.detail.looks
        tints = TINTS[: 1 + max((look.lod for look in looks), default=0)]
        x, y = canvas.width - _MARGIN - 84, canvas.height - _MARGIN - len(tints) * _ROW - 8
        canvas.box(x, y, 84, len(tints) * _ROW + 8, _PANEL, 6)
        for lod, tint in enumerate(tints):
            colour = [*hex_to_srgb(tint), 1.0]
            canvas.box(x + _PADDING, y + lod * _ROW + 9, 10, 10, colour, 2)
            canvas.text(f"LOD{lod}", x + 28, y + lod * _ROW + 14, _WHITE)


def _table(
    canvas: Canvas,
    lines: Sequence[HudLine],
    *,
    title: HudLine | None = None,
    on_right: bool = False,
) -> None:
    """Labels on the left, and values in columns from the right. A tab starts a new column."""
    room = max(2, int((canvas.height - 2 * _MARGIN - 48) / _ROW))
    lines = [title, *lines] if title else lines
    if len(lines) > room:
        lines = [*lines[: room - 1], HudLine("", f"and {len(lines) - room + 1} more")]
    labels = [canvas.shortened(line.label, _LONGEST_TEXT) for line in lines]
    cells = [
        [canvas.shortened(cell, 2 * _LONGEST_TEXT) for cell in reversed(line.value.split("\t"))]
        for line in lines
    ]
    split = [row for row in cells if len(row) > 1]
    columns = [
        max(map(canvas.measure, column)) + _GAP for column in zip_longest(*split, fillvalue="")
    ]
    needs = (
        canvas.measure(label) + (sum(columns) if len(row) > 1 else canvas.measure(row[0]) + _GAP)
        for label, row in zip(labels, cells, strict=True)
    )
    width = max(_NARROWEST, *needs) + 2 * _PADDING
    left = canvas.width - _MARGIN - width if on_right else _MARGIN
    canvas.box(left, _MARGIN, width, len(lines) * _ROW + _PADDING, _PANEL, 6)
    for index, (line, label, row) in enumerate(zip(lines, labels, cells, strict=True)):
        y, right = _MARGIN + _PADDING / 2 + (index + 0.5) * _ROW, left + width - _PADDING
        if line.bar is not None:
            filled = (width - _PADDING) * max(0.0, min(1.0, line.bar))
            canvas.box(left + _PADDING / 2, y - 9, width - _PADDING, 18, _TRACK, 3)
            canvas.box(left + _PADDING / 2, y - 9, filled, 18, (*_ACCENT[:3], 0.2), 3)
        canvas.text(label, left + _PADDING, y, _ACCENT if line is title else _GREY)
        for column, cell in enumerate(row):
            colour = _WHITE if label and line is not title else _GREY
            canvas.text(cell, right - sum(columns[:column]), y, colour, align=1)


def _caption(canvas: Canvas, text: str, bottom: float) -> None:
    lines = canvas.wrapped(text, max(100, canvas.width - 8 * _MARGIN))[:4]
    width, height = max(map(canvas.measure, lines)) + 2 * _PADDING, len(lines) * _ROW + 8
    canvas.box((canvas.width - width) / 2, bottom - height, width, height, _PANEL, 6)
    for index, line in enumerate(lines):
        y = bottom - height + 4 + (index + 0.5) * _ROW
        canvas.text(line, canvas.width / 2, y, _WHITE, align=0.5)
