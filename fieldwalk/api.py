"""The commands, for scripts. Each imports its work when called, so `import fieldwalk` is quick.

Bad input raises InputError. Reading a .blend replaces the file that `bpy` has open.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from engine_runtime.errors import InputError as InputError  # The package gives it from here.
from engine_runtime.errors import Problem

type AnyPath = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Lod:
    """One baked level of detail. Distances are in metres."""

    file: Path
    triangles: int
    rms_error: float
    max_error: float
    switch_distance: float


@dataclass(frozen=True, kw_only=True)
class Check:
    """One expectation of a play script, and what was read."""

    id: str
    tick: int
    value: Any
    passed: bool


@dataclass(frozen=True, kw_only=True)
class PlayResult:
    passed: bool
    digest: str
    ticks: int
    checks: tuple[Check, ...]
    problems: tuple[Problem, ...]


def bake_lods(
    model: AnyPath,
    folder: AnyPath,
    *,
    ratios: Sequence[float] = (0.5, 0.25, 0.1),
    quality: Literal["auto", "fast", "best"] = "auto",
    atlas: bool = False,
    auto: bool = False,
) -> tuple[Lod, ...]:
    """Bake one glTF model into `folder`. The first level is the model at full detail.

    `atlas` and `auto` are the flags of `fieldwalk lod`. With `auto`, `ratios` is not used.
    """
    from bake import LodTarget, Options, bake_file

    from .codecs import installed_codecs

    options = Options(tuple(LodTarget(ratio=ratio) for ratio in ratios), quality, atlas=atlas)
    if auto:
        options = Options((), quality, atlas=atlas, auto=True, hysteresis=0.0)
    report = bake_file(Path(model), Path(folder), options, codecs=installed_codecs())
    return tuple(
        Lod(
            file=Path(folder, lod.file),
            triangles=lod.triangles,
            rms_error=lod.rms_error,
            max_error=lod.max_error,
            switch_distance=lod.switch_distance,
        )
        for lod in report.levels
    )


def check_level(source: AnyPath, *, target: str = "gltf") -> tuple[Problem, ...]:
    """The level's problems for a target, errors first."""
    from .tasks.exchange import check_source

    return check_source(Path(source), target)


def export_level(source: AnyPath, folder: AnyPath, *, target: str = "gltf") -> tuple[Problem, ...]:
    """Write a level folder, and give the warnings. A level with errors writes nothing."""
    from .tasks.exchange import export_source

    return export_source(Path(source), Path(folder), target).warnings


def import_level(source: AnyPath, blend: AnyPath, *, force: bool = False) -> tuple[Problem, ...]:
    """Save level data as an editable .blend, and give the warnings."""
    from .tasks.exchange import import_source

    return import_source(Path(source), Path(blend), replace=force)


def play_script(
    source: AnyPath,
    script: AnyPath,
    *,
    audio: AnyPath | None = None,
    frames: AnyPath | None = None,
    target: str | None = None,
) -> PlayResult:
    """Play with no window. `audio` is a WAV file to write, and `frames` a folder for stills.

    With no `target`, a .blend plays as its scene's export target would, and a folder as exported.
    """
    from .tasks.play import play

    played = play(
        Path(source),
        Path(script),
        target=target,
        audio=None if audio is None else Path(audio),
        frames=None if frames is None else Path(frames),
    )
    run = played.run
    checks = tuple(
        Check(id=row.label, tick=row.tick, value=row.values["value"], passed=row.values["pass"])
        for row in run.checks
        if row.values
    )
    return PlayResult(
        passed=run.passed,
        digest=run.digest,
        ticks=run.ticks,
        checks=checks,
        problems=tuple(played.problems),
    )


def enable_addon() -> None:
    """Make `bpy.ops.fieldwalk` available to a script that authors a level with `bpy`."""
    import blender_addon

    blender_addon.register()
