"""Whole-process time and memory of `fieldwalk lod` on a million triangles, beside gltfpack.

The peer is the native gltfpack on PATH, such as Debian's. npm's is WebAssembly, and slower.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from .lod_support import peers

RATIOS = ("0.5", "0.25", "0.1")
LOD = [sys.executable, "-m", "fieldwalk", "lod"]


def run(*commands):
    """CPU seconds with children, wall seconds, and the largest process's peak in MB."""
    seconds, peak, start = 0.0, 0.0, time.perf_counter()
    for command in commands:
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        seconds += usage.ru_utime + usage.ru_stime
        peak = max(peak, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
    return seconds, time.perf_counter() - start, peak


def measure(label, runs, command):
    return show(label, [run(command) for _ in range(runs)])[0]


def show(label, results):
    seconds, wall, peak = map(median, zip(*results, strict=True))
    print(f"{label:44} {seconds:7.2f} CPU s {wall:7.2f} s {peak:6.0f} MB", flush=True)
    return seconds, wall


def dense_fish(folder, cuts):
    """Made in a process of its own, since a child's peak memory starts from its parent's."""
    path = folder / f"fish{cuts}.glb"
    maker = [sys.executable, "-m", "benchmarks.lod_support.subdivide"]
    subprocess.run([*maker, peers.MODELS / "fish.glb", path, str(cuts)], check=True)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--ten-million", action="store_true", help="needs several GB")
    arguments = parser.parse_args()
    runs = arguments.runs
    gltfpack = shutil.which("gltfpack") or sys.exit("Install a native gltfpack, and put it on PATH")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # An installed copy starts from compiled modules, so this one does too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "compiled")
        run([*LOD, peers.MODELS / "fox.glb", "-o", folder / "out", "--quality", "fast"])

        def lod(source, quality, *more):
            return [*LOD, source, "-o", folder / "out", "--quality", quality, *more]

        large = dense_fish(folder, 16)
        packs = [[gltfpack, "-i", large, "-o", folder / "p.glb", "-si", it] for it in RATIOS]
        files = [large, *(folder / f"p{number}.glb" for number in range(len(RATIOS)))]
        shares = [float(it) / float(last) for last, it in pairwise(("1", *RATIOS))]
        chain = [
            [gltfpack, "-i", source, "-o", output, "-si", str(share)]
            for (source, output), share in zip(pairwise(files), shares, strict=True)
        ]
        # In turns, so that a busy machine slows all alike.
        turns = [
            (run(lod(large, "fast", "--force")), run(*packs), run(*chain)) for _ in range(runs)
        ]
        own, apart, chained = zip(*turns, strict=True)
        ours, waited = show("fast, 989,184 triangles", own)
        for label, results in (("three runs", apart), ("each from the last", chained)):
            seconds, wall = show(f"gltfpack -si, {label}", results)
            print(
                f"  ours over that: {waited / wall:.2f}× in wall time, {ours / seconds:.2f}× in CPU"
            )
        small = measure(
            "fast, 96,600 triangles", runs, lod(dense_fish(folder, 5), "fast", "--force")
        )
        print(f"  10.2 times the triangles: {ours / small:.1f}× the time")
        if arguments.ten_million:
            huge = measure("fast, 10,050,264 triangles", 1, lod(dense_fish(folder, 51), "fast"))
            print(f"  10.2 times the triangles: {huge / ours:.1f}× the time")
        measure("best, 989,184 triangles", 1, lod(large, "best"))
        first = measure("all test models, fast", 1, lod(peers.MODELS, "fast"))
        again = measure("the same again, cached", runs, lod(peers.MODELS, "fast"))
        print(f"  cached over first: {again / first:.1%}")


if __name__ == "__main__":
    main()
