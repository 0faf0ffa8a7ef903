"""Chooses how many lods a model gets, and their counts, by how large each may be drawn."""

import math
from itertools import pairwise

from bake.gltf import Document, to_glb
from bake.options import MAX_LODS, LodTarget
from bake.switch_distances import FOCAL_LENGTH, SCREEN_ROWS
from engine_runtime.progress import Progress

from .lod_baker import BakedLod, LodBaker

_FEWEST, _STEP = 10, 3
_LEAST_SAVING = 24  # Triangles. For fewer, another mesh to draw costs more than it saves.
_TYPICAL_NAME = "x" * 200  # As long as what refers to an image may be.
_SPECK = 10  # Pixels across.
_LEAST_RANGE = 1.4  # From where a lod takes over to where the next does.


def ladder(
    baker: LodBaker, full: int, hysteresis: float, progress: Progress
) -> list[tuple[int, BakedLod]]:
    """Tries a lod at every third of the count. Gives those worth having, by the count asked for."""
    counts = [_FEWEST * _STEP**rung for rung in reversed(range(MAX_LODS - 2))]
    counts = [full // 2, *(count for count in counts if count <= full / 4)]
    tried = []
    for number, (finer, count) in enumerate(pairwise([full, *counts])):
        if finer - count < _LEAST_SAVING:
            break
        progress(f"Trying {count:,} triangles", number / len(counts))
        lod = baker.bake(LodTarget(triangles=count))
        if lod.good_size < _SPECK or count < 0.8 * lod.triangles:
            break
        tried.append((count, lod))
    # Each must be needed over a range of sizes that the next cannot show.
    largest = min(SCREEN_ROWS, FOCAL_LENGTH * baker.width / max(hysteresis, 1e-30))
    kept, covered = [], 0.0
    for count, lod in reversed(tried):
        if _LEAST_RANGE * covered <= min(lod.good_size, largest):
            kept.append((count, lod))
            covered = lod.good_size
    return kept[::-1]


def pruned(source: Document, lods: list[BakedLod]) -> list[BakedLod]:
    """Without those that a coarser one has overtaken, nor fine ones that would double the bytes."""
    kept: list[BakedLod] = []
    # Each lod repeats the clips, so their size sets no limit.
    room = math.inf if source.items("animations") else len(to_glb(source))
    for lod in reversed(lods):
        if not kept or lod.good_size > kept[0].good_size:
            room -= _bytes_without_images(lod.document)
            if room < 0 and kept:
                break
            kept.insert(0, lod)
    return kept


def _bytes_without_images(document: Document) -> int:
    document = document.copy()
    for index in range(len(document.items("images"))):
        document.link_image(index, _TYPICAL_NAME)
    return len(to_glb(document))
