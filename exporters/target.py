"""What an engine's exporter gives the export."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from engine_runtime.errors import Problem

from .bundle import Bundle
from .survey import Survey


@dataclass(frozen=True, kw_only=True)
class Target:
    """Adds to what every level folder has: level.json, terrain.glb, level.glb and the assets."""

    name: str  # As `--target` takes it.
    label: str
    description: str

    # What the target cannot represent. The level has passed `level_problems`. Its assets may not
    # be baked yet, so this reads none. Any error stops the export.
    problems: Callable[[Survey], Iterable[Problem]] = lambda _survey: ()
    # Adds the target's own assets and entry files. The survey's level has its final urls, and
    # `survey.assets` and `survey.model` read them.
    add_files: Callable[[Survey, Bundle], None] = lambda _survey, _bundle: None
    # Whether the engine reads the extensions that `GltfOptions` turn on.
    takes_gltf_options: bool = False
