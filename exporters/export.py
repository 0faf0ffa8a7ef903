"""A level to a level folder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.progress import Progress, no_progress
from engine_runtime.records.text import MAX_BYTES
from engine_runtime.storage import FILE_NAME, level_text

from .assets import gather_assets
from .bundle import Bundle
from .checks import input_problems
from .export_input import ExportInput
from .folder.writing import FolderChanges, write_folder
from .gltf.level import LEVEL_FILE, TERRAIN_FILE, level_glb, terrain_glb
from .options import GltfOptions, Tools
from .registry import GLTF
from .target import ExportTarget


@dataclass(frozen=True)
class ExportReport:
    folder: Path
    changes: FolderChanges
    warnings: tuple[Problem, ...]

    @property
    def summary(self) -> str:
        counts = {state: len(paths) for state, paths in vars(self.changes).items()}
        files = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
        return f"Exported to {self.folder}: {files}"


class ExportRefused(InputError):
    """The level has errors. `problems` holds them all, and the warnings."""

    def __init__(self, error: InputError, problems: tuple[Problem, ...]) -> None:
        super().__init__(error.place, error.cause, error.cure)
        self.problems = problems

    def __reduce__(self) -> tuple[type, tuple[InputError, tuple[Problem, ...]]]:
        return ExportRefused, (InputError(*self.args), self.problems)


def refuse_errors(loaded: LoadedLevel) -> None:
    try:
        loaded.raise_errors()
    except InputError as error:
        raise ExportRefused(error, loaded.problems) from None


def export_level(
    loaded: LoadedLevel,
    folder: Path,
    target: ExportTarget = GLTF,
    *,
    options: GltfOptions | None = None,
    tools: Tools | None = None,
    progress: Progress = no_progress,
    before_writing: Callable[[], None] = lambda: None,
) -> ExportReport:
    """Raises InputError, with the folder as it was, if the level has errors or no room."""
    options = options or GltfOptions()
    if options != GltfOptions() and not target.takes_gltf_options:
        cause = "This target takes only plain glTF"
        raise InputError(target.name, cause, "Turn the glTF options off, or export to gltf")
    progress("Checking", 0)
    refuse_errors(loaded)  # Before the checks that would bake.
    loaded = target.compile(loaded)
    source = ExportInput(loaded.level, loaded.assets, tools)
    problems = input_problems(source, loaded.problems, target)
    refuse_errors(replace(loaded, problems=problems))

    bundle = Bundle()
    final = gather_assets(source, bundle, progress, compress=options.compress)
    progress("Building the ground", 0)
    bundle.add_entry(TERRAIN_FILE, terrain_glb(final, options))
    bundle.add_entry(LEVEL_FILE, level_glb(final, options, progress))
    progress(f"Writing for {target.label}", 0)
    target.add_files(final, bundle)
    bundle.add_entry(FILE_NAME, level_text(final.level))
    if len(bundle.entries[FILE_NAME]) > MAX_BYTES:  # It could not be read again.
        cause = f"It would be over {MAX_BYTES >> 20} MB"
        raise InputError(FILE_NAME, cause, "Use scatter, a coarser sculpt, or several levels")
    progress(f"Writing for {target.label}", 0.5)
    before_writing()
    changes = write_folder(folder, bundle)
    source.tools.build_cache.forget_unused()
    return ExportReport(folder, changes, problems)
