"""Author a game level in Blender, bake its levels of detail, and play it.

The names listed here are the whole public API. Every other module is internal.
"""

TYPE_CHECKING = False  # Even `typing` would lengthen the start, when Ctrl+C is not yet in hand.
if TYPE_CHECKING:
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


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from engine_runtime import errors

    from . import api

    return getattr(api if hasattr(api, name) else errors, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
