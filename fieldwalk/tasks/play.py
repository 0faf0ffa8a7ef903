"""Plays a script with no window."""

import functools
import itertools
import os
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.lod.quality_tiers import DEFAULT_QUALITY, TIERS
from engine_runtime.play.game import Game
from engine_runtime.play.save_files import prepare_game, refuse_other_file, write_save
from engine_runtime.play.scripts.heaviest_places import HeaviestPlaces, HeavyPlace
from engine_runtime.play.scripts.replay import Run, Watcher, run_script
from engine_runtime.play.scripts.script import Script, load_script
from engine_runtime.progress import Progress, no_progress
from exporters.registry import target_named

from .soundtrack import soundtrack
from .sources import open_source

DEFAULT_STILLS = 4
DEFAULT_SIZE = (960, 540)

type WalkerKind = Literal["mesh", "box"]  # The second is jgengine's own.


@dataclass(frozen=True)
class Played:
    run: Run
    script: Script
    problems: list[Problem]  # What play went on without.
    stills: list[Path]
    heaviest: list[HeavyPlace]
    walker: WalkerKind
    is_fitted: bool  # Whether its boxes stand in for meshes.


def play(
    source: Path | LoadedLevel,
    script: Path,
    *,
    target: str | None = None,
    audio: Path | None = None,
    frames: Path | None = None,
    frame_interval: float | None = None,
    frame_ticks: Collection[int] = (),
    frame_size: tuple[int, int] = DEFAULT_SIZE,
    quality: str = DEFAULT_QUALITY,
    heaviest: int = 0,
    load: Path | None = None,
    save: Path | None = None,
    progress: Progress = no_progress,
) -> Played:
    """`audio` is a WAV file, `frames` a folder for stills, and `heaviest` a number of places."""
    steps = load_script(script)
    _refuse_shared_paths({"the save": save, "the recording": audio, "the stills": frames})
    if save:
        refuse_other_file(save)
    if frames and frames.exists() and not frames.is_dir():
        raise InputError(str(frames), "This is a file", "Name a folder for the stills")
    if isinstance(source, LoadedLevel):
        loaded = source if target is None else target_named(target).compile(source)
    else:
        loaded = open_source(source, target)
    game = prepare_game(loaded, steps, load)
    stills: list[Path] = []

    def show_progress(ticks: int) -> None:
        if ticks % 600 == 0:
            progress("Playing", ticks / steps.total_ticks)

    # Each output is a watcher, called before the first tick and after every one.
    watchers: list[Watcher] = [show_progress]
    with ExitStack() as outputs:
        places = _heaviest_places(game, quality) if heaviest else None
        if places:
            watchers.append(places)
        if audio:
            outputs.enter_context(soundtrack(game, audio, steps.total_ticks * steps.dt))
        if frames:
            due = frame_ticks or still_ticks(steps, frame_interval)
            render = _start_stills(outputs, loaded, game, quality, frame_size)

            def take_still(ticks: int) -> None:
                path = frames / f"tick-{ticks:06}.png" if ticks in due else None
                if path:
                    progress(f"Rendering {path.name}", ticks / steps.total_ticks)
                    stills.append(path)
                render(path)

            watchers.append(take_still)
        try:
            run = run_script(game, steps, watchers)
        except InputError as error:
            raise error.within(script) if error.place.startswith("$") else error from None
    if save:
        write_save(save, game)
    meshes, found = loaded.level.mesh_collision, places.places(heaviest) if places else []
    is_fitted = bool(meshes and meshes.fitted)
    walker: WalkerKind = "mesh" if meshes and not is_fitted else "box"
    return Played(run, steps, game.state.problems, stills, found, walker, is_fitted)


def still_ticks(script: Script, interval: float | None) -> Collection[int]:
    """One every `interval` seconds, or else a few from the first tick to the last."""
    total = script.total_ticks
    if interval is None:
        return {round(total * index / (DEFAULT_STILLS - 1)) for index in range(DEFAULT_STILLS)}
    return range(0, total + 1, max(1, round(min(interval / script.dt, total + 1))))


def _refuse_shared_paths(outputs: dict[str, Path | None]) -> None:
    """Only the stills' folder may hold another output. Inputs are kept by their kind."""
    named = [(name, path) for name, path in outputs.items() if path]
    for (name, path), (other, other_path) in itertools.permutations(named, 2):
        if name != "the stills" and _real(other_path).is_relative_to(_real(path)):
            cause = f"This path is needed for both {name} and {other}"
            raise InputError(str(path), cause, "Give each a name of its own")


def _real(path: Path) -> Path:
    real = os.path.realpath(path)
    return Path(real.lower() if sys.platform in ("win32", "darwin") else real)


def _start_stills(
    outputs: ExitStack, loaded: LoadedLevel, game: Game, quality: str, size: tuple[int, int]
) -> Callable[[Path | None], None]:
    from blender_addon import register
    from blender_addon.play.stills import Stills

    register()
    stills = Stills(loaded, game, quality, size)
    outputs.callback(stills.close)
    return lambda path: stills.render(path) if path else stills.follow()


def _heaviest_places(game: Game, quality: str) -> HeaviestPlaces:
    from bake.gltf.read import read_bytes
    from bake.gltf.scene import triangle_count
    from fieldwalk.codecs import installed_codecs

    state = game.state

    @functools.cache
    def triangles(url: str) -> int:
        try:
            return triangle_count(read_bytes(state.assets.read(url), codecs=installed_codecs()))
        except InputError as error:
            raise InputError(
                url, f"Its triangles cannot be counted. {error.cause}", error.cure
            ) from None

    return HeaviestPlaces(state, TIERS[quality].draw_distance, triangles)
