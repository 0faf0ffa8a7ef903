"""The Bake button."""

import bpy

from blender_addon.core.conversion import read_scene
from blender_addon.core.jobs import JobOperator, Step, Steps
from blender_addon.models.files.baking import Baking
from blender_addon.models.files.plan import PANEL
from blender_addon.models.files.scene_assets import files_of
from engine_runtime.errors import InputError

from . import status


class FIELDWALK_OT_bake_lods(JobOperator):
    """Bake, in the background, the levels of every model that has changed"""

    bl_idname = "fieldwalk.bake_lods"
    bl_label = "Bake"

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        yield Step("Reading the scene", 0)
        loaded = read_scene(context.scene)
        bakes, baking = files_of(loaded.assets).bakes, Baking(loaded)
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
