"""A level to a level folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.progress import Progress, no_progress
from engine_runtime.records.text import MAX_BYTES
from engine_runtime.storage import FILE_NAME, level_text

from .assets import gather_assets, with_height_file
from .bundle import Bundle
from .checks import input_problems
from .checks.grouping import grouped
from .export_input import ExportInput
from .folder.writing import FolderChanges, write_folder
from .gltf.level import LEVEL_FILE, TERRAIN_FILE, left_out, level_glb, terrain_glb
from .image_size import image_size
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
        return f"Exported to {self.folder}. Files: {files}"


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
    if replace(options, max_texture_size=None) != GltfOptions() and not target.takes_gltf_options:
        cause = "This target takes only plain glTF"
        raise InputError(target.name, cause, "Turn the glTF options off, or export to gltf")
    progress("Checking", 0)
    refuse_errors(loaded)  # Before the checks that would bake.
    loaded = target.compile(loaded)
    source = ExportInput(loaded.level, loaded.assets, tools, options.max_texture_size)
    problems = input_problems(source, loaded.problems, target)
    refuse_errors(replace(loaded, problems=problems))

    bundle = Bundle(source.tools.build_cache.spool, folder)
    final = gather_assets(
        source, bundle, progress, compress=options.compress, playable=target.playable
    )
    progress("Building the ground", 0)
    bundle.add_entry(TERRAIN_FILE, terrain_glb(final, options))
    bundle.add_entry(LEVEL_FILE, level_glb(final, options, bundle, progress))
    progress(f"Writing for {target.label}", 0)
    target.add_files(final, bundle)
    bundle.add_entry(FILE_NAME, level_text(with_height_file(final, bundle)))
    if len(bundle.entries[FILE_NAME]) > MAX_BYTES:  # It could not be read again.
        cause = f"It would be over {MAX_BYTES >> 20} MB"
        raise InputError(FILE_NAME, cause, "Use fewer placements, or several levels")
    progress(f"Writing for {target.label}", 0.5)
    before_writing()
    changes = write_folder(folder, bundle)
    source.tools.build_cache.forget_unused()
    late = [*source.warnings, *_oversized(bundle, options.max_texture_size)]
    late += target.folder_problems(folder)
    if target.takes_gltf_options and not options.instancing:
        late += left_out(final.level)
    return ExportReport(folder, changes, (*problems, *grouped(late)))


def _oversized(bundle: Bundle, largest: int | None) -> Iterator[Problem]:
    for path, content in bundle.assets.items() if largest else ():
        if path.startswith("textures/") and max(image_size(bytes(content))) > (largest or 0):
            cause = f"It is left over {largest:,} pixels across: only PNG, JPEG and WebP are scaled"
            yield Problem("warning", path, cause, "Scale it down in the engine")
