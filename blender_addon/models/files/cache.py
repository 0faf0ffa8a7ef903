"""Models and their bakes on disk, each under the hash of all that decides its bytes."""

import os
import re
import shutil
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import bpy

from bake import Job, Options, Report
from bake.run.jobs import cached_report
from bake.run.one_model import bake_one
from blender_addon.core.preferences import ADDON_ID, preferences
from blender_addon.core.scene import by_session_uid
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.models.images.codecs import CODECS
from blender_addon.models.level_collision import scene_traversal
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.shapes import ShapeSource
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of, replace_file

from .glb import shape_glb

_LAYOUT = 3  # Raise it when the same model starts to give other bytes.
_KEPT_DAYS = 60
_ENTRY = re.compile(r"\.?[0-9a-f]{32}(\.glb|\.sha256|\.latest)?(\.\d+\.(part|tmp))?")
_checked: dict[Job, Report] = {}


def cache_folder() -> Path:
    has_own = ADDON_ID.startswith("bl_ext.") and not os.environ.get("FIELDWALK_CACHE")
    own = has_own and bpy.utils.extension_path_user(ADDON_ID, path="cache")
    return Path(own) if own else _common_folder()


def _common_folder() -> Path:
    """The command line's cache, which was once the extension's too."""
    if chosen := os.environ.get("FIELDWALK_CACHE"):
        return Path(chosen)
    homes = {
        "win32": os.environ.get("LOCALAPPDATA") or "~/AppData/Local",
        "darwin": "~/Library/Caches",
    }
    home = homes.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(home).expanduser() / "fieldwalk"


def meshoptimizer_path() -> str:
    chosen = preferences()
    return bpy.path.abspath(chosen.meshoptimizer_path) if chosen else ""


def _entry(name: str) -> Path:
    """Its place in the cache, where it is first copied if only the common folder has it."""
    inside = Path("models-{}-blender-{}.{}.{}".format(_LAYOUT, *bpy.app.version), name)
    path, common = cache_folder() / inside, _common_folder() / inside
    with suppress(OSError):  # Half a copy is a damaged entry, which is made again.
        if path != common and not path.exists() and common.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if common.is_dir() else shutil.copyfile)(common, path)
    return path


def keep_fresh(used: Iterable[Path]) -> None:
    """Mark these entries as used today, and remove those that nothing has used for long."""
    for path in used:
        _mark_used(path)
    oldest = time.time() - _KEPT_DAYS * 86400
    folders = {cache_folder(), _common_folder()}
    for path in [it for folder in folders for it in folder.glob("models-*-blender-*/*")]:
        with suppress(OSError):
            if _ENTRY.fullmatch(path.name) and path.stat().st_mtime < oldest:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


class ModelFile(ABC):
    """A GLB that is exported when first asked for. It holds no reference to Blender's data."""

    key: str  # Empty if no hash can tell what it will hold. It is then exported each time.
    label: str
    scene: int  # Its session_uid.

    @abstractmethod
    def export(self, shared: Traversal | None) -> bytes:
        """Looks its objects up again, since undo frees what a reference points to."""

    @property
    def path(self) -> Path:
        return _entry(f"{self.key}.glb")

    def found_scene(self) -> bpy.types.Scene:
        if not (scene := by_session_uid(self.scene, bpy.data.scenes)):
            raise InputError(self.label, "Its scene is gone", "Open the level and try again")
        return scene

    def is_whole(self) -> bool:
        return self._cached() is not None

    def read(self) -> bytes:
        if not self.key:
            return self._exported(None)
        if (content := self._cached()) is None:
            self._store(content := self._exported(None))
        _mark_used(self.path)
        return content

    def write(self, shared: Traversal | None = None) -> None:
        if not self.is_whole():
            self._store(self._exported(shared))

    def _cached(self) -> bytes | None:
        with suppress(OSError):
            content = self.path.read_bytes()
            if digest_of(content).encode() == _checksum_path(self.path).read_bytes():
                return content
        return None

    def _exported(self, shared: Traversal | None) -> bytes:
        try:
            return self.export(shared)
        except RuntimeError as error:
            cause = f"Blender cannot export it as glTF ({str(error).strip()[-200:]})"
            raise InputError(self.label, cause, "Mend its mesh or materials") from None

    def _store(self, content: bytes) -> None:
        _write_whole(self.path, content)
        _write_whole(_checksum_path(self.path), digest_of(content).encode())


@dataclass(frozen=True)
class ShapeFile(ModelFile):
    """A still model, as Blender has evaluated it."""

    key: str
    label: str
    scene: int
    source: ShapeSource
    shape_digest: str
    metres_per_unit: float
    protect: str
    materials: tuple[int, ...]  # Their session_uids.
    uv_names: tuple[str, ...]

    def traversal(self) -> Traversal:
        scene = self.found_scene()
        return scene_traversal(scene, evaluated_depsgraph(scene))

    def export(self, shared: Traversal | None) -> bytes:
        with nullcontext(shared) if shared else self.traversal() as traversal:
            if not (shape := traversal.find(self.source, self.shape_digest)):
                raise InputError(self.label, "It was changed or deleted meanwhile", "Try again")
            frame = traversal.scene.frame_current
            return shape_glb(shape, self.metres_per_unit, self.protect, frame)


@dataclass(frozen=True)
class Bake:
    """The simplified lods of one model."""

    full: ShapeFile
    options: Options
    owner: str  # Stays the same when the model is edited, to find what was baked before.

    @cached_property
    def key(self) -> str:
        return digest(self.full.key, self.options.to_json())[:32]

    @property
    def job(self) -> Job:
        options = replace(self.options, library=meshoptimizer_path())
        return Job(self.full.path, _entry(self.key), options, "model", owns_folder=True)

    def report(self) -> Report | None:
        """None unless this very bake is on disk, whole."""
        job = self.job
        report = _checked.get(job)
        if not report or not all((job.folder / lod.file).is_file() for lod in report.levels):
            with self.naming_errors():
                report = cached_report(job, CODECS) if job.report_path.is_file() else None
        if report:
            _checked[job] = report
        return report

    def lod(self, number: int) -> bytes:
        """Bakes here and now, unless that was done in the background."""
        job = self.job
        if report := self.report():
            lod = report.levels[min(number, len(report.levels) - 1)]
            with suppress(OSError):  # The report may have been checked long ago.
                if digest_of(content := (job.folder / lod.file).read_bytes()) == lod.sha256:
                    return content
        self.full.write()
        with self.naming_errors():
            report = _checked[job] = bake_one(job, CODECS)
        self.remember()
        return (job.folder / report.levels[min(number, len(report.levels) - 1)].file).read_bytes()

    def remember(self) -> None:
        if self._note.is_file() and self._note.read_bytes() == self.key.encode():
            return
        _write_whole(self._note, self.key.encode())

    def is_stale(self) -> bool:
        """Baked once, but not as it is now. Quicker than `report`."""
        return self._note.is_file() and not self.job.report_path.is_file()

    def earlier_report(self) -> Report | None:
        with suppress(OSError, ValueError):
            folder = _entry(self._note.read_text("ascii"))
            if (report := Report.load(folder / "model.lods.json")).is_intact:
                return report
        return None

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.named(error) from None

    def named(self, error: InputError) -> InputError:
        """With the object as its place, since a file of the cache means nothing to a designer."""
        return InputError(self.full.label, error.cause, error.cure)

    @property
    def _note(self) -> Path:
        return _entry(f"{digest(self.owner)[:32]}.latest")


def _mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)
        os.utime(_checksum_path(entry))


def _checksum_path(entry: Path) -> Path:
    return _entry(f"{entry.stem}.sha256")


def _write_whole(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content)
    except InputError as error:
        cause = error.cause.replace("The file", "The cache")
        cure = "Make room, or set FIELDWALK_CACHE to another folder"
        raise InputError(str(path.parent), cause, cure) from None
