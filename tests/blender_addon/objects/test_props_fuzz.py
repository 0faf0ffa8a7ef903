import copy
import random
from contextlib import suppress

import bpy
import pytest

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from engine_runtime.errors import InputError
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.urls import urls_in
from engine_runtime.records import decode, encode
from tests.support.damage import slots
from tests.support.scenes.props import add, points

ODD = [None, "", "x", "a/b", -1, 0, 1e-40, 1e300, -1e300, True, [], {}, [[]], "é" * 300]
RUNS = 40


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_level_is_restored_or_refused_clearly(level_scene):
    ops = bpy.ops.fieldwalk
    add("ico_sphere", "Rock").rotation_euler.x = 1
    ops.generate_lods(ratios="0.5", quality="FAST")
    ops.add_collision_box()
    ops.add_scatter(model="Rock", points=points((0, 0), (9, 0), (0, 9)), smooth=False)
    ops.add_repeat(model="Rock", points=points((0, 0), (9, 0)))
    ops.add_marker(model="Rock")
    ops.add_volume(shape="CYLINDER")
    loaded, assets = read_scene(level_scene), LazyAssets()
    for url in urls_in(loaded.level):
        assets.add(url, loaded.assets.read(url).__bytes__)
    whole = encode(loaded.level)
    sound = {key: whole[key] for key in ("models", "collision", "placements", "document")}
    sound["authoring"] = {key: it for key, it in whole["authoring"].items() if key != "ground"}

    rng, restored = random.Random(7), 0
    while restored < RUNS:
        damaged = copy.deepcopy(sound)
        holder, key = rng.choice(list(slots(damaged)))
        holder[key] = rng.choice(ODD)
        with suppress(InputError):
            level = decode(Level, damaged)
            restored += 1
            scene = start_empty_file()
            restore_scene(scene, LoadedLevel(level, assets))
            assert all(problem.cure for problem in read_scene(scene).problems)
