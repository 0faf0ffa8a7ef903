"""Text and flat shapes over a viewport, in interface units from its top left corner."""

import math
from collections.abc import Sequence

import bpy
import blf
import gpu
from gpu_extras.batch import batch_for_shader

type Rgba = Sequence[float]  # sRGB, and alpha.

TEXT_SIZE = 12
_FONT = 0
_CORNER_STEPS = 4


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._scale = bpy.context.preferences.system.ui_scale or 1.0
        self.width, self.height = width / self._scale, height / self._scale

    def measure(self, text: str, size: float = TEXT_SIZE) -> float:
        blf.size(_FONT, size * self._scale)
        return blf.dimensions(_FONT, text)[0] / self._scale

    def text(
        self,
        text: str,
        x: float,
        y: float,
        colour: Rgba,
        *,
        size: float = TEXT_SIZE,
        align: float = 0,
    ) -> None:
        """`y` is the line's middle. `align` is 0 for the left end at `x`, and 1 for the right."""
        left, baseline = self._pixels(x - align * self.measure(text, size), y + 0.36 * size)
        blf.color(_FONT, *colour)
        blf.position(_FONT, round(left), round(baseline), 0)
        blf.draw(_FONT, text)

    def shortened(self, text: str, width: float) -> str:
        while len(text) > 1 and (wide := self.measure(text)) > width:
            text = text[: min(len(text) - 2, int(len(text) * width / wide))] + "…"
        return text

    def wrapped(self, text: str, width: float) -> list[str]:
        lines = [""]
        for word in text.split(" "):
            if lines[-1] and self.measure(lines[-1] + word) > width:
                lines.append("")
            lines[-1] += f"{word} "
        return [self.shortened(line.strip(), width) for line in lines]

    def box(
        self, x: float, y: float, width: float, height: float, colour: Rgba, radius: float = 0
    ) -> None:
        radius = min(radius, width / 2, height / 2)
        left, right, top, bottom = x + radius, x + width - radius, y + radius, y + height - radius
        outline = [
            self._pixels(cx + radius * math.cos(angle), cy + radius * math.sin(angle))
            for turn, (cx, cy) in enumerate(
                [(right, bottom), (left, bottom), (left, top), (right, top)]
            )
            for step in range(_CORNER_STEPS + 1)
            for angle in [(turn + step / _CORNER_STEPS) * math.pi / 2]
        ]
        fan = [(0, index, index + 1) for index in range(1, len(outline) - 1)]
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", colour)
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, "TRIS", {"pos": outline}, indices=fan).draw(shader)
        gpu.state.blend_set("NONE")

    def _pixels(self, x: float, y: float) -> tuple[float, float]:
        return x * self._scale, (self.height - y) * self._scale
