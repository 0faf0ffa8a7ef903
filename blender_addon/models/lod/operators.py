"""Operators that edit a model's lods, and bake them."""

import math

import bpy

from bake.options import MAX_LODS
from bake.switch_distances import spaced_by_looks, switch_distances
from blender_addon.core.conversion import read_scene
from blender_addon.core.jobs import JobOperator
from blender_addon.core.space import Space
from blender_addon.models.files.baking import Baking
from blender_addon.models.files.plan import PANEL, hysteresis_of
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.operators import ModelOperator
from engine_runtime.errors import InputError
from engine_runtime.progress import JobStep, Steps

from . import status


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
    """Start each level where its measured error shrinks to the Pixel Error"""

    bl_idname = "fieldwalk.fit_lod_distances"
    bl_label = "Fit Distances to Error"

    def run(self, context: bpy.types.Context) -> None:
        block, scene = self.block(context), context.scene
        settings, space = self.settings(context), Space.of(scene)
        found = status.measure(scene, block, context.object)
        baked = [row.baked for row in found.lods if row.baked and not row.is_stale]
        if not baked or len(baked) != len(found.lods):
            cure = "Bake it first"
            if any(lod.kind == "OBJECT" for lod in settings.levels):
                cure = (
                    "Bake it first. A hand-made level is never measured, so set its From yourself"
                )
            raise InputError(block.name, "Not all its levels have a measured error", cure)
        hysteresis = hysteresis_of(scene, settings)
        if settings.atlas:  # Surface distance says little of a lod that lacks all that is hidden.
            wishes = [(lod.good_from or 0) * found.scale for lod in baked]
            fitted = spaced_by_looks(wishes, hysteresis)[0]
        else:
            errors = [lod.max_error * found.scale for lod in baked]
            distances = switch_distances(errors, settings.pixel_error, hysteresis + 3)
            fitted = [float(math.ceil(distance)) for distance in distances]
        for lod, distance in zip(settings.levels, fitted, strict=True):
            lod.distance = space.units(distance)
        self.report({"INFO"}, f"Its levels start at {', '.join(f'{it:g}' for it in fitted)} m")


class FIELDWALK_OT_bake_lods(JobOperator):
    """Bake, in the background, the levels of every model that has changed"""

    bl_idname = "fieldwalk.bake_lods"
    bl_label = "Bake"

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        yield JobStep("Reading the scene", 0)
        loaded = read_scene(context.scene)
        bakes = SceneAssets(loaded.assets).bakes
        baking = Baking(loaded, only=bakes)
        try:
            yield from baking.steps()
        finally:
            status.forget()
        faults = [*baking.problems, *(it for it in loaded.problems if it.cure.endswith(PANEL))]
        faults = [problem for problem in faults if problem.severity == "error"]
        ready = baking.ready & {bake.key for bake in bakes.values()}
        done = f"Models baked: {baking.baked}. Up to date already: {len(ready) - baking.baked}"
        if faults:
            raise InputError("", "\n".join(map(str, faults)), done)
        return "INFO", done if bakes else "No model has levels to bake. Use Generate Levels first"
