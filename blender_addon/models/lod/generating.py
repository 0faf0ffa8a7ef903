"""Generate Levels: gives models their lods, by their looks or by the ratios given."""

from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, StringProperty

from bake.options import MAX_LODS
from bake.switch_distances import spaced_by_looks
from blender_addon.core.conversion import whole_reading
from blender_addon.core.jobs import JobOperator
from blender_addon.core.reading import Reading
from blender_addon.core.scene import by_session_uid
from blender_addon.core.space import Space
from blender_addon.models.choice import source_named
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.files.plan import hysteresis_of
from blender_addon.models.files.suggest import TOO_SIMPLE, suggested_distances, suggested_ratios
from blender_addon.models.files.surveying import Survey, surveyed
from blender_addon.models.operators import ModelOperator, make_whole
from blender_addon.models.properties import QUALITIES, editable_settings, settings_of
from blender_addon.models.scene.shapes import Shape
from blender_addon.models.selection import chosen_models
from engine_runtime.errors import InputError
from engine_runtime.progress import Steps

from . import status
from .level_settings import level_lods_of

_BLOCKS = ("meshes", "curves", "metaballs", "collections", "objects")


@dataclass
class _Proposal:
    """It holds no reference to Blender's data, since the designer may undo meanwhile."""

    hysteresis: float  # In metres, as are the distances.
    size: float  # The scale that the distances are for.
    ratios: list[float] = field(default_factory=list)
    handmade: list[int] = field(default_factory=list)  # Or else these objects, by session_uid.
    distances: list[float] = field(default_factory=list)
    survey: Survey | None = None  # It gives the ratios and the distances.


class FIELDWALK_OT_generate_lods(JobOperator, ModelOperator):
    """Give models levels and distances that suit their looks. Meshes named _LOD1 are adopted"""

    bl_idname = "fieldwalk.generate_lods"
    bl_label = "Generate Levels"
    bl_options = {"REGISTER", "UNDO"}

    scope: EnumProperty(
        name="For",
        items=(
            ("SELECTED", "Selected", "The selected objects' models. Their levels are replaced"),
            ("SCENE", "Whole Scene", "Every model that has no levels yet"),
        ),
        options={"SKIP_SAVE"},
    )
    ratios: StringProperty(
        name="Ratios",
        description="Such as 0.5, 0.2, 0.05. Leave empty to suit each model",
        options={"SKIP_SAVE"},
    )
    distances: StringProperty(
        name="Distances",
        description="In metres, one for each level. Leave empty to suit each model",
        options={"SKIP_SAVE"},
    )
    quality: EnumProperty(name="Quality", items=QUALITIES, options={"SKIP_SAVE"})

    auto: BoolProperty(
        name="Choose by Looks",
        description="Try levels and measure their pictures, which takes some seconds a model. "
        "Otherwise go by the triangle count, at once",
        default=True,
        options={"SKIP_SAVE"},
    )

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        scene = context.scene.session_uid
        proposals = self._proposals(context)
        found = yield from surveyed([it.survey for it in proposals.values() if it.survey])
        for proposal in proposals.values():
            if proposal.survey:
                rungs = found[proposal.survey]
                wishes = [rung.good_from * proposal.size for rung in rungs]
                proposal.ratios = [rung.ratio for rung in rungs]
                proposal.distances, proposal.hysteresis = spaced_by_looks(wishes, 0)
        for uid, proposal in proposals.items():
            self._store(scene, uid, proposal)
        status.forget()
        simple = sum(not it.distances for it in proposals.values())
        note = f"; {simple} too simple to need any" if simple else ""
        return "INFO", f"Meshes given levels: {len(proposals) - simple}{note}"

    def _proposals(self, context: bpy.types.Context) -> dict[int, _Proposal]:
        """By the session_uid of what holds the settings."""
        scene, is_all = context.scene, self.scope == "SCENE"
        if self.model and (source := source_named(self.model)).id_type == "COLLECTION":
            make_whole(scene, source, whole=True)
        with whole_reading(scene) as reading:
            every = catalog_of(reading).shapes
            models = every if is_all else chosen_models(context, reading, self.model)
            placements, proposals = reading.level.placements, {}
            sizes = np.cbrt(np.abs(np.linalg.det(placements.bases)))
            rows = {} if level_lods_of(scene).follow_scale else placements.rows_by_model()
            # Models that share a mesh share its settings, and the heaviest decides them.
            for model, shapes in sorted(models.items(), key=lambda item: item[1][0].triangles):
                size = float(np.median(sizes[rows[model]])) if model in rows else 1.0
                for shape in shapes:
                    if not (is_all and settings_of(scene, shape.block).levels):
                        proposals[shape.block.session_uid] = self._proposal(reading, shape, size)
        return proposals

    def _proposal(self, reading: Reading, shape: Shape, size: float) -> _Proposal:
        traversal, settings = catalog_of(reading).traversal, settings_of(reading.scene, shape.block)
        ratios = _numbers(self.ratios, "Ratios", falling=True)
        distances = _numbers(self.distances, "Distances", falling=False)
        proposal = _Proposal(hysteresis_of(reading.scene, settings), size)
        named = [] if ratios else traversal.handmade.by_name.get(shape.block.session_uid, [])
        if handmade := [lod for lod in map(traversal.whole, named) if lod]:
            proposal.handmade = [lod.named_by.session_uid for lod in handmade]
            counts = [float(lod.triangles) for lod in handmade]
        elif self.auto and not (ratios or distances) and shape.triangles >= TOO_SIMPLE:
            proposal.survey = Survey.of(traversal, shape)
            return proposal
        else:
            proposal.ratios = ratios or suggested_ratios(shape.triangles)
            counts = [ratio * shape.triangles for ratio in proposal.ratios]
        if distances and len(distances) != len(counts):
            cause = f"It gets {len(counts)} levels, and there are {len(distances)} distances"
            raise InputError(shape.named_by.name, cause, "Give as many ratios as distances")
        area = shape.area * (size * reading.space.metres_per_unit) ** 2
        proposal.distances = distances or suggested_distances(area, counts, proposal.hysteresis)
        return proposal

    def _store(self, scene_uid: int, uid: int, proposal: _Proposal) -> None:
        scene = by_session_uid(scene_uid, bpy.data.scenes)
        block = by_session_uid(uid, *(getattr(bpy.data, kind) for kind in _BLOCKS))
        if not (scene and block):  # It was deleted meanwhile.
            return
        settings, space = editable_settings(scene, block), Space.of(scene)
        settings.levels.clear()
        settings.active_level = 0
        if proposal.distances:
            settings.hysteresis = space.units(proposal.hysteresis)
        if proposal.survey:
            settings.atlas = proposal.survey.options.atlas
        if self.properties.is_property_set("quality"):
            settings.quality = self.quality
        for number, distance in enumerate(proposal.distances):
            lod = settings.levels.add()
            lod.distance = space.units(distance)
            if proposal.handmade:
                lod.kind = "OBJECT"
                lod.object = by_session_uid(proposal.handmade[number], bpy.data.objects)
            else:
                lod.ratio = proposal.ratios[number]


def _numbers(text: str, name: str, *, falling: bool) -> list[float]:
    example = "0.5, 0.2, 0.05" if falling else "20, 45, 90"
    cure = f"Write up to {MAX_LODS} numbers, the nearest level's first, such as {example}"
    try:
        numbers = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(name, f'"{text}" is not a list of numbers', cure) from None
    if len(numbers) > MAX_LODS or not all(0 < n <= (1 if falling else 1e9) for n in numbers):
        raise InputError(name, f'"{text}" is out of range', cure)
    if numbers != sorted(set(numbers), reverse=falling):
        raise InputError(name, f'"{text}" is out of order', cure)
    return numbers
