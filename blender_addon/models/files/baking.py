"""Makes a level's missing model files without holding Blender up."""

import time
from collections.abc import Container
from contextlib import closing

from blender_addon.background.baking import bake_each
from blender_addon.background.process import ChildProcess
from blender_addon.models.images.codecs import LENT_CODECS
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import discard_unfinished
from engine_runtime.level import LoadedLevel
from engine_runtime.progress import JobStep, Steps, finish

from .cache import Bake, ShapeFile
from .glb import away_from_level
from .scene_assets import SceneAssets
from .store import keep_fresh
from .textures import TextureBaking

_TEXTURE_SHARE = 0.6  # Of the progress bar.
_EXPORT_SHARE = 0.2  # Of the rest.
_BATCH = 5  # How many times as long as evaluating the scene a step may take.


class Baking:
    """Call `step` from a timer until it gives True. Reading a model's url is then quick.

    A background Blender bakes the World and the materials. Then each step takes a model out of
    Blender, and a child process bakes all their lods. With `only`, just those urls are made. A
    model that fails adds to `problems` and stops no other.
    """

    def __init__(self, loaded: LoadedLevel, only: Container[str] | None = None) -> None:
        files = SceneAssets(loaded.assets)
        self.problems: list[Problem] = []
        self.ready: set[str] = set()  # The keys of the bakes and models that are on disk.
        self.baked = 0  # How many of them this run made.
        self.progress = JobStep("Starting", 0)
        bakes = {it.key: it for url, it in files.bakes.items() if only is None or url in only}
        folders = [it.job.folder for it in bakes.values()]
        keep_fresh([*folders, *(it.path for it in files.shapes.values())])
        self._bakes = [bake for bake in bakes.values() if self._is_missing(bake)]
        wanted = [it for url, it in files.shapes.items() if only is None or url in only]
        wanted += [bake.full for bake in self._bakes]
        self._exports = [it for it in {it.key: it for it in wanted}.values() if not it.is_whole()]
        self.ready |= {it.key for it in wanted} - {it.key for it in self._exports}
        self._export_count = len(self._exports)
        sources = [file.texture_sources() for file in self._exports]
        sources += [it for url, it in files.textures.items() if only is None or url in only]
        self._textures = TextureBaking({bake: it[bake] for it in sources for bake in it})
        panoramas = [it for url, it in files.panoramas.items() if only is None or url in only]
        self._panoramas = [it for it in panoramas if not it.is_whole()]
        self._texturing = self._bake_textures()
        self._baking, self._taken = self._bake_all(), 0

    @property
    def is_done(self) -> bool:
        return not (self._exports or self._panoramas) and self._taken == len(self._bakes)

    def step(self) -> bool:
        if step := next(self._texturing, None):
            self.progress = step
        elif self._exports:
            self._export_some()
        else:
            self.progress = next(self._baking, self.progress._replace(fraction=1.0))
        return self.is_done

    def steps(self) -> Steps[None]:
        """For a job. Closing it cancels the bake."""
        try:
            while not self.step():
                yield self.progress
        finally:
            self.cancel()

    def wait(self) -> None:
        finish(self.steps())

    def cancel(self) -> None:
        """What is finished stays in the cache. Safe to call again."""
        self._texturing.close()
        self._baking.close()
        self._exports, self._panoramas, self._taken = [], [], len(self._bakes)

    def raise_problems(self) -> None:
        for problem in self.problems:
            raise InputError(problem.place, problem.cause, problem.cure)

    def _is_missing(self, bake: Bake) -> bool:
        try:
            if not bake.report():
                return True
            bake.remember()
            self.ready.add(bake.key)
        except InputError as error:
            self._note(error)
        return False

    def _bake_textures(self) -> Steps[None]:
        while self._panoramas:
            try:
                yield from self._panoramas[0].steps()
            except InputError as error:
                self._note(error)
            del self._panoramas[0]
        if self._textures.count:
            with closing(self._textures.steps()) as steps:
                for step in steps:
                    yield step._replace(fraction=_TEXTURE_SHARE * step.fraction)

    def _shown(self, fraction: float) -> float:
        """On the progress bar, from the share that is done of what follows the textures."""
        start = _TEXTURE_SHARE * bool(self._textures.count)
        return start + (1 - start) * fraction

    def _export_some(self) -> None:
        """One model, or enough to outweigh the evaluating that a large scene costs each step."""
        started = time.perf_counter()
        try:
            traversal = self._exports[0].traversal()
        except InputError as error:
            self._note(error)
            self._exports, self._bakes = [], []
            return
        deadline = started + _BATCH * (time.perf_counter() - started)
        with traversal, away_from_level():
            self._export(self._exports.pop(0), traversal)
            while self._exports and time.perf_counter() < deadline:
                self._export(self._exports.pop(0), traversal)

    def _export(self, file: ShapeFile, traversal: Traversal) -> None:
        done = 1 - len(self._exports) / self._export_count
        self.progress = JobStep(f"Reading {file.label}", self._shown(_EXPORT_SHARE * done))
        try:
            for bake in file.textures:
                if bake.key in self._textures.failures:
                    raise self._textures.failures[bake.key]
            file.write(traversal)
            self.ready.add(file.key)
        except InputError as error:
            self._note(error)
            self._bakes = [bake for bake in self._bakes if bake.full.key != file.key]

    def _bake_all(self) -> Steps[None]:
        if self.is_done:
            return
        child, jobs = ChildProcess(), [bake.job for bake in self._bakes]
        try:
            for step in child.run(
                "", bake_each, jobs, told={"baked": self._take}, asked=LENT_CODECS
            ):
                if self.is_done:
                    return
                label = f"Baking {self._bakes[self._taken].full.label}"
                fraction = _EXPORT_SHARE + (1 - _EXPORT_SHARE) * step.fraction
                yield JobStep(label, self._shown(fraction), is_waiting=True)
        except (InputError, OSError) as error:
            while not self.is_done:
                self._take(InputError("", getattr(error, "cause", str(error)), "Bake it again"))
        finally:
            child.stop()
            for job in jobs:
                discard_unfinished(job.folder, child.pid)

    def _take(self, failure: InputError | None) -> None:
        bake = self._bakes[self._taken]
        self._taken += 1
        try:
            if failure:
                raise bake.named(failure)
            bake.remember()
            self.ready.add(bake.key)
            self.baked += 1
        except InputError as error:
            self._note(error)

    def _note(self, error: InputError) -> None:
        self.problems.append(Problem.of(error))
