"""Blender's Decimate, gltfpack and gltf-transform, each asked for a share of the triangles."""

import logging
import os
import subprocess
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "benchmarks" / "peers"
MODELS = Path(os.environ.get("FIELDWALK_MODELS", ROOT.parent / "shared" / "models"))
GLTFPACK = ["node", str(PEERS / "node_modules" / "gltfpack" / "cli.js")]
GLTFPACK_FLAGS = ("", "-se 1", "-se 1 -sv", "-se 1 -sp", "-se 1 -sp -sv", "-sa")


def install():
    if not (PEERS / "node_modules" / "gltfpack").exists():
        command = ["npm", "install", "--silent", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(command, cwd=PEERS, check=True)


def gltfpack(flags, source, output, ratio):
    arguments = ["-i", source, "-o", output, "-noq", "-si", str(ratio), *flags.split()]
    subprocess.run([*GLTFPACK, *arguments], check=True, capture_output=True)


def gltf_transform(source, output, ratio):
    command = ["node", PEERS / "simplify.mjs", source, output, str(ratio)]
    subprocess.run(command, check=True, capture_output=True)


def decimate(source, output, ratio):
    """Collapse, per object, after merging by distance."""
    import bpy

    logging.disable(logging.WARNING)  # The glTF add-on logs every step.
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(source), disable_bone_shape=True)
    for thing in bpy.data.objects:
        if thing.type == "MESH":
            before = len(thing.data.polygons)
            weld = thing.modifiers.new("Merge", "WELD")
            weld.merge_threshold = 1e-6 * max(thing.dimensions) / max(map(abs, thing.scale))
            thing.modifiers.move(len(thing.modifiers) - 1, 0)
            after = len(thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons)
            thing.modifiers.new("Decimate", "DECIMATE").ratio = min(1, ratio * before / after)
            thing.modifiers.move(len(thing.modifiers) - 1, 1)
    bpy.ops.export_scene.gltf(filepath=str(output), export_apply=True, export_animations=False)


ALL = {
    "Decimate": decimate,
    "gltf-transform": gltf_transform,
    **{f"gltfpack {flags}".strip(): partial(gltfpack, flags) for flags in GLTFPACK_FLAGS},
}
