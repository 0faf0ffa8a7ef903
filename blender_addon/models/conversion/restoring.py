"""A level's models as objects in a hidden collection, with their lods and their collision."""

from dataclasses import replace

import bpy
import numpy as np

from bake.gltf import Document, bounds
from bake.gltf.stored import standalone
from blender_addon.core.columns import column
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import level_collection, new_object
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.models.files.glb import PROTECT_ATTRIBUTE
from blender_addon.models.files.imported_files import store_imported
from blender_addon.models.files.plan import LodRecipe, Recipe, plan_of
from blender_addon.models.meshes.library import ModelLibrary
from blender_addon.models.properties import MODEL, ModelProperties
from blender_addon.models.scene.traversal import Traversal
from blender_addon.models.solids.boxes import bounding_box, store_boxes
from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.level.models import Model
from engine_runtime.records import Floats

COLLECTION = "Models"


class RestoredModels:
    def __init__(self, restoring: Restoring) -> None:
        self._restoring = restoring
        self._library = ModelLibrary(restoring.assets)
        self._recipes = restoring.authored("models", dict[str, Recipe]) or {}
        self._objects: dict[str, bpy.types.Object | None] = {}

    @property
    def objects(self) -> dict[str, bpy.types.Object]:
        """Those built so far."""
        return {model: obj for model, obj in self._objects.items() if obj}

    def object(self, model: str) -> bpy.types.Object | None:
        if model not in self._objects and model in self._restoring.level.models:
            try:
                self._objects[model] = self._build(model, self._restoring.level.models[model])
            except InputError as error:
                self._objects[model] = None
                self._restoring.problems.append(Problem.of(error))
        return self._objects.get(model)

    def is_static(self, model: str) -> bool:
        config = self._restoring.level.models[model]
        try:
            return config.lod is None and not self._library.document(config.url).items("skins")
        except InputError:
            return True  # Building it says what is wrong.

    def _build(self, model: str, config: Model) -> bpy.types.Object:
        restoring, scene = self._restoring, self._restoring.scene
        if config.variants and len(config.variants.levels) < 2:
            cause, cure = "Its variants have fewer than two levels", "Give it levels again"
            restoring.problems.append(Problem("warning", model, cause, cure))
            config = replace(config, variants=None)
        files = {url: self._library.document(url) for url in (config.url, *config.urls)}
        obj = self._new_object(model, MODEL, config.url, files[config.url], config)
        obj.fieldwalk.id = f"model:{model}"
        settings = obj.data.fieldwalk_model
        settings.id = model
        self._store_lods(obj, config, files)
        with Traversal(scene, evaluated_depsgraph(scene)) as traversal:
            if not (shape := traversal.whole(obj)):
                raise InputError(config.url, "The model has no triangles", "Export it again")
            boxes = restoring.level.collision.get(model, ())
            if boxes != (bounding_box(shape, restoring.space),):
                store_boxes(settings, boxes, restoring.space)
            elif restoring.level.mesh_collision:
                settings.collision = "BOUNDS"
            try:
                whole = {url: standalone(files[url], restoring.assets.read(url)) for url in files}
                store_imported(settings, plan_of(traversal, shape), config, whole)
            except InputError as error:
                restoring.problems.append(Problem.of(error, "warning"))
        return obj

    def _store_lods(self, obj: bpy.types.Object, config: Model, files: dict[str, Document]) -> None:
        if not config.variants:
            return
        settings, space = obj.data.fieldwalk_model, self._restoring.space
        count = len(config.variants.levels) - 1
        recipe = self._recipes.get(settings.id)
        if recipe is None or len(recipe.levels) != count:
            recipe = Recipe(levels=(LodRecipe(kind="object"),) * count)
        _store_recipe(obj, settings, recipe)
        settings.hysteresis = space.units(config.variants.hysteresis)
        rows = zip(recipe.levels, config.variants.levels, config.urls[1:], strict=False)
        for number, (made, nearer, url) in enumerate(rows, start=1):
            lod = settings.levels.add()
            lod.kind, lod.distance = made.kind.upper(), space.units(nearer.max_distance or 0)
            if made.ratio:
                lod.ratio = made.ratio
            if made.kind == "object":
                name = f"{settings.id}_LOD{number}"
                lod.object = self._new_object(name, "", url, files[url], config)

    def _new_object(
        self, name: str, role: str, url: str, document: Document, config: Model
    ) -> bpy.types.Object:
        scene = self._restoring.scene
        mesh = self._library.mesh(url, name, document, self._matrix(config, document))
        # Props often have their model's name, and must get it back exactly.
        obj = new_object(scene, f"{name} (Model)", role, collection=COLLECTION, data=mesh)
        collection = level_collection(scene, COLLECTION)
        collection.hide_render = True
        for layer in scene.view_layers:
            layer.layer_collection.children[collection.name].hide_viewport = True
        return obj

    def _matrix(self, config: Model, document: Document) -> Floats:
        low, high = (tuple(corner.tolist()) for corner in bounds(document))
        to_units = np.diag([*[self._restoring.space.units(1)] * 3, 1.0])
        return to_units @ model_matrix(config, (low, high))


def _store_recipe(obj: bpy.types.Object, settings: ModelProperties, recipe: Recipe) -> None:
    settings.quality, settings.protect = recipe.quality.upper(), recipe.protect or ""
    settings.lock_borders, settings.foliage = recipe.lock_borders, recipe.foliage
    if recipe.atlas:
        settings.atlas, settings.pixel_error = True, recipe.pixel_error or settings.pixel_error
    if recipe.protect and (layer := obj.data.attributes.get(PROTECT_ATTRIBUTE)):
        protected = np.flatnonzero(column(layer.data, "value") > 0.5).tolist()
        obj.data.attributes.remove(layer)
        obj.vertex_groups.new(name=recipe.protect).add(protected, 1.0, "REPLACE")


def restored_models(restoring: Restoring) -> RestoredModels:
    """`.object(key)` gives a hidden object that `Catalog.model_of` reads as that model."""
    return restoring.shared(RestoredModels)


def restore(restoring: Restoring) -> None:
    """Characters' models are left to whoever animates them."""
    for model in restoring.level.models:
        if restored_models(restoring).is_static(model):
            restored_models(restoring).object(model)
