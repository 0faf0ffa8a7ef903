"""The whole job, on a level made by code: author, bake, export and play."""

import io
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from engine_runtime.files import replace_file
from engine_runtime.records.text import format_json
from exporters.export import ExportReport
from exporters.options import Progress, no_progress

from .exchange import export_source
from .playing import Played, play


@dataclass(frozen=True)
class Demo:
    blend: Path
    exported: ExportReport
    played: Played


def run_demo(folder: Path, *, render: bool = True, progress: Progress = no_progress) -> Demo:
    from blender_addon.core.files import start_empty_file
    from blender_addon.demo.valley import build_valley
    from blender_addon.demo.walk import walk_script
    from blender_addon.importing.scenes import save_file

    blend, script = folder / "demo.blend", folder / "walk.json"
    replace_file(script, format_json(walk_script()).encode())
    start_empty_file()
    with redirect_stdout(io.StringIO()):  # Each operator's note to the status bar is printed.
        build_valley(progress)
    save_file(blend)
    exported = export_source(blend, folder / "level", progress=progress)
    frames = folder / "frames" if render else None
    played = play(
        exported.folder, script, audio=folder / "walk.wav", frames=frames, progress=progress
    )
    return Demo(blend, exported, played)
