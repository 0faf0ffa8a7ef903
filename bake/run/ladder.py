"""Chooses how many lods a model gets, and their counts, by how large each may be drawn."""

from bake.options import MAX_LODS, LodTarget
from bake.switch_distances import FOCAL_LENGTH
from engine_runtime.progress import Progress

from .lod_baker import BakedLod, LodBaker

_FEWEST, _STEP = 10, 3
_LEAST_SAVING = 24  # Triangles. For fewer, another mesh to draw costs more than it saves.
_WHOLE_SCREEN, _SPECK = 1080, 10  # Pixels across.
_LEAST_RANGE = 1.4  # From where a lod takes over to where the next does.


def ladder(baker: LodBaker, full: int, hysteresis: float, progress: Progress) -> list[BakedLod]:
    """Bakes a lod at every third of the count, and keeps those that are worth having."""
    counts = [_FEWEST * _STEP**rung for rung in reversed(range(MAX_LODS - 2))]
    counts = [full // 2, *(count for count in counts if count <= full / 4)]
    tried: list[BakedLod] = []
    for number, (finer, count) in enumerate(zip([full, *counts], counts, strict=False)):
        if finer - count < _LEAST_SAVING:
            break
        progress(f"Trying {count:,} triangles", number / len(counts))
        lod = baker.bake(LodTarget(triangles=count))
        if lod.good_size < _SPECK or (lod.missed and count < 0.8 * lod.triangles):
            break
        tried.append(lod)
    largest = min(_WHOLE_SCREEN, FOCAL_LENGTH * baker.width / max(hysteresis, 1e-30))
    return _worth_having(tried, largest)


def _worth_having(lods: list[BakedLod], largest: float) -> list[BakedLod]:
    """Each is needed over a range of sizes that the next cannot show."""
    kept: list[BakedLod] = []
    for lod in reversed(lods):
        if not kept or _LEAST_RANGE * kept[0].good_size <= min(
            lod.good_size, _LEAST_RANGE * largest
        ):
            kept.insert(0, lod)
    return kept


def ranked(lods: list[BakedLod]) -> list[BakedLod]:
    """Without those that a coarser one has overtaken, now that they are baked in full."""
    return [
        it
        for n, it in enumerate(lods)
        if all(it.good_size > later.good_size for later in lods[n + 1 :])
    ]
