"""The steps of one bake, from the source file to the bytes of its lods."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bake import gltf
from bake.both_cores import both
from bake.codecs import Codecs
from bake.gltf.scene import draw_count
from bake.native import meshopt
from bake.options import BEST_UP_TO_TRIANGLES, LodTarget, Options
from bake.page.html import page
from bake.page.thumbnails import Thumbnails
from bake.reduce.context import BakeContext
from bake.report import LodReport, Report, Rung, SharedImage
from bake.source.attribute_weights import AttributeWeights
from bake.source.images import Images
from bake.source.materials import Materials
from bake.source.model import SourceModel
from bake.switch_distances import FOCAL_LENGTH, spaced, spaced_by_looks
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of
from engine_runtime.progress import Progress, part_of

from .jobs import Job, content_key
from .ladder import ladder, pruned
from .lod_baker import BakedLod, LodBaker
from .sharing import linked, shared_images

_SURVEY_SHARE = 0.25  # Of the progress bar.


def bake_job(job: Job, codecs: Codecs, progress: Progress) -> tuple[Report, dict[str, bytes]]:
    """The report, and the other files by name. Nothing is written."""
    progress("Reading", 0)
    document = gltf.read(job.source, codecs=codecs, library=job.options.library)
    with _naming(job):
        bake, key = both(
            lambda: _Bake(document, job.options, codecs),
            lambda: content_key(job, document.resources, codecs),
        )
        return bake.run(job, key, progress)


def survey(job: Job, codecs: Codecs, progress: Progress) -> list[Rung]:
    """The first, quick half of `--auto`, for a caller that keeps the choice and bakes later."""
    document = gltf.read(job.source, codecs=codecs, library=job.options.library)
    with _naming(job):
        return _Bake(document, job.options, codecs).rungs(progress)


@contextmanager
def _naming(job: Job) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.within(job.source) from None
    except MemoryError:
        cure = "Split the model, or bake fewer at once"
        raise InputError(str(job.source), "There is not enough memory for it", cure) from None


class _Bake:
    def __init__(self, document: gltf.Document, options: Options, codecs: Codecs) -> None:
        self._options, self._codecs, self._library = options, codecs, meshopt.load(options.library)
        self._model = model = SourceModel(document, options, gltf.bounds(document))
        self._images = Images(document, codecs, model.notes)
        self._full = model.drawn(model.source) if model.parts else 0
        is_small = not model.parts or len(model.source.triangles) <= BEST_UP_TO_TRIANGLES
        self._quality = options.quality.replace("auto", "best" if is_small else "fast")

    def rungs(self, progress: Progress) -> list[Rung]:
        if not self._model.parts:
            return []
        baker = self._baker(is_draft=True)
        lods = ladder(baker, self._full, self._options.hysteresis, progress)
        return [Rung(count, count / self._full, baker.good_from(lod)) for count, lod in lods]

    def run(self, job: Job, key: str, progress: Progress) -> tuple[Report, dict[str, bytes]]:
        options, model = self._options, self._model
        baker = self._baker() if model.parts else None
        lods = self._lods(baker, progress) if baker else self._passed_through()
        progress("Writing", 0.95)
        distances, hysteresis = self._distances(baker, lods[1:])
        images = shared_images(model.document, job.name) if options.share_images else {}
        files = {f"{job.name}.lod{n}.glb": self._encode(it, images) for n, it in enumerate(lods)}
        rows = zip(lods, files.items(), [0.0, *distances], strict=True)
        low, high = model.box
        report = Report(
            source=job.source.name,
            levels=tuple(_describe(baker, lod, *file, far) for lod, file, far in rows),
            bounds=(tuple(low.tolist()), tuple(high.tolist())),
            quality=self._quality,
            library=self._library.description,
            options=options,
            notes=tuple(dict.fromkeys(model.notes)),
            resources=model.document.resources,
            key=key,
            images=tuple(SharedImage(name, len(it), digest_of(it)) for name, it in images.items()),
            hysteresis=hysteresis,
        )
        if options.html:
            thumbnails = (
                Thumbnails([it.still or it.document for it in lods], self._codecs)
                if baker
                else None
            )
            files[job.page_path.name] = page(report, thumbnails)
        return report, files | images

    def _baker(self, *, is_draft: bool = False) -> LodBaker:
        model, thorough = self._model, self._quality == "best" and not is_draft
        shared = model, AttributeWeights(model), Materials(model, self._images), self._library
        return LodBaker(BakeContext(*shared, thorough, is_draft), self._codecs)

    def _passed_through(self) -> list[BakedLod]:
        source = BakedLod(self._model.document)
        missed = "The model draws no triangles; points and lines pass through."
        targets = () if self._options.auto else self._options.targets
        return [source, *(replace(source, target=it, missed=missed) for it in targets)]

    def _lods(self, baker: LodBaker, progress: Progress) -> list[BakedLod]:
        options, targets, start = self._options, self._options.targets, 0.05
        if options.auto:
            start = _SURVEY_SHARE
            rungs = self.rungs(part_of(progress, 0, start))
            targets = tuple(LodTarget(triangles=rung.triangles) for rung in rungs)
        lods = baker.bake_all(targets, part_of(progress, start, 0.9))
        if options.auto and not (lods := pruned(self._model.document, lods)):
            self._model.notes.append("It is too simple to gain from any level of detail.")
        for number, lod in enumerate(lods, 1):
            if options.halve_textures and not lod.atlas:
                self._images.halve(lod.document, number)
        if options.billboard:
            progress("Billboard", 0.9)
            lods.append(baker.billboard())
        return [baker.source(), *lods]

    def _distances(self, baker: LodBaker | None, lods: list[BakedLod]) -> tuple[list[float], float]:
        """Surface distance says little of a rebuilt lod, which lacks all that is hidden."""
        options = self._options
        wishes = [
            baker.good_from(lod)
            if baker and (options.auto or (options.atlas and lod.atlas))
            else lod.distance.largest * FOCAL_LENGTH / options.pixel_error
            for lod in lods
        ]
        if options.auto:
            return spaced_by_looks(wishes, options.hysteresis)
        return spaced(wishes, options.hysteresis + 1), options.hysteresis

    def _encode(self, lod: BakedLod, images: dict[str, bytes]) -> bytes:
        document = linked(lod.document, images) if images else lod.document
        if self._options.compress:
            exact = range(len(document.items("meshes"))) if self._options.lock_borders else ()
            document = gltf.compress(document, library=self._options.library, exact=exact)
        return gltf.to_glb(document)


def _describe(
    baker: LodBaker | None, lod: BakedLod, name: str, data: bytes, far: float
) -> LodReport:
    report = LodReport(
        file=name,
        triangles=lod.triangles,
        bytes=len(data),
        sha256=digest_of(data),
        rms_error=lod.distance.rms,
        max_error=lod.distance.largest,
        recipe=lod.recipe,
        switch_distance=far,
        target=lod.target,
        missed=lod.missed,
        draws=draw_count(lod.document),
        overdraw=round(lod.overdraw or 0, 1) or None,
        atlas="x".join(map(str, lod.atlas)) if lod.atlas else None,
    )
    if not (baker and lod.looks):
        return report
    size = FOCAL_LENGTH * baker.width / far
    curve = zip(lod.looks.sizes.tolist(), lod.looks.errors.tolist(), strict=True)
    return replace(
        report,
        screen_size=round(size, 1),
        image_error=round(lod.looks.error_at(size), 2),
        errors_by_size=[[round(size, 1), round(error, 2)] for size, error in curve],
        good_from=float(f"{baker.good_from(lod):.4g}"),
    )
