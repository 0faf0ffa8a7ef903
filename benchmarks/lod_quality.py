"""Shape and image error of `fieldwalk lod` beside Decimate, gltfpack and gltf-transform."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

import bake
from bake import gltf
from fieldwalk.codecs import installed_codecs

from .lod_support import peers
from .lod_support.judge import Judge

SOLIDS = (
    *("boombox.glb", "fish.glb", "flight_helmet.glb", "alien.glb", "rock_path.glb"),
    *("roof.glb", "building.glb", "knight.glb", "ship_draco.gltf"),
)
FOLIAGE = ("bush.glb", "tree.glb", "grass.glb")
RATIOS = (0.5, 0.25, 0.1)
MEASURES = ("rms", "max", "image")


def lands(score, ratio):
    return 0.95 <= score["share"] / ratio <= 1.03


def decoded(name, folder, clips=0):
    """Every tool gets the same plain GLB, with at most that many clips."""
    document = gltf.read(peers.MODELS / name, codecs=installed_codecs())
    document.json["animations"] = document.items("animations")[:clips]
    path = folder / f"{Path(name).stem}.glb"
    path.write_bytes(gltf.to_glb(document))
    return path


def score_peers(source, judge):
    output, scores = source.with_suffix(".peer.glb"), {}
    for name, run in peers.ALL.items():
        for ratio in RATIOS:
            run(source, output, ratio)
            scores.setdefault(name, []).append(judge.score(output))
    return scores


def score_ours(source, judge, quality):
    options = bake.Options(tuple(bake.LodTarget(ratio=ratio) for ratio in RATIOS), quality)
    start = time.process_time()
    report = bake.bake_file(source, source.parent, options, codecs=installed_codecs())
    seconds = time.process_time() - start
    return seconds, [
        judge.score(source.with_name(lod.file)) | {"recipe": lod.recipe}
        for lod in report.levels[1:]
    ]


def compare(name, ours, theirs):
    """Print each case. Returns ours over the best peer that lands, measure by measure."""
    shares = []
    for case, (ratio, score) in enumerate(zip(RATIOS, ours, strict=True)):
        rivals = [scores[case] for scores in theirs.values() if lands(scores[case], ratio)]
        line = f"  {ratio:4.0%}: count {score['share'] / ratio:6.1%}"
        if name in FOLIAGE:
            others = [rival["coverage"] for rival in rivals]
            line += f"  coverage {score['coverage']:.3f} (peers up to {max(others, default=0):.2f})"
            line += f"  image {score['image']:.1f}"
        elif rivals:
            shares.append([score[key] / min(rival[key] for rival in rivals) for key in MEASURES])
            for key, share in zip(MEASURES, shares[-1], strict=True):
                line += f"  {key} {score[key]:6.3f} ({share:4.2f}×)"
        print(f"{line}  {score['recipe']}", flush=True)
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=SOLIDS + FOLIAGE)
    parser.add_argument("--quality", nargs="*", default=["best", "fast"])
    parser.add_argument("--peers", type=Path, help="a JSON file that keeps the peers' scores")
    arguments = parser.parse_args()
    peers.install()
    kept = arguments.peers
    known = json.loads(kept.read_text("utf-8")) if kept and kept.exists() else {}
    shares = {quality: [] for quality in arguments.quality}
    landed = {quality: [] for quality in arguments.quality}
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.models:
            source = decoded(name, Path(folder))
            judge = Judge(source)
            if name not in known:
                known[name] = score_peers(source, judge)
                if kept:
                    kept.write_text(json.dumps(known), "utf-8")
            for quality in arguments.quality:
                seconds, ours = score_ours(source, judge, quality)
                print(f"{name}, {quality}, {seconds:.1f} CPU s")
                shares[quality] += compare(name, ours, known[name])
                landed[quality] += [] if name in FOLIAGE else list(map(lands, ours, RATIOS))

    for quality, rows in shares.items():
        if rows:
            rms, largest, image = np.exp(np.log(rows).mean(axis=0))
            print(
                f"{quality}: {sum(landed[quality])} of {len(landed[quality])} land. Against the "
                f"best peer: RMS {rms:.2f}×, largest {largest:.2f}×, image {image:.2f}×; "
                f"worst RMS {np.max(rows, axis=0)[0]:.2f}×"
            )


if __name__ == "__main__":
    main()
