"""A shape and its settings, checked and turned into the files that its lods will be."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import bpy

from bake import LodTarget, Options
from bake.options import MAX_LODS, Quality
from blender_addon.core.space import Space, tidy
from blender_addon.models.properties import LodProperties, ModelProperties, settings_of
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.shapes import Shape
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError
from engine_runtime.records import Record, encode

from .cache import Bake, ShapeFile
from .glb import PROTECT_ATTRIBUTE
from .suggest import suggested_distances
from .texture_plan import VERSION, texture_bake, uses_in

PANEL = "Levels of Detail"  # Ends the cure of each fault in the lods' settings.


class LodRecipe(Record):
    kind: Literal["simplified", "object", "billboard"]
    ratio: float | None = None


class Recipe(Record):
    """How a model's lods are made, which its config does not say."""

    levels: tuple[LodRecipe, ...] = ()
    quality: Quality = "auto"
    protect: str | None = None
    lock_borders: bool = False
    foliage: bool = True
    atlas: bool | None = None
    pixel_error: float | None = None  # With `atlas`, whose size it decides. None for 4.


@dataclass(frozen=True)
class PlannedLod:
    recipe: LodRecipe
    distance: float  # In metres, from where it is drawn.
    handmade: Shape | None = None


@dataclass(frozen=True)
class ModelPlan:
    full: ShapeFile
    recipe: Recipe
    distances: tuple[float, ...] = ()
    hysteresis: float = 6.0
    # For each further lod: a hand-made one's file, or its number in the bake.
    lods: tuple[ShapeFile | int, ...] = ()
    bake: Bake | None = None

    @cached_property
    def keys(self) -> list[str]:
        """A content hash for each lod, the full one first."""
        baked = self.bake.key if self.bake else ""
        further = [digest(baked, it) if isinstance(it, int) else it.key for it in self.lods]
        return [self.full.key, *further]

    @cached_property
    def digest(self) -> str:
        """Imported models store it, so it leaves out how materials are translated and baked."""

        def bare(file: ShapeFile) -> ShapeFile:
            return replace(file, key=file.content_key)

        lods = tuple(it if isinstance(it, int) else bare(it) for it in self.lods)
        bake = self.bake and replace(self.bake, full=bare(self.full))
        keys = replace(self, full=bare(self.full), lods=lods, bake=bake).keys
        return digest(keys, encode(self.recipe))


def plain_plan(traversal: Traversal, shape: Shape) -> ModelPlan:
    return ModelPlan(shape_file(traversal, shape), Recipe())


def plan_of(traversal: Traversal, shape: Shape) -> ModelPlan:
    """Raises InputError, naming the object, if the lods cannot be used."""
    settings = settings_of(traversal.scene, shape.block)
    if not (lods := planned_lods(traversal, shape)):
        return plain_plan(traversal, shape)
    _check(lods, shape.named_by.name)
    recipe = replace(
        recipe_of(settings, atlas=settings.atlas), levels=tuple(it.recipe for it in lods)
    )
    full = shape_file(traversal, shape, settings.protect)
    options = bake_options(recipe, full)
    home = bpy.data.filepath or f"{os.getpid()}:{traversal.scene.session_uid}"
    bake = Bake(full, options, f"{home}:{shape.block.id_type}:{shape.block.name_full}")
    numbers = iter(range(1, len(lods) + 1))
    return ModelPlan(
        full,
        recipe,
        tuple(lod.distance for lod in lods),
        hysteresis_of(traversal.scene, settings),
        tuple(shape_file(traversal, it.handmade) if it.handmade else next(numbers) for it in lods),
        bake if options.targets or options.billboard else None,
    )


def recipe_of(settings: ModelProperties, *, atlas: bool) -> Recipe:
    """Without its lods."""
    pixel_error = tidy(settings.pixel_error)
    return Recipe(
        quality=settings.quality.lower(),
        protect=settings.protect or None,
        lock_borders=settings.lock_borders,
        foliage=settings.foliage,
        atlas=atlas or None,
        pixel_error=pixel_error if atlas and pixel_error != Options.pixel_error else None,
    )


def bake_options(recipe: Recipe, full: ShapeFile) -> Options:
    return Options(
        targets=tuple(LodTarget(ratio=lod.ratio) for lod in recipe.levels if lod.ratio),
        quality=recipe.quality,
        lock_borders=recipe.lock_borders,
        protect=PROTECT_ATTRIBUTE if full.protect else "",
        foliage=recipe.foliage,
        billboard=any(lod.kind == "billboard" for lod in recipe.levels),
        pixel_error=recipe.pixel_error or Options.pixel_error,
        atlas=bool(recipe.atlas),
    )


def planned_lods(traversal: Traversal, shape: Shape) -> list[PlannedLod]:
    """The lods in the settings or, with none there, the meshes named `_LOD1` and so on."""
    space = Space.of(traversal.scene)
    if stored := settings_of(traversal.scene, shape.block).levels:
        return [_stored_lod(traversal, shape, lod, space) for lod in stored]
    named = traversal.handmade.by_name.get(shape.block.session_uid, [])
    shapes = [_handmade(traversal, shape, obj) for obj in named]
    area = shape.area * space.metres_per_unit**2 if shapes else 0
    distances = suggested_distances(area, [lod.triangles for lod in shapes], 6.0)
    return [
        PlannedLod(LodRecipe(kind="object"), distance, lod)
        for lod, distance in zip(shapes, distances, strict=True)
    ]


def hysteresis_of(scene: bpy.types.Scene, settings: ModelProperties) -> float:
    """In metres. The default is the engine's, whatever the scene's unit."""
    is_set = settings.is_property_set("hysteresis")
    return Space.of(scene).metres(settings.hysteresis) if is_set else 6.0


def shape_file(traversal: Traversal, shape: Shape, protect: str = "") -> ShapeFile:
    """`protect` is dropped if no mesh has such a group."""
    metres_per_unit = Space.of(traversal.scene).metres_per_unit
    weights = [piece.weights(protect) for piece, _ in shape.parts] if protect else []
    weights = [found for found in weights if found is not None]
    key = digest(shape.digest, metres_per_unit, *weights)[:32]
    uses = list(uses_in(shape, traversal.meshes.material))
    density = settings_of(traversal.scene, shape.block).density
    textures = tuple(
        filter(None, (texture_bake(traversal.scene, shape, it, density) for it in uses))
    )
    return ShapeFile(
        key=digest(key, VERSION, [it.key for it in textures])[:32] if uses else key,
        content_key=key,
        textures=textures,
        label=shape.named_by.name,
        scene=traversal.scene.session_uid,
        source=shape.source,
        shape_digest=shape.digest,
        metres_per_unit=metres_per_unit,
        protect=protect if weights else "",
        materials=tuple(material.session_uid for material in shape.materials),
        uv_names=tuple(shape.parts[0].piece.mesh.uv_layers.keys()),
    )


def _stored_lod(traversal: Traversal, shape: Shape, lod: LodProperties, space: Space) -> PlannedLod:
    ratio = tidy(lod.ratio) if lod.kind == "SIMPLIFIED" else None
    recipe = LodRecipe(kind=lod.kind.lower(), ratio=ratio)
    handmade = _handmade(traversal, shape, lod.object) if lod.kind == "OBJECT" else None
    return PlannedLod(recipe, space.metres(lod.distance), handmade)


def _handmade(traversal: Traversal, shape: Shape, obj: bpy.types.Object | None) -> Shape:
    if not obj or not (lod := traversal.whole(obj, pose=shape.pose)):
        cure = f"Choose a mesh object for it or remove it, under {PANEL}"
        raise InputError(shape.named_by.name, "A hand-made level has no mesh", cure)
    return lod.but(stand=shape.stand)


def _check(lods: list[PlannedLod], name: str) -> None:
    def refuse(cause: str, cure: str) -> InputError:
        return InputError(name, cause, f"{cure}, under {PANEL}")

    if len(lods) > MAX_LODS:
        raise refuse(f"It has {len(lods)} levels", f"Keep at most {MAX_LODS}")
    distances = [lod.distance for lod in lods]
    if not all(near < far < float("inf") for near, far in pairwise([0, *distances])):
        listed = ", ".join(f"{distance:g} m" for distance in distances)
        cause = f"Its levels' distances ({listed}) are out of order"
        raise refuse(cause, "Start each level further away than the one before")
    ratios = [lod.recipe.ratio for lod in lods if lod.recipe.ratio]
    if ratios != sorted(ratios, reverse=True):
        cause = (
            f"Its levels' ratios ({', '.join(f'{ratio:g}' for ratio in ratios)}) are out of order"
        )
        raise refuse(cause, "Give each level a lower ratio than the one before")
    if any(lod.recipe.kind == "billboard" for lod in lods[:-1]):
        raise refuse("A billboard is not its last level", "Remove the levels after the billboard")
