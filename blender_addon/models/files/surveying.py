"""Has the baker try lods of some models, and say which are worth having."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Self

from bake import Job, Options
from bake.report import Rung
from blender_addon.background.baking import survey_each
from blender_addon.background.process import ChildProcess
from blender_addon.models.images.codecs import LENT_CODECS
from blender_addon.models.properties import settings_of
from blender_addon.models.scene.shapes import Shape
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError
from engine_runtime.level import Level, LoadedLevel
from engine_runtime.progress import JobStep, Steps

from .baking import Baking
from .cache import ShapeFile, meshoptimizer_path
from .plan import ModelPlan, Recipe, bake_options, recipe_of, shape_file
from .scene_assets import SceneAssets

_EXPORT_SHARE = 0.2  # Of the progress bar.
_MOST_KEPT = 2000

_found: dict[tuple[str, Options], list[Rung]] = {}  # So that adjusting the operator is quick.


@dataclass(frozen=True)
class Survey:
    file: ShapeFile
    options: Options

    @classmethod
    def of(cls, traversal: Traversal, shape: Shape) -> Self:
        """With atlases, unless the designer has turned them off for this model."""
        settings = settings_of(traversal.scene, shape.block)
        file = shape_file(traversal, shape, settings.protect)
        recipe = recipe_of(settings, atlas=settings.atlas or not settings.is_property_set("atlas"))
        options = replace(bake_options(recipe, file), auto=True, quality="auto", hysteresis=0)
        return cls(file, replace(options, pixel_error=settings.pixel_error))

    @property
    def key(self) -> tuple[str, Options]:
        return self.file.key, self.options


def surveyed(surveys: Sequence[Survey]) -> Steps[dict[Survey, list[Rung]]]:
    """Raises InputError, naming the model, if one fails. What was found before it is kept."""
    if len(_found) > _MOST_KEPT:
        _found.clear()
    if waiting := list({it.key: it for it in surveys if it.key not in _found}.values()):
        yield from _export([it.file for it in waiting])
        yield from _survey(waiting)
    return {it: _found[it.key] for it in surveys}


def _export(files: list[ShapeFile]) -> Steps[None]:
    assets = SceneAssets()
    for file in files:
        assets.add_plan("model", ModelPlan(file, Recipe()))
    baking = Baking(LoadedLevel(Level(), assets))
    with closing(baking.steps()) as steps:
        for step in steps:
            yield step._replace(fraction=_EXPORT_SHARE * step.fraction)
    baking.raise_problems()


def _survey(waiting: list[Survey]) -> Steps[None]:
    def take(rungs: list[Rung]) -> None:
        _found[waiting.pop(0).key] = rungs

    child, library = ChildProcess(), meshoptimizer_path()
    jobs = [
        Job(it.file.path, it.file.path.parent, replace(it.options, library=library))
        for it in waiting
    ]
    try:
        for step in child.run("", survey_each, jobs, told={"found": take}, asked=LENT_CODECS):
            label = f"Trying levels of {waiting[0].file.label}" if waiting else "Finishing"
            yield JobStep(label, _EXPORT_SHARE + (1 - _EXPORT_SHARE) * step.fraction, True)
    except InputError as error:
        raise InputError(
            waiting[0].file.label if waiting else "", error.cause, error.cure
        ) from None
    finally:
        child.stop()
