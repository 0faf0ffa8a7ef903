"""Operators that give models their lods, and bake them."""

import math
from typing import NamedTuple

import bpy
import numpy as np
from bpy.props import EnumProperty, StringProperty

from bake.options import MAX_LODS
from bake.switch_distances import switch_distances
from blender_addon.core.conversion import read_scene, whole_reading
from blender_addon.core.jobs import JobOperator
from blender_addon.core.reading import Reading
from blender_addon.core.space import Space
from blender_addon.models.choice import source_named
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.files.baking import Baking
from blender_addon.models.files.plan import PANEL, hysteresis_of
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.files.suggest import suggested_distances, suggested_ratios
from blender_addon.models.operators import ModelOperator, make_whole
from blender_addon.models.properties import QUALITIES, editable_settings, settings_of
from blender_addon.models.scene.shapes import Shape
from blender_addon.models.selection import chosen_models
from engine_runtime.errors import InputError
from engine_runtime.progress import JobStep, Steps

from . import status

_PIXEL_ERROR = 4.0


class _ProposedLod(NamedTuple):
    made_from: float | bpy.types.Object  # A ratio, or a hand-made lod.
    distance: float  # In metres.


class FIELDWALK_OT_generate_lods(ModelOperator):
    """Give models levels and distances that suit their size. Meshes named _LOD1 are adopted"""

    bl_idname = "fieldwalk.generate_lods"
    bl_label = "Generate Levels"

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

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        if self.model and (source := source_named(self.model)).id_type == "COLLECTION":
            make_whole(scene, source, whole=True)
        chosen = self._choose(context)
        for block, lods in chosen.items():
            settings = editable_settings(scene, block)
            settings.levels.clear()
            settings.hysteresis = space.units(hysteresis_of(scene, settings))
            settings.active_level = 0
            if self.properties.is_property_set("quality"):
                settings.quality = self.quality
            for made_from, distance in lods:
                lod = settings.levels.add()
                lod.distance = space.units(distance)
                if isinstance(made_from, float):
                    lod.ratio = made_from
                else:
                    lod.kind, lod.object = "OBJECT", made_from
        status.forget()
        simple = sum(not lods for lods in chosen.values())
        note = f"; {simple} too simple to need any" if simple else ""
        self.report({"INFO"}, f"Meshes given levels: {len(chosen) - simple}{note}")

    def _choose(self, context: bpy.types.Context) -> dict[bpy.types.ID, list[_ProposedLod]]:
        with whole_reading(context.scene) as reading:
            is_all = self.scope == "SCENE"
            models = (
                catalog_of(reading).shapes
                if is_all
                else chosen_models(context, reading, self.model)
            )
            placements, chosen = reading.level.placements, {}
            sizes = np.cbrt(np.abs(np.linalg.det(placements.bases)))
            rows = placements.rows_by_model()
            # Models that share a mesh share its settings, and the heaviest decides them.
            for model, shapes in sorted(models.items(), key=lambda item: item[1][0].triangles):
                size = float(np.median(sizes[rows[model]])) if model in rows else 1.0
                for shape in shapes:
                    if not (is_all and settings_of(context.scene, shape.block).levels):
                        chosen[shape.block] = self._lods(reading, shape, size)
        return chosen

    def _lods(self, reading: Reading, shape: Shape, size: float) -> list[_ProposedLod]:
        traversal, ratios = (
            catalog_of(reading).traversal,
            _numbers(self.ratios, "Ratios", falling=True),
        )
        named = [] if ratios else traversal.handmade.by_name.get(shape.block.session_uid, [])
        if handmade := [lod for lod in map(traversal.whole, named) if lod]:
            sources: list[float | bpy.types.Object] = [lod.named_by for lod in handmade]
            counts = [float(lod.triangles) for lod in handmade]
        else:
            sources = list(ratios := ratios or suggested_ratios(shape.triangles))
            counts = [ratio * shape.triangles for ratio in ratios]
        distances = _numbers(self.distances, "Distances", falling=False)
        if distances and len(distances) != len(sources):
            cause = f"It gets {len(sources)} levels, and there are {len(distances)} distances"
            raise InputError(shape.named_by.name, cause, "Give as many ratios as distances")
        area = shape.area * (size * reading.space.metres_per_unit) ** 2
        hysteresis = hysteresis_of(reading.scene, settings_of(reading.scene, shape.block))
        distances = distances or suggested_distances(area, counts, hysteresis)
        return list(map(_ProposedLod, sources, distances))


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


class FIELDWALK_OT_add_lod_level(ModelOperator):
    """Add a coarser level of detail"""

    bl_idname = "fieldwalk.add_lod_level"
    bl_label = "Add Level"

    def run(self, context: bpy.types.Context) -> None:
        settings, space = self.settings(context), Space.of(context.scene)
        if len(settings.levels) >= MAX_LODS:
            raise InputError("", f"A model has at most {MAX_LODS} levels", "Remove one first")
        ratio = min((it.ratio for it in settings.levels if it.kind == "SIMPLIFIED"), default=1)
        distance = max((it.distance for it in settings.levels), default=space.units(12.5))
        lod = settings.levels.add()
        lod.ratio, lod.distance = ratio / 2, distance * 2
        settings.hysteresis = space.units(hysteresis_of(context.scene, settings))
        settings.active_level = len(settings.levels) - 1


class FIELDWALK_OT_remove_lod_level(ModelOperator):
    """Remove the active level of detail"""

    bl_idname = "fieldwalk.remove_lod_level"
    bl_label = "Remove Level"

    def run(self, context: bpy.types.Context) -> None:
        settings = self.settings(context)
        settings.levels.remove(settings.active_level)
        settings.active_level = max(0, min(settings.active_level, len(settings.levels) - 1))
        status.forget()


class FIELDWALK_OT_fit_lod_distances(ModelOperator):
    """Start each level where its measured error shrinks to four pixels of a 1080p picture"""

    bl_idname = "fieldwalk.fit_lod_distances"
    bl_label = "Fit Distances to Error"

    def run(self, context: bpy.types.Context) -> None:
        block, scene = self.block(context), context.scene
        found = status.measure(scene, block, context.object)
        errors = [row.error for row in found.lods if row.error is not None and not row.is_stale]
        if not errors or len(errors) != len(found.lods):
            cause = "Not all its levels have a measured error"
            raise InputError(block.name, cause, "Bake it first. Hand-made levels are not measured")
        settings = self.settings(context)
        errors = [error * found.scale for error in errors]
        fitted = switch_distances(errors, _PIXEL_ERROR, hysteresis_of(scene, settings) + 3)
        for lod, distance in zip(settings.levels, fitted, strict=True):
            lod.distance = Space.of(scene).units(math.ceil(distance))


class FIELDWALK_OT_bake_lods(JobOperator):
    """Bake, in the background, the levels of every model that has changed"""

    bl_idname = "fieldwalk.bake_lods"
    bl_label = "Bake"

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        yield JobStep("Reading the scene", 0)
        loaded = read_scene(context.scene)
        bakes, baking = SceneAssets(loaded.assets).bakes, Baking(loaded)
        try:
            yield from baking.steps()
        finally:
            status.forget()
        faults = [*baking.problems, *(it for it in loaded.problems if it.cure.endswith(PANEL))]
        faults = [problem for problem in faults if problem.severity == "error"]
        done = (
            f"Models baked: {baking.baked}. Up to date already: {len(baking.ready) - baking.baked}"
        )
        if faults:
            raise InputError("", "\n".join(map(str, faults)), done)
        return "INFO", done if bakes else "No model has levels to bake. Use Generate Levels first"
