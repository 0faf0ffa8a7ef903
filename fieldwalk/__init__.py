"""Author a game level in Blender, bake its levels of detail, and play it.

The names listed here are the whole public API. Every other module is internal.
"""

from engine_runtime.errors import InputError, Problem

from .api import (
    Check,
    Lod,
    PlayResult,
    bake_lods,
    check_level,
    enable_addon,
    export_level,
    import_level,
    play_script,
)

__all__ = [
    "Check",
    "InputError",
    "Lod",
    "PlayResult",
    "Problem",
    "bake_lods",
    "check_level",
    "enable_addon",
    "export_level",
    "import_level",
    "play_script",
]
