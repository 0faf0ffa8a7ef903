"""The whole job, on a level made by code: author, bake, export and play."""

import io
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

from engine_runtime.errors import InputError
from engine_runtime.files import digest_of, replace_file
from engine_runtime.play.scripts.script import load_script
from engine_runtime.progress import Progress, no_progress
from engine_runtime.records.text import format_json
from exporters.export import ExportReport
from fieldwalk.interrupts import uninterrupted

from .exchange import export_source
from .play import Played, play

_RECORD = ".fieldwalk-demo"  # The digests of the files that a user might go on to edit.
_COPYING_SECONDS = 5


@dataclass(frozen=True)
class Demo:
    blend: Path
    exported: ExportReport
    played: Played


def run_demo(folder: Path, *, render: bool = True, progress: Progress = no_progress) -> Demo:
    blend, script, audio = folder / "demo.blend", folder / "walk.json", folder / "walk.wav"
    _refuse_others_work(blend, script, audio)

    from blender_addon.blend_files import start_empty_file
    from blender_addon.demo.valley import build_valley
    from blender_addon.demo.walk import walk_script
    from blender_addon.exchange.importing.saving import save_file

    start_empty_file()
    with redirect_stdout(io.StringIO()):  # Each operator's note to the status bar is printed.
        build_valley(progress)
    with uninterrupted():
        save_file(blend)
        try:
            replace_file(script, format_json(walk_script()).encode())
        finally:
            lines = [_record_line(path) for path in (blend, script) if path.exists()]
            replace_file(folder / _RECORD, b"".join(lines))
    exported = export_source(blend, folder / "level", progress=progress)
    frames = folder / "frames" if render else None
    views = [step.tick for step in load_script(script).steps if step.label]
    played = play(
        exported.folder, script, audio=audio, frames=frames, frame_ticks=views, progress=progress
    )
    return Demo(blend, exported, played)


def _refuse_others_work(blend: Path, script: Path, audio: Path) -> None:
    record, present = blend.with_name(_RECORD), list(filter(Path.exists, (blend, script, audio)))
    if record.is_file():
        lines = record.read_bytes()
        theirs = [path for path in present if path != audio and _record_line(path) not in lines]
    elif not _is_the_walk(script):
        theirs = present
    elif blend in present and audio in present:  # The first release wrote no record, and it last.
        is_edited = blend.stat().st_mtime > audio.stat().st_mtime + _COPYING_SECONDS
        theirs = [blend] if is_edited else []
    else:
        theirs = []
    if theirs:
        cause = "This file is in the demo's way, and is not as an earlier demo left it"
        raise InputError(str(theirs[0]), cause, "Move it, or choose another folder with -o")


def _record_line(path: Path) -> bytes:
    return f"{digest_of(path.read_bytes())}  {path.name}\n".encode()


def _is_the_walk(path: Path) -> bool:
    """As release 1 wrote it."""
    with suppress(InputError):
        script = load_script(path)
        return script.seed == "valley" and "banks the coins" in {it.id for it in script.expect}
    return False
