"""The model files that a scene's level names, for those who make them ahead of being asked."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from engine_runtime.level import Assets, LazyAssets

from .cache import Bake, ShapeFile
from .glb import renamed
from .plan import ModelPlan


@dataclass
class SceneFiles:
    shapes: dict[str, ShapeFile] = field(default_factory=dict)  # By url, as are the others.
    bakes: dict[str, Bake] = field(default_factory=dict)
    looks: dict[str, ShapeFile] = field(default_factory=dict)  # Whose materials a file uses.

    def add(self, assets: LazyAssets, model: str, plan: ModelPlan) -> list[str]:
        """The urls of the plan's lods, the full one first."""
        urls = [f"models/{model}-lod{n}-{key[:12]}.glb" for n, key in enumerate(plan.keys)]
        for url, lod in zip(urls, (plan.full, *plan.lods), strict=True):
            if isinstance(lod, ShapeFile):
                self._add_shape(assets, url, model, lod)
            elif plan.bake:
                self._add_baked(assets, url, model, plan.bake, lod)
        return urls

    def _add_shape(self, assets: LazyAssets, url: str, model: str, file: ShapeFile) -> None:
        self.shapes[url] = self.looks[url] = file
        assets.add(url, lambda: renamed(file.write().read_bytes(), model))

    def _add_baked(self, assets: LazyAssets, url: str, model: str, bake: Bake, number: int) -> None:
        self.bakes[url], self.looks[url] = bake, bake.full
        assets.add(url, lambda: renamed(bake.lod(number), model))


_files: WeakKeyDictionary[Assets, SceneFiles] = WeakKeyDictionary()


def files_of(assets: Assets) -> SceneFiles:
    """Empty for a level that did not come from a scene."""
    return _files.setdefault(assets, SceneFiles())
