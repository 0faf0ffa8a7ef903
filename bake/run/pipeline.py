"""The steps of one bake, from the source file to the bytes of its lods."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bake import gltf
from bake.codecs import Codecs
from bake.measure.error import Distance, Gauge
from bake.native import meshopt
from bake.options import BEST_UP_TO_TRIANGLES, LodTarget, Options
from bake.page.html import page
from bake.page.thumbnails import pictures
from bake.reduce.billboard import billboard
from bake.reduce.context import BakeContext
from bake.reduce.lods import LodMaker
from bake.report import LodReport, Report
from bake.source.assemble import assemble
from bake.source.attribute_weights import AttributeWeights
from bake.source.images import Images
from bake.source.materials import Materials
from bake.source.model import SourceModel
from bake.switch_distances import switch_distances
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of
from engine_runtime.progress import Progress

from .jobs import Job, content_key


@dataclass(frozen=True)
class _BakedLod:
    document: gltf.Document
    recipe: str = "source"
    distance: Distance = field(default_factory=Distance)
    target: LodTarget | None = None
    missed: str | None = None


def bake_job(job: Job, codecs: Codecs, progress: Progress) -> tuple[Report, dict[str, bytes]]:
    """The report, and the other files by name. Nothing is written."""
    progress("Reading", 0)
    library = meshopt.load(job.options.library)
    document = gltf.read(job.source, codecs=codecs, library=job.options.library)
    key = content_key(job, document.resources, codecs)
    try:
        return _bake(job, document, key, library, codecs, progress)
    except InputError as error:
        raise error.within(job.source) from None
    except MemoryError:
        cure = "Split the model, or bake fewer at once"
        raise InputError(str(job.source), "There is not enough memory for it", cure) from None


def _bake(
    job: Job,
    document: gltf.Document,
    key: str,
    library: meshopt.Meshoptimizer,
    codecs: Codecs,
    progress: Progress,
) -> tuple[Report, dict[str, bytes]]:
    options = job.options
    low, high = gltf.bounds(document)
    model = SourceModel(document, options, (low, high))
    quality = options.quality
    if quality == "auto":
        is_small = not model.parts or len(model.source.triangles) <= BEST_UP_TO_TRIANGLES
        quality = "best" if is_small else "fast"
    lods = [_BakedLod(document)]
    if model.parts:
        images = Images(document, codecs, model.notes)
        context = BakeContext(
            model, AttributeWeights(model), Materials(model, images), library, quality == "best"
        )
        lods += _coarser_lods(context, images, progress)
    else:
        missed = "The model draws no triangles; points and lines pass through."
        lods += [_BakedLod(document, target=target, missed=missed) for target in options.targets]

    progress("Writing", 0.95)
    errors = [lod.distance.largest for lod in lods[1:]]
    distances = [0.0, *switch_distances(errors, options.pixel_error, options.hysteresis)]
    files = {f"{job.name}.lod{n}.glb": _encode(v.document, options) for n, v in enumerate(lods)}
    report = Report(
        source=job.source.name,
        levels=tuple(map(_describe, lods, files, files.values(), distances)),
        bounds=(tuple(low.tolist()), tuple(high.tolist())),
        quality=quality,
        library=library.description,
        options=options,
        notes=tuple(model.notes),
        resources=document.resources,
        key=key,
    )
    if options.html:
        files[job.page_path.name] = page(report, pictures([v.document for v in lods], codecs))
    return report, files


def _coarser_lods(context: BakeContext, images: Images, progress: Progress) -> Iterator[_BakedLod]:
    model, options = context.model, context.model.options
    maker, steps = LodMaker(context), len(options.targets) + options.billboard
    for number, target in enumerate(options.targets, 1):
        progress(f"Level {number}", 0.05 + 0.9 * (number - 1) / steps)
        made, missed = maker.make(target)
        unchanged = made.mesh is model.source
        document = (
            model.document.copy() if unchanged else assemble(model, made.mesh, context.library)
        )
        if options.halve_textures:
            images.halve(document, number)
        yield _BakedLod(document, made.recipe, made.distance, target, missed)
    if options.billboard:
        progress("Billboard", 0.05 + 0.9 * (steps - 1) / steps)
        whole = model.with_instances()
        document, planes = billboard(context, whole)
        yield _BakedLod(document, "billboard", Gauge(model, whole, 2000).distance(planes))


def _encode(document: gltf.Document, options: Options) -> bytes:
    if options.compress:
        exact = range(len(document.items("meshes"))) if options.lock_borders else ()
        document = gltf.compress(document, library=options.library, exact=exact)
    return gltf.to_glb(document)


def _describe(lod: _BakedLod, name: str, data: bytes, switch_distance: float) -> LodReport:
    return LodReport(
        file=name,
        triangles=gltf.triangle_count(lod.document),
        bytes=len(data),
        sha256=digest_of(data),
        rms_error=lod.distance.rms,
        max_error=lod.distance.largest,
        recipe=lod.recipe,
        switch_distance=switch_distance,
        target=lod.target,
        missed=lod.missed,
    )
