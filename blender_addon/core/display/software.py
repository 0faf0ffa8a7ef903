"""Drawing without a graphics card."""

import sys
from pathlib import Path

import bpy
import gpu


def spare_software_drawing(scene: bpy.types.Scene) -> None:
    """Mesa's software driver takes minutes over the anisotropic filtering of a distant texture."""
    if _is_drawn_in_software():
        scene.render.anisotropic_filter = "FILTER_0"


def _is_drawn_in_software() -> bool:
    if not bpy.app.background:
        return bool(gpu.platform.device_type_get() == "SOFTWARE")
    cards = (
        it for name in ("dri/render*", "nvidia[0-9]*", "dxg") for it in Path("/dev").glob(name)
    )
    return sys.platform == "linux" and not any(cards)
