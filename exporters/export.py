"""A level to a level folder."""

from dataclasses import dataclass
from pathlib import Path

from engine_runtime.errors import Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.level.storage import FILE_NAME, level_text

from .assets import gather_assets
from .bundle import Bundle
from .folder import Changes, write_folder
from .options import GltfOptions, Progress, Tools
from .survey import Survey
from .target import Target
from .targets import GLTF


@dataclass(frozen=True)
class ExportReport:
    folder: Path
    changes: Changes
    warnings: tuple[Problem, ...]


def export_level(
    loaded: LoadedLevel,
    folder: Path,
    target: Target = GLTF,
    *,
    options: GltfOptions | None = None,
    tools: Tools | None = None,
    progress: Progress = lambda _label, _fraction: None,
) -> ExportReport:
    """Raises InputError, with the folder as it was, if the level has errors or no room."""
    options = options or GltfOptions()
    source = Survey(loaded.level, loaded.assets, tools)
    problems = (*loaded.problems, *target.problems(source))
    LoadedLevel(loaded.level, loaded.assets, problems).raise_errors()

    bundle = Bundle()
    final = gather_assets(source, bundle, progress, compress=options.compress)
    target.add_files(final, bundle)
    bundle.add_entry(FILE_NAME, level_text(final.level))
    changes = write_folder(folder, bundle)
    source.tools.memo.forget_unused()
    return ExportReport(folder, changes, problems)
