"""One finished lod for a target: the plain one, or a rebuilt one if that looks better."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from bake import gltf
from bake.both_cores import helper
from bake.codecs import Codecs
from bake.geometry.mesh import Mesh
from bake.geometry.views import Views
from bake.gltf.scene import draw_count
from bake.measure.error import Distance, Gauge
from bake.measure.likeness import Likeness, Resemblance
from bake.measure.overdraw import overdraw
from bake.measure.photos import Photos
from bake.options import LodTarget
from bake.rebuild.billboard import billboard
from bake.rebuild.bodies import find_bodies
from bake.rebuild.obstacles import MOST_PLACED, obstacle
from bake.rebuild.rebuilder import Rebuilder, Rebuilt
from bake.reduce.context import HIGHEST_SHARE, LOWEST_SHARE, BakeContext, Candidate
from bake.reduce.lods import LodMaker
from bake.source.assemble import assemble
from bake.source.materials import Materials
from bake.switch_distances import FOCAL_LENGTH, SCREEN_ROWS
from engine_runtime.progress import Progress

_DENSE, _REBUILT_UP_TO = 300_000, 15_000  # Triangles.
_NEAR = 700  # Pixels. A lod that is good at a larger size, and not much cheaper, is left plain.
_NEAR_IF_BARE = 128
_DRAFT_SIZE = 200  # A draft's atlas is too coarse to tell how a finer lod would look.
_CHEAP = 0.12
_GAIN = 60  # A rebuilt lod can often be drawn twice as large, up to this many more pixels.
_FAR_SIZE = 48  # Pixels.
_MAGNIFIED = 2  # The most pixels to a texel.


@dataclass(frozen=True)
class BakedLod:
    document: gltf.Document
    recipe: str = "source"
    distance: Distance = field(default_factory=Distance)
    looks: Resemblance | None = None
    good_size: float = 0  # The most pixels across at which it may be drawn.
    overdraw: float | None = None
    atlas: tuple[int, int] | None = None
    still: gltf.Document | None = None  # As `Rebuilt.still`.
    target: LodTarget | None = None
    missed: str | None = None

    @property
    def triangles(self) -> int:
        return gltf.triangle_count(self.document)


class LodBaker:
    def __init__(self, context: BakeContext, codecs: Codecs) -> None:
        self._context, self._codecs, self._model = context, codecs, context.model
        self._maker = LodMaker(context)

    @property
    def width(self) -> float:
        """Of the model, in metres, as a size on screen measures it."""
        return self._likeness.width

    def good_from(self, lod: BakedLod) -> float:
        """A model that overflows the screen is drawn in full."""
        return FOCAL_LENGTH * self.width / min(max(lod.good_size, 1), SCREEN_ROWS)

    def source(self) -> BakedLod:
        whole, views = self._placed(self._model.source), self._likeness.views
        return BakedLod(
            self._model.document, overdraw=overdraw(self._context.materials, whole, views)
        )

    def bake_all(self, targets: Sequence[LodTarget], progress: Progress) -> list[BakedLod]:
        def reduced() -> Iterator[tuple[LodTarget, Candidate, str | None]]:
            for number, target in enumerate(targets):
                progress(f"Level {number + 1}", number / len(targets))
                yield target, *self._maker.make(target)

        if len(self._model.source.triangles) <= _DENSE or self._model.options.atlas:
            return [self._finished(*lod) for lod in reduced()]
        # A second thread mends, measures and assembles each lod while the next is reduced.
        self._context.materials.decode_images()
        with helper() as later:
            later(lambda: (self._likeness, self._maker.gauge))
            waits = [later(partial(self._finished, *lod)) for lod in reduced()]
            return [wait() for wait in waits]

    def bake(self, target: LodTarget) -> BakedLod:
        return self._finished(target, *self._maker.make(target))

    def _finished(self, target: LodTarget, made: Candidate, missed: str | None) -> BakedLod:
        made = made if target.error else self._maker.mended(made)
        plain = replace(self._plain(made), target=target, missed=missed)
        full, count = self._model.drawn(self._model.source), self._model.drawn(made.mesh)
        near = _NEAR_IF_BARE if self._is_bare else _NEAR
        is_far = plain.good_size <= near or count <= _CHEAP * full
        is_far &= not self._context.is_draft or plain.good_size < _DRAFT_SIZE
        if not (is_far and count < min(full, _REBUILT_UP_TO) and self._rebuilder):
            return plain
        wanted = count if target.error else max(1, round(target.count(full)))
        size = plain.good_size + min(plain.good_size, _GAIN)
        rebuilt = self._measured(self._rebuilder.rebuild(made.mesh, wanted, size), self._gauge)
        share = rebuilt.triangles / wanted
        lands = LOWEST_SHARE <= share <= HIGHEST_SHARE
        if target.error and rebuilt.distance.largest > 0.9 * target.error:
            return plain
        if not (lands and _is_better(rebuilt, plain)):
            return plain
        return replace(rebuilt, target=target)

    def billboard(self) -> BakedLod:
        whole = self._context.stand_in(self._model.source)
        whole = self._model.with_instances(whole)
        return self._measured(billboard(self._context, whole), Gauge(self._model, whole, 2000))

    def _plain(self, made: Candidate) -> BakedLod:
        model, context = self._model, self._context
        is_source = made.mesh is model.source
        document = (
            model.document.copy() if is_source else assemble(model, made.mesh, context.library)
        )
        lod = BakedLod(document, made.recipe, made.distance)
        return self._pictured(lod, context.materials, self._placed(made.mesh))

    def _measured(self, rebuilt: Rebuilt, gauge: Gauge) -> BakedLod:
        materials = Materials.of(rebuilt.still, self._model.box, self._codecs)
        lod = BakedLod(rebuilt.document, rebuilt.recipe, gauge.distance(rebuilt.mesh))
        lod = self._pictured(lod, materials, materials.model.source)
        sharp_up_to = _MAGNIFIED * rebuilt.density * self.width
        return replace(
            lod, atlas=rebuilt.atlas, still=rebuilt.still, good_size=min(lod.good_size, sharp_up_to)
        )

    def _pictured(self, lod: BakedLod, materials: Materials, mesh: Mesh) -> BakedLod:
        looks = self._likeness.of_mesh(materials, mesh)
        size = looks.size_for(self._model.options.pixel_error)
        layers = overdraw(materials, mesh, self._likeness.views)
        return replace(lod, looks=looks, good_size=size, overdraw=layers)

    def _placed(self, mesh: Mesh) -> Mesh:
        """A vast crowd of instances is judged by the largest of each mesh."""
        is_vast = self._model.drawn(self._model.source) > MOST_PLACED
        return mesh if is_vast else self._model.with_instances(mesh)

    @cached_property
    def _is_bare(self) -> bool:
        """One draw with no texture: an atlas would save no draw, and keep only the normals."""
        document = self._model.document
        return draw_count(document) == 1 and not document.items("images")

    @cached_property
    def _likeness(self) -> Likeness:
        whole = self._placed(self._model.source)
        count, pixels = (12, 192) if self._context.thorough else (8, 160)
        if len(whole.triangles) > _DENSE and not self._model.options.auto:
            count, pixels = 3, 128
        views = Views.all_round(whole.positions, count, self._context.pixels(pixels), turn=0.3)
        return Likeness(Photos.of(self._context.materials, whole, views))

    @cached_property
    def _rebuilder(self) -> Rebuilder | None:
        if not self._model.options.atlas:
            return None
        bodies = find_bodies(self._model)
        if reason := obstacle(self._model, bodies):
            self._model.notes.append(f"No level has an atlas: {reason}.")
            return None
        return Rebuilder(self._context, bodies, self._maker.leaves)

    @cached_property
    def _gauge(self) -> Gauge:
        return Gauge(
            self._model,
            self._placed(self._context.stand_in(self._model.source)),
            500 if self._context.is_draft else 2000,
        )


def _is_better(rebuilt: BakedLod, plain: BakedLod) -> bool:
    """Far away, where draws count most. How near it may come is measured apart."""
    ours, theirs = rebuilt.looks, plain.looks
    return bool(ours and theirs and ours.score(_FAR_SIZE) <= theirs.score(_FAR_SIZE))
