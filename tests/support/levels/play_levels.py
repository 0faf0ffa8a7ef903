"""Small levels to play, made without Blender."""

import numpy as np

from engine_runtime.geometry.surface import Surface
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.environment import Bounds, Environment, Terrain
from engine_runtime.level.models import Box, Model, VariantLod, Variants
from engine_runtime.level.placements import Placements
from engine_runtime.storage import level_text
from exporters.gltf.surfaces import surfaces_glb

# A cone of n sides has n triangles, and each file is named by its count.
SIDES = (24, 8, 3)
TREE = Model(
    url="24.glb",
    anchor="origin",
    variants=Variants(
        levels=(
            VariantLod(url="24.glb", max_distance=20),
            VariantLod(url="8.glb", max_distance=50),
            VariantLod(url="3.glb"),
        ),
        hysteresis=3,
    ),
)


def cone_glb(sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    rim = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1)
    triangles = np.array([(i, (i + 1) % sides, sides) for i in range(sides)], dtype=np.int32)
    cone = Surface("Cone", np.vstack([rim, (0, 4, 0)]), triangles, base_color=(0.6, 0.02, 0.02, 1))
    return surfaces_glb([cone])


def placements(model, positions):
    positions = np.array(positions, dtype=float).reshape(-1, 3)
    ids = tuple(f"{model}-{index}" for index in range(len(positions)))
    return Placements(ids, (model,) * len(ids), positions, np.tile(np.eye(3), (len(ids), 1, 1)))


def grove(trees=((0, 0, 30),), *, water_level=None, **parts):
    """Flat ground with red cones on it, each of which collides as a 2 m wide box."""
    terrain = Terrain(bounds=Bounds(w=256, d=256), segments=4, water_level=water_level)
    level = {
        "environment": Environment(terrain=terrain),
        "models": {"tree": TREE},
        "collision": {"tree": (Box(center=(0, 2, 0), half_extents=(1, 2, 1)),)},
        "placements": placements("tree", trees),
    }
    assets = LazyAssets()
    for sides in SIDES:
        assets.add(f"{sides}.glb", lambda sides=sides: cone_glb(sides))
    return LoadedLevel(Level(**level | parts), assets)


def write_level(folder, loaded):
    folder.mkdir(exist_ok=True)
    (folder / "level.json").write_text(level_text(loaded.level), encoding="utf-8")
    for url in TREE.urls:
        (folder / url).write_bytes(loaded.assets.read(url))
    return folder
