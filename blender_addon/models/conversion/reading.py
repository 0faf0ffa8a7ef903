"""The level's models: one for each distinct shape and settings, however many things use it."""

import re
from collections.abc import Container, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

import bpy

from blender_addon.core.ids import slug
from blender_addon.core.reading import Reading
from blender_addon.core.scene import catching_up, is_version_1
from blender_addon.models.files.imported_files import imported_config
from blender_addon.models.files.plan import ModelPlan, plain_plan, plan_of
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.level_collision import collides_by_meshes, scene_traversal
from blender_addon.models.properties import MODEL, settings_of
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.poses import pose_of
from blender_addon.models.scene.shapes import IDENTITY, Shape
from blender_addon.models.scene.traversal import Traversal
from blender_addon.models.solids.boxes import bounding_box, collision_boxes, dims_of
from blender_addon.models.solids.recipe import Recipes, SolidRecipe
from engine_runtime import cures
from engine_runtime.errors import InputError
from engine_runtime.level.models import Model, VariantLod, Variants
from engine_runtime.records import Floats, encode

from .looks import Looks

# Names that Blender gives, which say less than the object's.
_UNNAMED = re.compile(
    r"(cube|plane|circle|grid|cone|cylinder|torus|(ico|uv ?)?sphere|mesh|text|mball|object"
    r"|(b.zier|nurbs|surf)\w*|curve)[._ \d]*",
    re.IGNORECASE,
)

type SolidShapes = dict[str, tuple[Shape, SolidRecipe]]  # By model id.


class Placed(NamedTuple):
    """The props, or else the lamps, that an object draws."""

    obj: bpy.types.Object
    ids: Sequence[str]  # In the order in which the traversal gave them.
    traversal: Traversal


class Catalog:
    def __init__(self, reading: Reading) -> None:
        self.shapes: dict[str, list[Shape]] = {}  # By model id. Equal meshes are one model.
        self.used_by: dict[bpy.types.Object, list[str]] = {}  # Such as a scatter's species.
        # For a level that collides by meshes. Colliders are placed, but not drawn.
        self.solids: SolidShapes = {}
        self.colliders: list[tuple[str, Shape, Floats]] = []
        self.placed: list[Placed] = []  # For movers, which need to know what they carry.
        self.assets = reading.assets = SceneAssets(reading.assets)  # `core` knows no models.
        self._reading = reading
        self._by_meshes = collides_by_meshes(reading.scene)
        self._keeps_digests = is_version_1(reading.scene) and not self._by_meshes
        self._by_source: dict[tuple[bpy.types.ID, bool], str | None] = {}
        self._by_shape: dict[tuple[str, bpy.types.ID, object, object], str] = {}
        self._by_content: dict[str, str] = {}
        self._last_model = self._last_boxed = ""

    @cached_property
    def traversal(self) -> Traversal:
        reading = self._reading
        return reading.cleanup.enter_context(scene_traversal(reading.scene, reading.depsgraph))

    @cached_property
    def recipes(self) -> Recipes:
        return Recipes(self.traversal)

    @cached_property
    def looks(self) -> Looks:
        return Looks(self.traversal)

    def model_of(self, source: bpy.types.ID, *, posed: bool = False) -> str | None:
        """Make a collection, or an object with its children, a model without placing it.

        Gives its key in `level.models`, or None if it has no faces. The model is in the object's
        own space; with `posed`, the object's scale and tilt are a part of it.
        """
        if (source, posed) not in self._by_source:
            shape = self.whole_of(source, posed=posed)
            self._by_source[source, posed] = self.add(shape) if shape else None
        return self._by_source[source, posed]

    def whole_of(self, source: bpy.types.ID, *, posed: bool = False) -> Shape | None:
        """The shape that `model_of` adds."""
        is_posed = posed and isinstance(source, bpy.types.Object)
        try:
            return self.traversal.whole(source, pose=pose_of(source) if is_posed else IDENTITY)
        except InputError as error:
            self._reading.refuse(source, error)
            return None

    def add(self, shape: Shape) -> str:
        variation = (
            self.recipes.variation(shape) if self._by_meshes else self._is_left_passable(shape)
        )
        if (key := (shape.digest, shape.block, variation, shape.stand)) not in self._by_shape:
            self._by_shape[key] = self._add(shape)
            self.shapes.setdefault(self._by_shape[key], []).append(shape)
        return self._by_shape[key]

    def add_twin(self, model: str, suffix: str, also_taken: Container[str]) -> str:
        """Another id for the same files, for copies that collide differently."""
        level, shapes = self._reading.level, self.shapes[model]
        twin = self._last_model = self.fresh_id(shapes[0], f"{model}-{suffix}", also_taken)
        level.models[twin], self.shapes[twin] = level.models[model], shapes
        if recipe := level.authoring.get("models", {}).get(model):
            self._reading.store_entry_for_import("models", twin, recipe)
        return twin

    def sort(self) -> None:
        """Puts the level's models in order of id, once all are added."""
        level = self._reading.level
        self._reading.update(
            models=_sorted_up_to(self._last_model, level.models),
            collision=_sorted_up_to(self._last_boxed, level.collision),
        )

    def _is_left_passable(self, shape: Shape) -> bool:
        """What release 1 left out is drawn, but must not change how its levels play."""
        return self._keeps_digests and shape.is_recovered

    def _add(self, shape: Shape) -> str:
        reading = self._reading
        settings = settings_of(reading.scene, shape.block)
        try:
            plan = plan_of(self.traversal, shape)
        except InputError as error:
            reading.refuse(shape.named_by, error)
            plan = plain_plan(self.traversal, shape)
        boxes = collision_boxes(shape, settings, reading.space, by_meshes=self._by_meshes)
        boxes = () if self._is_left_passable(shape) else boxes
        recipe = self._recipe(shape)
        solid = encode(boxes), recipe and (recipe.mode, recipe.digest)
        files = plan.digest, plan.keys
        content = digest(files, plan.distances, plan.hysteresis, solid, settings.id)
        if content in self._by_content:
            return self._by_content[content]

        model = self._by_content[content] = self.fresh_id(shape, settings.id)
        if recipe:
            self.solids[model] = shape, recipe
        if config := imported_config(settings, plan, self.assets):
            self.assets.looks |= dict.fromkeys(config.urls, plan.full)
        else:
            config = self._config(model, shape, plan)
            self._warn(shape, plan)
        reading.level.models[model], self._last_model = config, model
        if boxes:
            reading.level.collision[model], self._last_boxed = boxes, model
        if plan.lods:
            reading.store_entry_for_import("models", model, plan.recipe)
        return model

    def _recipe(self, shape: Shape) -> SolidRecipe | None:
        try:
            return self.recipes.of(shape) if self._by_meshes else None
        except InputError as error:
            cause = f"Its collision mesh {error.place} cannot be read: {error.cause}"
            self._reading.error(shape.named_by, cause, error.cure)
            return SolidRecipe("NONE")

    def fresh_id(self, shape: Shape, chosen: str, also_taken: Container[str] = ()) -> str:
        taken = self._reading.level.models
        names = [shape.block.name, shape.named_by.name]
        if _UNNAMED.fullmatch(names[0]):
            names.reverse()
        stems = [slug(re.sub(r"([_.\- ]lod0)?(\.\d+)?$", "", name, flags=re.I)) for name in names]
        stem = chosen or stems[0]
        if not chosen and stem in taken and not _UNNAMED.fullmatch(names[1]):
            stem = stems[1]
        fresh, count = stem, 1
        while fresh in taken or fresh in also_taken:
            count += 1
            fresh = f"{stem}-{count}"
        return fresh

    def _config(self, model: str, shape: Shape, plan: ModelPlan) -> Model:
        urls = self.assets.add_plan(slug(model), plan)
        lods = tuple(
            VariantLod(url=url, max_distance=distance)
            for url, distance in zip(urls, (*plan.distances, None), strict=True)
        )
        return Model(
            url=urls[0],
            anchor="origin",
            dims=dims_of(bounding_box(shape, self._reading.space)),
            variants=Variants(levels=lods, hysteresis=plan.hysteresis) if plan.lods else None,
        )

    def _warn(self, shape: Shape, plan: ModelPlan) -> None:
        faults = list(self.looks.faults(shape))
        if plan.bake and plan.bake.is_stale():
            cause = "It has changed since its levels of detail were baked"
            faults.append((cause, cures.BAKE))
        if plan.distances and plan.distances[0] < plan.hysteresis:
            cause = (
                "Its first level starts nearer than its Hysteresis, so full detail never returns"
            )
            faults.append((cause, "Start that level further away, or lower that, under Options"))
        if plan.recipe.protect and not plan.full.protect:
            cause = f'It has no vertex group "{plan.recipe.protect}" to protect'
            faults.append((cause, "Choose the group again, under Levels of Detail"))
        for cause, cure in faults:
            self._reading.warn(shape.named_by, cause, cure)


def _sorted_up_to[T](last: str, entries: dict[str, T]) -> dict[str, T]:
    """What other features added later stays at the end, where release 1 stored it."""
    keys = list(entries)
    count = keys.index(last) + 1 if last in entries else 0
    return {key: entries[key] for key in sorted(keys[:count]) + keys[count:]}


def catalog_of(reading: Reading) -> Catalog:
    return reading.shared(Catalog)


def keep_up_to_date(reading: Reading) -> AbstractContextManager[None]:
    """Gives all features the true place of objects that Blender does not evaluate."""
    return catching_up(catalog_of(reading).traversal.evaluation)


def read(reading: Reading) -> None:
    for obj in reading.objects(MODEL):
        catalog_of(reading).model_of(obj)
