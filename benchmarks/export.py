"""A cold export of 100 models with 20,000 placements and with ten times as many.

./run bench export [data] [kits] [objects] [many-objects] [demo]
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import cell_triangles
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.environment import Environment, Terrain
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.progress import no_progress
from exporters.export import export_level
from exporters.gltf.surfaces import surfaces_glb
from exporters.registry import TARGETS
from fieldwalk.tasks.exchange import export_source

MODELS = 100
COUNTS = (20_000, 200_000)
CELLS = 32  # Each model is a bumpy sheet of 2,048 triangles.


def cpu_seconds(work, *arguments, **options):
    """Of this process and its finished children."""
    before = sum(os.times()[:4])
    work(*arguments, **options)
    return sum(os.times()[:4]) - before


def sheet(seed):
    z, x = np.mgrid[0 : CELLS + 1, 0 : CELLS + 1].reshape(2, -1) / CELLS
    heights = np.random.default_rng(seed).uniform(0, 0.1, len(x))
    return Surface(f"model-{seed}", np.stack([x, heights, z], 1), cell_triangles(CELLS, CELLS))


def placements(count):
    random = np.random.default_rng(1)
    bases = upright_bases(random.uniform(0, 6.28, count), random.uniform(0.8, 1.3, count))
    return Placements(
        tuple(f"prop-{n}" for n in range(count)),
        tuple(f"model-{n % MODELS}" for n in range(count)),
        (random.uniform(-250, 250, (count, 3)) * (1, 0, 1)).round(4),
        bases.round(6),
    )


def from_data(root):
    """`fieldwalk export` of a level folder: read, check, compose and write."""
    assets, names = LazyAssets(), [f"model-{n}" for n in range(MODELS)]
    for seed, name in enumerate(names):
        assets.add(f"{name}.glb", lambda seed=seed: surfaces_glb([sheet(seed)]))
    level = Level(
        environment=Environment(terrain=Terrain()),
        models={name: Model(url=f"{name}.glb", anchor="origin") for name in names},
    )
    for count in COUNTS:
        placed = replace(level, placements=placements(count))
        export_level(LoadedLevel(placed, assets), root / f"source-{count}")
    for target in TARGETS:
        seconds = [
            cpu_seconds(export_source, root / f"source-{n}", root / f"{target}-{n}", target)
            for n in COUNTS
        ]
        show(f"level folder to {target}", seconds)


def build_scene(count, *, as_kits):
    """One object for each placement, or instances of a kit that holds every model."""
    import bpy

    from blender_addon.blend_files import start_empty_file
    from blender_addon.core.space import Space

    scene, space, meshes = start_empty_file(), Space(), []
    bpy.ops.fieldwalk.new_level()
    kit = bpy.data.collections.new("Kit")
    for surface in map(sheet, range(MODELS)):
        meshes.append(bpy.data.meshes.new(surface.name))
        meshes[-1].from_pydata(space.locations(surface.positions), [], surface.triangles.tolist())
        kit.objects.link(bpy.data.objects.new(surface.name, meshes[-1]))
    placed = placements(count // MODELS if as_kits else count)
    for n, matrix in enumerate(space.matrices(placed.positions, placed.bases)):
        obj = bpy.data.objects.new(f"prop-{n:06}", None if as_kits else meshes[n % MODELS])
        if as_kits:
            obj.instance_type, obj.instance_collection = "COLLECTION", kit
        obj.matrix_basis = matrix.T.tolist()
        scene.collection.objects.link(obj)
    bpy.context.view_layer.update()


def cold_export(root, count, *, as_kits):
    import bpy

    os.environ["FIELDWALK_CACHE"] = str(root / f"cache-{count}")
    build_scene(count, as_kits=as_kits)
    return cpu_seconds(bpy.ops.fieldwalk.export_level, directory=str(root / f"scene-{count}"))


def from_kits(root):
    """The Export button, with an empty cache."""
    show("collection instances to gltf", [cold_export(root, n, as_kits=True) for n in COUNTS])


def from_objects(root, count=COUNTS[0]):
    """The same for separate objects, beside Blender's own glTF exporter."""
    import bpy

    ours = cold_export(root, count, as_kits=False)
    peer = cpu_seconds(bpy.ops.export_scene.gltf, filepath=str(root / "peer.glb"))
    print(f"{count:,} objects to gltf: {ours:.2f} s. Blender's exporter: {peer:.2f} s")


def moving_a_prop(root):
    """The Export button in the demo, after an export and one moved prop."""
    import bpy

    from blender_addon.blend_files import start_empty_file
    from blender_addon.core.conversion import read_scene
    from blender_addon.demo.valley import build_valley

    os.environ["FIELDWALK_CACHE"] = str(root / "cache")
    scene = start_empty_file()
    build_valley(no_progress)
    placed = read_scene(scene).level
    prop = next(
        obj
        for obj in map(scene.objects.get, map(placed.name_of, placed.placements.ids))
        if not obj.fieldwalk.role
    )
    for target in TARGETS:
        folder, seconds = root / target, []
        export = partial(bpy.ops.fieldwalk.export_level, directory=str(folder), target=target)
        export()
        for _ in range(5):
            before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
            prop.location.x += 0.5
            started = time.perf_counter()
            seconds.append((cpu_seconds(export), time.perf_counter() - started))
        cpu, wall = np.median(seconds, axis=0)
        print(f"{'demo to ' + target:28}{cpu:8.2f} s ({wall:.2f} s wall)   {changes(before)}")


def changes(before):
    found = []
    for path, old in sorted(before.items()):
        new = path.read_bytes() if path.exists() else b""
        if new != old:
            lines = len(set(new.splitlines()) - set(old.splitlines()))
            found.append(path.name if path.suffix == ".glb" else f"{path.name} ({lines} lines)")
    return ", ".join(found)


def show(name, seconds):
    few, many = seconds
    print(f"{name:28}{few:8.2f} s{many:8.2f} s   ×{many / few:.1f} for ×10 placements")


def main():
    parts = {
        "data": from_data,
        "kits": from_kits,
        "objects": partial(from_objects, count=2_000),
        "many-objects": from_objects,
        "demo": moving_a_prop,
    }
    print(f"{'CPU time':28}" + "".join(f"{count:10,}" for count in COUNTS))
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as root:
            parts[name](Path(root))


if __name__ == "__main__":
    main()
