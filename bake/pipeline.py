"""The steps of one bake, from the source file to the bytes of its levels."""

import hashlib

from . import gltf, meshopt
from .assemble import assemble
from .codecs import Codecs
from .jobs import Job, Progress, content_key
from .measure import Distance, Gauge
from .model import Model
from .report import LevelReport, Report
from .simplify import simplify
from .switching import switch_distances


def bake_job(job: Job, codecs: Codecs, progress: Progress) -> tuple[Report, dict[str, bytes]]:
    options = job.options
    progress("Reading", 0)
    library = meshopt.load(options.library)
    document = gltf.read(job.source, codecs=codecs, library=options.library)
    key = content_key(job, document.resources, codecs)
    low, high = gltf.bounds(document)
    model = Model(document, options, (low, high))
    full = gltf.triangle_count(document)
    made = [(document, Distance(), "source", None, None)]
    if model.parts:
        gauge, mesh = Gauge(model, 2000), model.source
        for number, target in enumerate(options.targets):
            progress(f"Level {number + 1}", number / len(options.targets))
            wanted = target.triangles or max(1, round(full * (target.ratio or 0.5)))
            mesh = simplify(model, mesh, wanted, library)
            missed = None if model.drawn(mesh) <= 1.03 * wanted else "No more edges can collapse."
            level = assemble(model, mesh, library)
            made.append((level, gauge.distance(mesh), "meshoptimizer", target, missed))  # type: ignore[arg-type]
    errors = [entry[1].largest for entry in made[1:]]
    distances = [0.0, *switch_distances(errors, options.pixel_error, options.hysteresis)]
    files, levels = {}, []
    for number, (level, distance, recipe, asked, why) in enumerate(made):
        name = f"{job.name}.lod{number}.glb"
        files[name] = data = gltf.to_glb(
            gltf.compress(level, library=options.library) if options.compress else level
        )
        levels.append(
            LevelReport(
                file=name,
                triangles=gltf.triangle_count(level),
                bytes=len(data),
                sha256=hashlib.sha256(data).hexdigest(),
                rms_error=distance.rms,
                max_error=distance.largest,
                recipe=recipe,
                switch_distance=distances[number],
                target=asked,
                missed=why,
            )
        )
    report = Report(
        source=job.source.name,
        levels=tuple(levels),
        bounds=(tuple(low.tolist()), tuple(high.tolist())),
        quality="fast",
        library=library.description,
        options=options,
        notes=tuple(model.notes),
        resources=document.resources,
        key=key,
    )
    return report, files
