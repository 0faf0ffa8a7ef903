"""How many instances each scatter has, as the preview last found."""

from collections import Counter
from dataclasses import dataclass, field

from blender_addon.core.watching import PerScene


@dataclass
class ScatterCounts:
    placed: Counter[str] = field(default_factory=Counter)  # By scatter id, as is `drawn`.
    drawn: Counter[str] = field(default_factory=Counter)


scatter_counts = PerScene(ScatterCounts)
