"""What the panel says about the active model's lods, worked out away from drawing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from bake import LodReport, Options, Report
from blender_addon.core.scene import world_matrix
from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.core.watching import Edit, PerScene, Timer
from blender_addon.models.files.cache import Bake
from blender_addon.models.files.plan import plan_of, planned_lods
from blender_addon.models.level_collision import scene_traversal
from blender_addon.models.properties import active_block, model_block
from blender_addon.models.scene.shapes import Shape
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError

from .level_settings import level_lods_of

_DELAY_SECONDS = 0.15


@dataclass(frozen=True)
class LodStatus:
    triangles: int | None = None
    baked: LodReport | None = None  # None for a hand-made lod.
    is_stale: bool = False

    @property
    def error(self) -> float | None:
        """The greatest distance to the full model's surface, in metres."""
        return self.baked.max_error if self.baked else None

    @property
    def missed(self) -> str | None:
        return self.baked.missed if self.baked else None

    def seen_from(self, distance: float) -> tuple[float, float] | None:
        """Its pixels across, and its image error, at a scale of 1."""
        if not (self.baked and self.baked.screen_size and self.baked.errors_by_size and distance):
            return None
        size = self.baked.screen_size * self.baked.switch_distance / distance
        sizes, errors = np.transpose(self.baked.errors_by_size[::-1])
        return size, float(np.interp(np.log(size), np.log(sizes + 1e-9), errors))


@dataclass(frozen=True)
class Status:
    triangles: int = 0
    lods: tuple[LodStatus, ...] = ()
    is_adopted: bool = False  # Its lods are meshes named _LOD1 and so on, not settings.
    fault: str = ""
    scale: float = 1.0  # Of the object, in a level whose distances do not follow it.


@dataclass
class _Measured:
    subject: tuple[int, int] | None = None
    status: Status = field(default_factory=Status)
    is_current: bool = False


_measured = PerScene(_Measured)


def of_active(context: bpy.types.Context) -> Status:
    """Cheap. It may be a moment behind, and then the panel is drawn again."""
    measured, subject = _measured.of(context.scene), _subject(context)
    if subject != measured.subject or not measured.is_current:
        timer.start()
    return measured.status if subject == measured.subject else Status()


def refresh() -> None:
    context = bpy.context
    if block := active_block(context):
        measured = _measured.of(context.scene)
        try:
            measured.status = measure(context.scene, block, context.view_layer.objects.active)
            context.view_layer.update()  # Or what measuring stirred up is taken for an edit.
        finally:
            measured.subject, measured.is_current = _subject(context), True
        redraw_viewports()


timer = Timer(refresh, _DELAY_SECONDS)


def measure(scene: bpy.types.Scene, block: bpy.types.ID, obj: bpy.types.Object | None) -> Status:
    if not obj or (model_block(obj) != block and block.id_type != "COLLECTION"):
        obj = next((user for user in bpy.data.objects if model_block(user) == block), None)
    is_placement = obj is not None and model_block(obj) == block
    is_scaled = is_placement and not level_lods_of(scene).follow_scale
    status = Status(scale=world_matrix(obj).median_scale if is_scaled else 1.0)
    with scene_traversal(scene, evaluated_depsgraph(scene)) as traversal:
        try:
            if not (shape := _shape(traversal, block, obj)):
                return status
            status = replace(status, triangles=shape.triangles)
            planned, plan = planned_lods(traversal, shape), plan_of(traversal, shape)
            baked = iter(_baked_lods(plan.bake) if plan.bake else ())
            lods = tuple(
                LodStatus(lod.handmade.triangles) if lod.handmade else next(baked)
                for lod in planned
            )
        except InputError as error:
            return replace(status, fault=error.cause)
    return replace(status, lods=lods, is_adopted=block.session_uid in traversal.handmade.by_name)


def forget() -> None:
    for measured in _measured.values():
        measured.is_current = False


def note_edits(_scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if any(edit.kind != "OBJECT" or edit.is_reshaped for edit in edits):
        forget()


def _subject(context: bpy.types.Context) -> tuple[int, int] | None:
    block = active_block(context)
    return (block.session_uid, context.view_layer.objects.active.session_uid) if block else None


def _shape(traversal: Traversal, block: bpy.types.ID, obj: bpy.types.Object | None) -> Shape | None:
    if block.id_type in ("COLLECTION", "OBJECT"):
        return traversal.whole(block)
    shapes = traversal.drawn(obj).shapes if obj else ()
    return next((shape for shape in shapes if shape.block == block), None)


def _baked_lods(bake: Bake) -> list[LodStatus]:
    wanted = [*bake.options.targets, *[None] * bake.options.billboard]
    report = bake.report() or bake.earlier_report()
    if report is None:
        return [LodStatus(is_stale=True)] * len(wanted)
    is_same_model = _inputs(report) == (bake.full.path.name, _recipe(bake.options))
    statuses = []
    for number, target in enumerate(wanted, start=1):
        if number < len(report.levels):
            lod = report.levels[number]
            is_stale = not is_same_model or lod.target != target
            statuses.append(LodStatus(lod.triangles, lod, is_stale))
        else:
            statuses.append(LodStatus(is_stale=True))
    return statuses


def _inputs(report: Report) -> tuple[str, Options]:
    return report.source, _recipe(report.options)


def _recipe(options: Options) -> Options:
    return replace(options, targets=(), billboard=False, library="")
