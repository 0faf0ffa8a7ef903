"""Worlds of real size, each also at a tenth: dense instances, many textures, a large terrain.

Every figure is taken in a new process. The peer is Blender's own glTF exporter, at the tenth.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

import fieldwalk
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.objects.scatter import preview
from engine_runtime.storage import load_level
from tests.support.scenes import worlds
from tests.support.scenes.props import add, gather, paint, pick_instances

from .play import first_tick, playing, timed
from .tenfold import measure

SIZES = {
    "grass": (500_000, 5_000_000),
    "nodes": (200_000, 2_000_000),
    "vertices": (200_000, 2_000_000),
    "textures": (30, 300),
    "terrain": (1297, 4097),
}
DENSITY = 20
PEER, PEER_SECONDS = "Blender's glTF exporter", 120


def grass(scene, count, _folder):
    terrain = scene.fieldwalk_terrain
    terrain.width = terrain.depth = np.ceil((count / DENSITY) ** 0.5) + 1
    worlds.scatter(worlds.tuft().name, density=DENSITY, min_spacing=0)


def vertices(scene, count, _folder):
    terrain = scene.fieldwalk_terrain
    terrain.width = terrain.depth = side = round(count**0.5)
    terrain.height, terrain.cell_size = 0, 2
    return worlds.on_vertices(worlds.tuft(), count, side)


def nodes(scene, count, folder):
    meadow = vertices(scene, count, folder)
    (tuft,), meadow.instance_type = meadow.children, "NONE"
    tuft.parent = None
    pick_instances(meadow, gather("Kit", tuft))


def textures(_scene, count, folder):
    noise, ramp = np.random.default_rng(1), np.linspace(0, 200, 2048)[:, None, None]
    pixels = (ramp + noise.integers(0, 5, (2048, 2048, 3))).astype("u1")
    for number in range(count):
        pixels[0, :3] = noise.integers(0, 255, (3, 3))
        Image.fromarray(pixels).save(path := folder / f"{number}.png", compress_level=1)
        crate = add("cube", f"Crate {number}", (5 + 3 * (number % 20), 3 * (number // 20), 0))
        paint(crate, crate.name, image=bpy.data.images.load(str(path)))


def terrain(scene, samples, folder):
    worlds.open_heightmap(scene, folder / "hills.r16", worlds.hills(samples))
    worlds.add_roads(round(200 * (samples / 4097) ** 2), samples - 1)


def build(part, size, folder):
    scene = start_empty_file()
    bpy.ops.fieldwalk.new_level()
    globals()[part](scene, size, folder)
    add("cube", "House", (20, 20, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))


def in_blender(part, _size, folder):
    scene = open_blend(folder / "level.blend")
    if part == "grass":
        (cpu,), _ = timed(lambda: preview.refresh(scene))
        print(f"{'The editing viewport, whole':38} {cpu:.2f} CPU s")
    first_tick("in Blender", scene)
    playing(read_scene(scene, to_play=True), folder, keeps_file=True, circles=part == "grass")
    report_peak()


def again(_part, _size, folder):
    open_blend(folder / "level.blend")

    def export():
        bpy.data.objects["House"].location.x += 1
        bpy.ops.fieldwalk.export_level(directory=f"{folder}/again")

    for label, repeats in (("Export Level", 1), ("Again after moving a prop", 5)):
        cpu, wall = np.median(timed(export, repeats), axis=1)
        print(f"{label:38} {cpu:.2f} CPU s, {wall:.2f} wall", flush=True)
    report_peak()


def report_peak():
    print(f"{'':38} at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


def peer(_part, _size, folder):
    open_blend(folder / "level.blend")
    path = str(folder / "peer.glb")
    (cpu,), _ = timed(lambda: bpy.ops.export_scene.gltf(filepath=path, export_gpu_instances=True))
    print(f"{PEER:38} {cpu:.1f} CPU s")
    report_peak()


def apart(step, part, size, folder):
    command = [sys.executable, "-m", __spec__.name, "--step", step, part, str(size), str(folder)]
    patience = PEER_SECONDS if step == "peer" else None
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=patience
        )
    except subprocess.TimeoutExpired:
        print(f"{PEER:38} stopped after {patience} s")
        return
    if result.returncode:
        sys.exit(result.stderr[-3000:])
    for line in result.stdout.splitlines():
        if any(word in line for word in ("CPU", " MB", " drawn")):
            print(line, flush=True)


def report(label, *arguments, folder):
    cpu, peak = measure(*arguments, cache=folder / "cache")
    print(f"{label:38} {cpu:.1f} CPU s, {peak:,.0f} MB", flush=True)


def run(part, size, folder, *, with_peer):
    print(f"--- {part}, {size:,}", flush=True)
    apart("build", part, size, folder)
    blend, out = folder / "level.blend", folder / "out"
    flags = ["--instancing"] * (part in ("grass", "nodes", "vertices"))
    report(f"Export to glTF {' '.join(flags)}", "export", blend, "-o", out, *flags, folder=folder)
    if sets := load_level(out).level.instance_sets:
        print(f"{'':38} {sum(it.count for it in sets[0].tiles):,} in {len(sets[0].tiles):,} tiles")
    if part != "textures":
        report("Export to Godot", "export", blend, "-o", out, "--target", "godot", folder=folder)
        (script := folder / "wait.json").write_text(
            '{"seed": "a", "steps": [{"tick": 0, "action": "aim", "yaw": 1}]}'
        )
        for label, source in (("the .blend", blend), ("the folder", out)):
            report(f"Headless play of {label}", "play", source, "--script", script, folder=folder)
        apart("in_blender", part, size, folder)
    if part == "terrain":
        apart("again", part, size, folder)
    if with_peer:
        apart("peer", part, size, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(SIZES), help="all of them by default")
    parser.add_argument("--full", action="store_true", help="leave out the tenth and the peer")
    parser.add_argument("--step", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        step, part, size, folder = arguments.step
        fieldwalk.enable_addon()
        return globals()[step](part, int(size), Path(folder))
    for part in arguments.parts or SIZES:
        for size in SIZES[part][arguments.full :]:
            with tempfile.TemporaryDirectory() as name:
                is_comparable = part in ("vertices", "textures") and size == SIZES[part][0]
                run(part, size, Path(name), with_peer=is_comparable)
    return None


if __name__ == "__main__":
    main()
