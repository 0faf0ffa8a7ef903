"""Shows baked lods in the viewport, until they are hidden again or the file is saved."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, IntProperty
from mathutils import Matrix, Vector

from blender_addon.core.display.ownership import hand_over, move_out, remove_objects
from blender_addon.core.display.undoing import add_member
from blender_addon.core.jobs import JobOperator
from blender_addon.core.reading import Reading
from blender_addon.core.scene import GENERATED, by_session_uid, world_matrix
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator, viewports
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.files.baking import Baking
from blender_addon.models.meshes.meshes import ModelMeshes, remove_materials
from blender_addon.models.properties import active_block, whole_collection_of
from blender_addon.models.scene.poses import offset_of
from blender_addon.models.scene.shapes import Drawn
from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.level import LoadedLevel
from engine_runtime.progress import Steps
from engine_runtime.records import Floats

from . import status

_COLLECTION = "Shown Levels"
_STOOD_IN_FOR = "fieldwalk_stood_in_for"  # On that collection: each object and its display type.
_SHOWN = "fieldwalk_shown"  # A mark on each object, and on the collection a list of them.
_MATERIALS = "fieldwalk_materials"  # On the collection: those that came from baked files.
_MOST_COPIES = 2000

type _Placings = list[tuple[str, Floats]]  # A model, and its world matrix.


def shown_collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    return next((item for item in scene.collection.children if _STOOD_IN_FOR in item), None)


def clear(scene: bpy.types.Scene) -> None:
    if not (collection := shown_collection(scene)):
        return
    for entry in collection[_STOOD_IN_FOR]:
        if (obj := entry.get("object")) and obj.display_type == "BOUNDS":
            obj.display_type = entry["display"]
    made = _listed(collection, _SHOWN)
    # A duplicate has the mark but is not listed. One that was taken elsewhere is wanted too.
    homes = (scene.collection, *(it for it in bpy.data.collections if it != collection))
    ours = made - {obj for home in homes for obj in home.objects}
    for obj in scene.objects:
        if _SHOWN in obj and obj not in ours:
            hand_over(obj, _SHOWN)
    move_out(collection, scene, ours)
    materials = _listed(collection, _MATERIALS)
    bpy.data.collections.remove(collection)
    remove_objects(ours)
    remove_materials([material for material in materials if not material.users])


def _listed(collection: bpy.types.Collection, key: str) -> set[Any]:
    return {entry.get("block") for entry in collection.get(key, ())} - {None}


def clear_all(*_: Any) -> None:
    for scene in bpy.data.scenes:
        clear(scene)


class FIELDWALK_OT_show_lod(JobOperator):
    """Show one level in place of the active object, or all its levels side by side"""

    bl_idname = "fieldwalk.show_lod"
    bl_label = "Show Level"
    bl_options = {"UNDO"}

    level: IntProperty(name="Level", min=0, default=1, options={"SKIP_SAVE"})
    side_by_side: BoolProperty(name="Side by Side", options={"SKIP_SAVE"})

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return super().unavailable(context) or ("" if active_block(context) else "Select a model")

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        uid = context.view_layer.objects.active.session_uid
        clear(context.scene)
        baking = Baking(_read(context.scene, uid)[0])
        yield from baking.steps()
        status.forget()
        baking.raise_problems()
        scene = bpy.context.scene
        loaded, copies, originals = _read(scene, uid)
        collection = bpy.data.collections.new(_COLLECTION)
        collection.hide_render, collection.hide_select, collection[_STOOD_IN_FOR] = True, True, []
        add_member(scene.collection, collection)
        meshes, space = ModelMeshes(loaded), Space.of(scene)
        if self.side_by_side:
            step = _step_aside(loaded, copies, space)
            for lod in range(1, max(len(it.urls) for it in loaded.level.models.values())):
                _show(collection, loaded, meshes, copies, lod, Matrix.Translation(step * lod))
        else:
            _show(collection, loaded, meshes, copies, self.level, Matrix())
            _stand_in_for(collection, [obj for obj in originals if obj.is_editable])
        meshes.remove_unused()
        shown = "Showing every level" if self.side_by_side else f"Showing level {self.level}"
        views = viewports(bpy.context.screen) if bpy.context.screen else ()
        if collection[_MATERIALS] and any(view.shading.type == "SOLID" for view in views):
            shown += ". Switch to Material Preview to see baked textures and cut-outs"
        return "INFO", shown


class FIELDWALK_OT_hide_lods(LevelOperator):
    """Stop showing levels of detail"""

    bl_idname = "fieldwalk.hide_lods"
    bl_label = "Hide Levels"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if shown_collection(context.scene) else "No level is being shown"

    def run(self, context: bpy.types.Context) -> None:
        clear(context.scene)


def _read(
    scene: bpy.types.Scene, uid: int
) -> tuple[LoadedLevel, _Placings, list[bpy.types.Object]]:
    """A level of just this object's models, where they stand, and the objects that draw them."""
    if not (obj := by_session_uid(uid, bpy.data.objects)):
        raise InputError("", "The object was deleted meanwhile", "Select another")
    reading = Reading(scene)
    with reading.cleanup:
        traversal, originals = catalog_of(reading).traversal, [obj]
        if whole := whole_collection_of(scene, obj):
            drawn, originals = (
                traversal.instanced(whole).at(offset_of(whole)[None]),
                whole.all_objects,
            )
        elif obj == active_block(bpy.context) and (shape := traversal.whole(obj)):
            drawn, originals = Drawn.own(shape), obj.children_recursive
            drawn = drawn.at(np.array(world_matrix(obj))[None])
        else:
            drawn = traversal.drawn(obj).at(np.array(world_matrix(obj))[None])
        models = [catalog_of(reading).add(shape) for shape in drawn.shapes]
    loaded = reading.finish()
    loaded.raise_errors()
    if not any(config.variants for config in loaded.level.models.values()):
        raise InputError(obj.name, "It has no levels to show", "Use Generate Levels first")
    if len(drawn) > _MOST_COPIES:
        cause = f"It draws over {_MOST_COPIES:,} instances"
        raise InputError(obj.name, cause, "Select the mesh that it instances")
    copies = [(models[pick], at) for pick, at in zip(drawn.picks, drawn.matrices, strict=True)]
    return loaded, copies, list(originals)


def _stand_in_for(collection: bpy.types.Collection, originals: list[bpy.types.Object]) -> None:
    """They are drawn as their bounds, since hiding them would end their selection."""
    collection[_STOOD_IN_FOR] = [{"object": it, "display": it.display_type} for it in originals]
    for obj in originals:
        obj.display_type = "BOUNDS"


def _step_aside(loaded: LoadedLevel, copies: _Placings, space: Space) -> Vector:
    """Level, to the viewer's right, and a little more than the width of all the copies."""
    areas = bpy.context.screen.areas if bpy.context.screen else ()
    views = [area.spaces.active.region_3d for area in areas if area.type == "VIEW_3D"]
    right = views[0].view_rotation @ Vector((1, 0, 0)) if views else Vector((1, 0, 0))
    right = Vector((right.x, right.y, 0)).normalized()
    ends = []
    for model, matrix in copies:
        if dims := loaded.level.models[model].dims:
            low, high = space.locations(dims.corners)
            along = np.array(right) @ matrix[:3]
            middle, reach = (
                along @ (*(low + high) / 2, 1),
                np.abs(along[:3] * (high - low)).sum() / 2,
            )
            ends += [middle - reach, middle + reach]
    return right * 1.1 * float(np.ptp(ends) if ends else space.units(4))


def _show(
    collection: bpy.types.Collection,
    loaded: LoadedLevel,
    meshes: ModelMeshes,
    copies: _Placings,
    lod: int,
    aside: Matrix,
) -> None:
    to_units = Matrix.Scale(Space.of(bpy.context.scene).units(1), 4)
    for model, matrix in copies:
        config = loaded.level.models[model]
        if mesh := meshes.mesh(config.urls[min(lod, len(config.urls) - 1)]):
            obj = bpy.data.objects.new(f"Level {lod}: {len(mesh.loop_triangles):,} tris", mesh)
            obj.fieldwalk.role, obj.show_name, obj[_SHOWN] = GENERATED, len(copies) == 1, True
            own = model_matrix(config)
            fitting = Matrix(Space().matrices(own[:3, 3], own[:3, :3]).tolist())
            obj.matrix_basis = aside @ Matrix(matrix.tolist()) @ to_units @ fitting
            collection.objects.link(obj)
    collection[_SHOWN] = [{"block": obj} for obj in collection.objects]
    used = {material for obj in collection.objects for material in obj.data.materials if material}
    baked = (material for material in used if material.session_uid > collection.session_uid)
    collection[_MATERIALS] = [{"block": material} for material in baked]
