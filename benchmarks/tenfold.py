"""The demo beside ten valleys, each with its own roads, models, zones, cars and people."""

import io
import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import bpy

from blender_addon.blend_files import start_empty_file
from blender_addon.core.scene import GENERATED
from blender_addon.demo.layout import SIZE
from blender_addon.demo.valley import build_valley
from blender_addon.demo.walk import walk_script
from blender_addon.exchange.importing.saving import save_file
from engine_runtime.records.text import format_json

# In valleys from the first, where the walk is.
TILES = [(x, y) for x in (0, -1, 1, -2, 2) for y in (0.5, -0.5)]


def multiply(scene):
    terrain = scene.fieldwalk_terrain
    terrain.width, terrain.depth = 5 * SIZE, 2 * SIZE
    for collection in bpy.context.view_layer.layer_collection.children:
        collection.hide_viewport = False
    for obj in scene.objects:
        obj.hide_set(False)
    once = ("Sun", "Spawn")
    valley = [obj for obj in scene.objects if obj.fieldwalk.role != GENERATED]
    for index, (x, y) in reversed(list(enumerate(TILES))):
        copies = valley
        if index:
            bpy.ops.object.select_all(action="DESELECT")
            for obj in (obj for obj in valley if obj.name not in once):
                obj.select_set(True)
            bpy.ops.object.duplicate()
            copies = bpy.context.selected_objects
            for mesh in {obj.data for obj in copies if obj.type == "MESH" and obj.data.polygons}:
                mesh.vertices[0].co.z += 0.001 * index  # So that it is another model.
        for obj in (obj for obj in copies if obj.parent is None):
            obj.location.x += x * SIZE
            obj.location.y += y * SIZE


def measure(*arguments, cache):
    """CPU seconds and peak megabytes of a command, with the processes that it starts."""
    command = [sys.executable, "-m", "fieldwalk", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, env=os.environ | {"FIELDWALK_CACHE": str(cache)}, **quiet
    ) as run:
        said = run.stderr.read().decode()
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(said[-2000:])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def build(folder):
    with redirect_stdout(io.StringIO()):
        scene = start_empty_file()
        build_valley(lambda _label, _fraction: None)
        for mesh in bpy.data.meshes:
            mesh.fieldwalk_model.quality = "FAST"
        save_file(folder / "demo.blend")
        multiply(scene)
        save_file(folder / "tenfold.blend")
    script = folder / "walk.json"
    script.write_text(format_json(walk_script() | {"expect": []}), encoding="utf-8")


def main(folder):
    # In a process of its own, since a child's peak memory starts at its parent's.
    subprocess.run([sys.executable, "-m", __spec__.name, folder], check=True, capture_output=True)
    script = folder / "walk.json"
    print(f"{'':26}{'demo':>20}{'ten valleys':>20}{'ratio':>16}")
    for label, arguments in (
        ("Bake and export, cold", lambda at: ("export", f"{at}.blend", "-o", at)),
        (
            "Play the walk, with audio",
            lambda at: ("play", at, "--script", script, "--audio", f"{at}.wav"),
        ),
        ("Import", lambda at: ("import", at, "-o", f"{at}-again.blend")),
    ):
        small, large = (
            measure(*arguments(folder / name), cache=folder / f"{name}-cache")
            for name in ("demo", "tenfold")
        )
        cells = "".join(f"{seconds:9.1f} s {memory:5.0f} MB" for seconds, memory in (small, large))
        print(
            f"{label:26}{cells}{large[0] / small[0]:9.1f}×{large[1] / small[1]:5.1f}×", flush=True
        )
    sizes = [(folder / name / "level.glb").stat().st_size for name in ("demo", "tenfold")]
    print(f"level.glb is {sizes[1] / sizes[0]:.1f}× as large")


if __name__ == "__main__" and sys.argv[1:]:
    build(Path(sys.argv[1]))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
