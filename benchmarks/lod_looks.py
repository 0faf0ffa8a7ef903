"""How far levels look, by Cycles: image error at 64 px over release 1's, holes, and CPU time.

release-1-looks.tsv holds `rms_quarter` of release 1's `best`, by the same judge, at each ratio.
"""

import argparse
import csv
import logging
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import bake
from fieldwalk.codecs import installed_codecs
from fieldwalk.executors import tune_process

from .lod_quality import FOLIAGE, decoded
from .lod_support import lookcheck

BASELINE = Path(lookcheck.__file__).with_name("release-1-looks.tsv")
DEFAULT_RATIOS = (0.5, 0.25, 0.1)


class Judge:
    def __init__(self, source):
        model = lookcheck.load(source)
        self._frames = list(lookcheck.framings(lookcheck.survey()[0]))
        self._source = lookcheck.draw(model, self._frames, 256)

    def score(self, level, sheet=None):
        picture = lookcheck.draw(lookcheck.load(level), self._frames, 256)
        if sheet:
            lookcheck.save([self._source, picture], sheet)
        return lookcheck.compare(self._source, picture)


def baked(source, ratios, quality, atlas):
    options = bake.Options(tuple(bake.LodTarget(ratio=it) for it in ratios), quality, atlas=atlas)
    start = time.process_time()
    report = bake.bake_file(source, source.parent, options, codecs=installed_codecs())
    return time.process_time() - start, report.levels[1:]


def far_levels(name, source, baseline, sheets, shares):
    judge, ratios = Judge(source), (0.03, 0.01) if name in FOLIAGE else (0.1, 0.03)
    plain = baked(source, ratios, "best", atlas=False)[0]
    seconds, lods = baked(source, ratios, "best", atlas=True)
    print(f"{name}: {seconds - plain:.1f} more CPU s than {plain:.1f}")
    for ratio, lod in zip(ratios, lods, strict=True):
        score = judge.score(source.with_name(lod.file), sheets and sheets / f"{lod.file}.png")
        share = score["rms_quarter"] / float(baseline[str(ratio)])
        shares["plants" if name in FOLIAGE else "solids", ratio].append(share)
        print(
            f"{ratio:6.0%} {share:5.2f}×  holes {score['holes_pct']:.3f} %  {lod.draws} draws  "
            f"{lod.bytes / 1000:,.0f} kB  {lod.recipe}",
            flush=True,
        )


def default_levels(name, source):
    judge = Judge(source)
    for quality, atlas in (("fast", False), ("best", False), ("auto", True)):
        lods = baked(source, DEFAULT_RATIOS, quality, atlas)[1]
        holes = (judge.score(source.with_name(lod.file))["holes_pct"] for lod in lods)
        print(f"{name}, {quality}{', atlas' * atlas}: holes", *holes, "%", flush=True)


def main():
    with BASELINE.open(encoding="utf-8") as file:
        baseline = {row["model"]: row for row in csv.DictReader(file, delimiter="\t")}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(baseline))
    parser.add_argument("--holes", action="store_true", help="of the default levels, in each mode")
    parser.add_argument("--sheets", type=Path, help="a folder for the judge's pictures")
    arguments, shares = parser.parse_args(), defaultdict(list)
    tune_process()
    logging.disable(logging.WARNING)  # The glTF add-on logs every step.
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.models:
            source = decoded(name, Path(folder), clips=4)
            if not arguments.holes:
                far_levels(name, source, baseline[name], arguments.sheets, shares)
            elif name not in FOLIAGE:
                default_levels(name, source)
    for (kind, ratio), found in shares.items():
        print(f"{kind} at {ratio:.0%}: {geometric_mean(found):.2f}×, at worst {max(found):.2f}×")


if __name__ == "__main__":
    main()
