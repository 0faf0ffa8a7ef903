"""What the commands accept as SOURCE."""

from pathlib import Path

from engine_runtime.level import LoadedLevel
from engine_runtime.storage import load_level
from exporters.registry import target_named


def open_source(source: Path, target: str | None = None) -> LoadedLevel:
    """Read a .blend, a level folder, a level.json or one of the engine's JSON files, to play it.

    With no `target`, a .blend is compiled for its scene's, and the others stay as they are.
    """
    chosen = None if target is None else target_named(target)
    if source.suffix.lower() != ".blend":
        loaded = load_level(source)
        return chosen.compile(loaded) if chosen else loaded
    from blender_addon.blend_files import open_blend
    from blender_addon.core.conversion import read_scene
    from blender_addon.exchange.properties import chosen_target

    scene = open_blend(source)
    return (chosen or chosen_target(scene)).compile(read_scene(scene, to_play=True))
