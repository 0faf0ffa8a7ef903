"""What the commands accept as SOURCE."""

from pathlib import Path

from engine_runtime.level import LoadedLevel
from engine_runtime.level.storage import load_level


def open_source(source: Path) -> LoadedLevel:
    """Read a .blend, a level folder, a level.json or one of the engine's JSON files."""
    if source.suffix.lower() != ".blend":
        return load_level(source)
    from blender_addon.core.conversion import read_scene
    from blender_addon.core.files import open_blend

    return read_scene(open_blend(source))
