"""Models and their simplified lods, as files of the cache."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import bpy

from bake import Job, Options, Report
from bake.run.jobs import cached_report
from bake.run.one_model import bake_one
from blender_addon.core.preferences import preferences
from blender_addon.core.scene import by_session_uid
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.models.images.codecs import CODECS
from blender_addon.models.level_collision import scene_traversal
from blender_addon.models.materials.generated import keep_generated
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.shapes import Shape, ShapeSource
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of

from .glb import borrowed_mesh, shape_glb
from .store import CachedFile, entry_path, write_whole
from .textures import MeshSource, TextureBake, baked_now

_checked: dict[Job, Report] = {}


def meshoptimizer_path() -> str:
    chosen = preferences()
    return bpy.path.abspath(chosen.meshoptimizer_path) if chosen else ""


class ModelFile(CachedFile, ABC):
    """A GLB that is exported when first asked for. It holds no reference to Blender's data."""

    key: str  # Empty if no hash can tell what it will hold. It is then exported each time.
    label: str
    scene: int  # Its session_uid.

    @abstractmethod
    def export(self, shared: Traversal | None) -> bytes:
        """Looks its objects up again, since undo frees what a reference points to."""

    def found_scene(self) -> bpy.types.Scene:
        if not (scene := by_session_uid(self.scene, bpy.data.scenes)):
            raise InputError(self.label, "Its scene is gone", "Open the level and try again")
        return scene

    def read(self) -> bytes:
        if not self.key:
            return self._exported(None)
        if (content := self.cached()) is None:
            self.store(content := self._exported(None))
        return content

    def write(self, shared: Traversal | None = None) -> None:
        if not self.is_whole():
            self.store(self._exported(shared))

    def _exported(self, shared: Traversal | None) -> bytes:
        try:
            return self.export(shared)
        except RuntimeError as error:
            cause = f"Blender cannot export it as glTF ({str(error).strip()[-200:]})"
            raise InputError(self.label, cause, "Mend its mesh or materials") from None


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
    content_key: str  # The key apart from how its materials are translated and baked.
    textures: tuple[TextureBake, ...] = ()

    @property
    def unbaked(self) -> "ShapeFile":
        """Quick to make. Its meshes keep the UVs that the authored materials need."""
        return replace(self, key=digest(self.content_key, "unbaked")[:32], textures=())

    @property
    def unbaked_materials(self) -> list[int]:
        baked = {bake.material for bake in self.textures}
        return [it for it in self.materials if it not in baked]

    def traversal(self) -> Traversal:
        scene = self.found_scene()
        return scene_traversal(scene, evaluated_depsgraph(scene))

    def export(self, shared: Traversal | None) -> bytes:
        with nullcontext(shared) if shared else self.traversal() as traversal:
            shape, frame = self._shape(traversal), traversal.scene.frame_current
            bakes = baked_now(self.texture_sources(traversal))
            return shape_glb(shape, self.metres_per_unit, self.protect, frame, bakes)

    def texture_sources(self, shared: Traversal | None = None) -> dict[TextureBake, MeshSource]:
        return {bake: partial(self._mesh_for, bake, shared) for bake in self.textures}

    @contextmanager
    def _mesh_for(self, bake: TextureBake, shared: Traversal | None) -> Iterator[bpy.types.Mesh]:
        with nullcontext(shared) if shared else self.traversal() as traversal:
            piece = self._shape(traversal).parts[bake.part].piece
            with borrowed_mesh(piece) as mesh:
                keep_generated(mesh, piece.obj, traversal.evaluation)
                yield mesh

    def _shape(self, traversal: Traversal) -> Shape:
        if not (shape := traversal.find(self.source, self.shape_digest)):
            raise InputError(self.label, "It was changed or deleted meanwhile", "Try again")
        return shape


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
        return Job(self.full.path, entry_path(self.key), options, "model", owns_folder=True)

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
        write_whole(self._note, self.key.encode())

    def is_stale(self) -> bool:
        """Baked once, but not as it is now. Quicker than `report`."""
        return self._note.is_file() and not self.job.report_path.is_file()

    def earlier_report(self) -> Report | None:
        with suppress(OSError, ValueError):
            folder = entry_path(self._note.read_text("ascii"))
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
        return entry_path(f"{digest(self.owner)[:32]}.latest")
