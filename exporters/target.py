"""What an engine's exporter gives the export."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from engine_runtime.errors import Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.level.collision import FittedBoxes

from .bundle import Bundle
from .export_input import ExportInput


def as_authored(loaded: LoadedLevel) -> LoadedLevel:
    """Without what an earlier target has compiled."""
    audio = loaded.level.audio
    if audio.fitted_zones is not None:
        level = replace(loaded.level, audio=replace(audio, fitted_zones=None))
        loaded = replace(loaded, level=level)
    return with_fitted(loaded)


def with_fitted(loaded: LoadedLevel, fitted: FittedBoxes | None = None) -> LoadedLevel:
    """With these boxes in the place of any that its meshes were compiled to before."""
    meshes = loaded.level.mesh_collision
    if meshes is None or meshes.fitted is fitted:
        return loaded
    level = replace(loaded.level, mesh_collision=replace(meshes, fitted=fitted))
    return replace(loaded, level=level)


@dataclass(frozen=True, kw_only=True)
class ExportTarget:
    """Adds to what every level folder has: level.json, terrain.glb, level.glb and the assets."""

    name: str  # As `--target` takes it.
    label: str
    description: str

    # The level as this target plays it, with what that loses among its problems. The check, the
    # export and play all start with this. It bakes nothing, and takes a level with faults.
    compile: Callable[[LoadedLevel], LoadedLevel] = as_authored
    # What the target cannot represent. The level has passed `level_problems`. Its assets may not
    # be baked yet, so this reads none. Any error stops the export.
    problems: Callable[[ExportInput], Iterable[Problem]] = lambda _given: ()
    # Adds the target's own assets and entry files. `given.level` has its final urls, and
    # `given.assets` and `given.model` read them.
    add_files: Callable[[ExportInput, Bundle], None] = lambda _given, _bundle: None
    # A sound file as the engine can play it: its name and its content.
    playable: Callable[[ExportInput, str], tuple[str, bytes]] | None = None
    # What is amiss in the folder once it has been written.
    folder_problems: Callable[[Path], Iterable[Problem]] = lambda _folder: ()
    # Whether the engine reads the extensions that `GltfOptions` turn on.
    takes_gltf_options: bool = False
