"""A scene's files, with what each model's url stands for."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from engine_runtime.level import Assets, LazyAssets
from engine_runtime.records import Floats

from .cache import Bake, ModelFile, ShapeFile
from .glb import renamed
from .panoramas import PanoramaBake
from .plan import ModelPlan
from .textures import MeshSource, TextureBake


class Borrowed(NamedTuple):
    """A lamp, a probe or a volume of the scene, which play copies."""

    id: str
    session_uid: int
    matrix: Floats  # Where it stands, in the scene's units.


class SceneLights(NamedTuple):
    """What play takes from the scene itself, since a level holds only the nearest thing."""

    scene: int  # Its session_uid.
    has_world: bool  # False where Fieldwalk's sky stands in.
    objects: tuple[Borrowed, ...]


class SceneAssets(LazyAssets):
    """Lets baking make the files ahead of being asked, and play draw without them."""

    def __init__(self, earlier: Assets | None = None) -> None:
        """A copy of `earlier`. A folder's files are no scene's, and so give an empty one."""
        super().__init__()
        self.shapes: dict[str, ShapeFile] = {}  # By url, as are the others.
        self.bakes: dict[str, Bake] = {}
        self.looks: dict[str, ShapeFile] = {}  # Whose materials a file uses.
        self.panoramas: dict[str, PanoramaBake] = {}
        self.textures: dict[str, dict[TextureBake, MeshSource]] = {}  # Those of the ground.
        self.lights: SceneLights | None = None
        self._played: dict[str, Callable[[], bytes]] = {}
        if isinstance(earlier, LazyAssets):
            self._makers |= earlier._makers
        if isinstance(earlier, SceneAssets):
            self.shapes |= earlier.shapes
            self.bakes |= earlier.bakes
            self.looks |= earlier.looks
            self.panoramas |= earlier.panoramas
            self.textures |= earlier.textures
            self.lights = earlier.lights
            self._played |= earlier._played

    def add_plan(self, model: str, plan: ModelPlan) -> list[str]:
        """The urls of the plan's lods, the full one first."""
        urls = [f"models/{model}-lod{n}-{key[:12]}.glb" for n, key in enumerate(plan.keys)]
        for url, lod in zip(urls, (plan.full, *plan.lods), strict=True):
            if isinstance(lod, ShapeFile):
                self._add_shape(url, model, lod)
            elif plan.bake:
                self._add_baked(url, model, plan.bake, lod)
        return urls

    def add_file(self, url: str, file: ModelFile, *, played: ModelFile | None = None) -> None:
        """`played` holds only what play needs of the file, and is quicker to make."""
        self.add(url, functools.cache(file.read))
        if played:
            self._played[url] = functools.cache(played.read)

    def add_panorama(self, url: str, bake: PanoramaBake) -> None:
        self.panoramas[url] = bake
        self.add(url, bake.read)

    def _add_shape(self, url: str, model: str, file: ShapeFile) -> None:
        self.shapes[url] = self.looks[url] = file
        self.add(url, lambda: renamed(file.read(), model))

    def _add_baked(self, url: str, model: str, bake: Bake, number: int) -> None:
        self.bakes[url], self.looks[url] = bake, bake.full
        self.add(url, lambda: renamed(bake.lod(number), model))


def for_play(assets: Assets) -> Assets:
    """With the quicker file behind each url that has one."""
    if not isinstance(assets, SceneAssets):
        return assets
    quick = SceneAssets(assets)
    quick._makers |= assets._played
    return quick
