"""Instances in tiles, from the scene through play to each target."""

import json
import struct

import bpy
import numpy as np
import pytest

from bake import gltf
from blender_addon.core.conversion import read_scene, world_of
from blender_addon.play.starting import start_session
from engine_runtime.errors import InputError
from engine_runtime.instances.tile_file import read_tile
from engine_runtime.lod.detail import CULLED, Detail
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from engine_runtime.world import World
from exporters.checks import check_level
from exporters.export import export_level
from exporters.godot import GODOT
from exporters.jgengine import JGENGINE
from exporters.options import GltfOptions
from tests.support.godot import ask_streamed, godot_project
from tests.support.outside import validator_errors
from tests.support.scenes.props import add, drawn_matrices, imported
from tests.support.scenes.worlds import everything, on_vertices, post, scatter, tuft

pytestmark = pytest.mark.slow


@pytest.fixture
def scene(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.height = 200, 40, 0
    level_scene.fieldwalk_layers.layers.clear()
    return level_scene


@pytest.fixture
def meadow(scene):
    own = scatter(tuft().name, "Meadow", density=4, min_spacing=0, auto_avoid=False)
    own.species[0].draw_distance = 20
    return scene


def ordered(values):
    rows = np.reshape(values, (len(values), -1))
    return rows[np.lexsort(rows.round(2).T)]


def test_only_over_ten_thousand_of_a_new_level_leave_the_placements(scene):
    obj = on_vertices(tuft(), 10_000, 30)
    assert len(read_scene(scene).level.placements) == 10_000
    obj.data.vertices.add(1)
    obj.data.update()
    level = read_scene(scene).level
    assert (len(level.placements), sum(it.count for it in level.instance_sets[0].tiles)) == (
        0,
        10_001,
    )
    scene.fieldwalk.data_version = 1
    assert len(read_scene(scene).level.placements) == 10_001


def test_an_objects_tiles_hold_what_blender_draws_and_come_back_by_import(scene, tmp_path):
    obj = on_vertices(tuft(), 14_000, 30)
    obj.rotation_euler, obj.scale = (0.1, 0, 1), (1, -2, 1)
    theirs = np.array([matrix for _, matrix in drawn_matrices()])
    loaded = read_scene(scene)
    assert not loaded.problems
    export_level(loaded, tmp_path)
    again = load_level(tmp_path)
    ours = everything(World(again.level, again.assets))
    assert np.sort(ours.positions[:, 0]) == pytest.approx(np.sort(theirs[:, 0, 3]), abs=1e-4)
    assert np.linalg.det(ours.bases) == pytest.approx(-2)
    assert (tmp_path / "level.json").stat().st_size < 10_000
    back = imported(again)
    assert ordered(everything(World(back.level, back.assets)).positions) == pytest.approx(
        ordered(ours.positions)
    )


def test_the_file_is_as_the_manual_says(meadow, tmp_path):
    export_level(read_scene(meadow), tmp_path)
    tile = json.loads((tmp_path / "level.json").read_text())["instanceSets"][0]["tiles"][0]
    content = (tmp_path / tile["url"]).read_bytes()
    assert struct.unpack_from("<8sII", content) == (b"FWINST01", 1, tile["count"])
    places = np.frombuffer(content, "<f4", offset=16).reshape(tile["count"], 3, 4)[:, ::2, 3]
    assert ((places >= tile["box"][:2]) & (places <= tile["box"][2:])).all()


def test_a_damaged_tile_is_named_and_play_goes_on(meadow, tmp_path):
    export_level(read_scene(meadow), tmp_path)
    loaded = load_level(tmp_path)
    tile = loaded.level.instance_sets[0].tiles[0]
    whole = loaded.assets.read(tile.url)
    chance = np.random.default_rng(0)
    damaged = [whole[:count] for count in (0, 5, 12, 14, 40, -1)] + [whole + b"x"]
    damaged += [
        whole[:at] + b"\xff" * 4 + whole[at + 4 :]
        for at in (0, 8, 12, 16 + 4 * chance.integers(99))
    ]
    for content in damaged:
        with pytest.raises(InputError, match=tile.url):
            read_tile(tile, 1, content)
    (tmp_path / tile.url).write_bytes(whole[:-1])
    assert [(it.place, "cut off" in it.cause) for it in check_level(loaded)] == [("Meadow", True)]
    world = World(loaded.level, loaded.assets)
    assert len(everything(world)) > 20_000
    assert world.problems[0].place == "Meadow"


def test_play_reads_only_near_tiles_and_thins_out_towards_the_draw_distance(meadow):
    world = world_of(meadow)
    detail, all_of_them = Detail(world.level, world.instances, 400, world.tiled), everything(world)
    assert len(detail.take_in((-80, 0, 0))) < len(world.tiled.tiles) / 2
    for eye in ((-80, 0, 0), (80, 0, 0), (0, 0, 0)):
        detail.take_in(eye)
        detail.update(eye)
        shown = np.hstack([it.positions[:, it.looks != CULLED] for it in detail.batches]).T
        counts, every = (
            np.histogram(np.linalg.norm(it - eye, axis=1), (0, 10, 14, 16, 20, 999))[0]
            for it in (shown, all_of_them.positions)
        )
        assert counts / every == pytest.approx((1, 0.8, 0.5, 0.2, 0), abs=0.06)


def test_a_small_scatter_thins_out_too(meadow):
    bpy.data.objects["Meadow"].fieldwalk_scatter.density = 1
    world = world_of(meadow)
    detail = Detail(world.level, world.instances, 400)
    detail.update((0, 0, 0))
    assert detail.counts.sum() == pytest.approx(np.pi * 400 * 7 / 12, rel=0.08)


def test_the_played_scene_draws_the_tiles_round_the_player_wherever_that_goes(meadow):
    session = start_session(meadow)
    scratch = session.game_scene.scene
    for x in (0, 90, -90):
        session.game.state.teleport((x, 0, 0))
        for _ in range(12):
            session.advance(1 / 60)
        scratch.view_layers[0].update()
        listed = scratch.view_layers[0].depsgraph.object_instances
        places = np.array([it.matrix_world.translation[:] for it in listed if it.is_instance])
        assert len(places) > 2000
        assert np.abs(places[:, 0] - x).max() < 20
    session.close()


@pytest.mark.parametrize("kind", ["MESHES", "BOXES"])
def test_solid_ones_stop_a_ray_and_grass_does_not(meadow, kind):
    meadow.fieldwalk_collision.kind = kind
    bpy.data.meshes["Tuft"].fieldwalk_model.collision = "AUTO" if kind == "MESHES" else "NONE"
    wood = on_vertices(post(), 10_500, 2000, "Wood")
    x, y, _ = wood.data.vertices[77].co
    solids = Game.start(read_scene(meadow)).state.solids
    hit = solids.ray((x, 9, -y), (0, -1, 0), 20)
    assert (hit.id.partition("/")[0], hit.point[1]) == ("wood", pytest.approx(4))
    assert not solids.ray((0, 0.1, 0), (1, 0, 0), 3)


def test_level_glb_draws_them_by_instancing_or_says_that_it_does_not(meadow, tmp_path):
    loaded = read_scene(meadow)
    (warning,) = export_level(loaded, tmp_path).warnings
    count = len(everything(world_of(meadow)))
    assert f"Its {count:,} instances" in warning.cause
    assert gltf.triangle_count(gltf.read(tmp_path / "level.glb")) == 16_000
    for compress in (False, True):
        options = GltfOptions(instancing=True, compress=compress)
        assert not export_level(loaded, tmp_path, options=options).warnings
        assert gltf.triangle_count(gltf.read(tmp_path / "level.glb")) == 16_000 + 7 * count
        assert not validator_errors(tmp_path / "level.glb")


def test_jgengine_gets_markers_within_its_budget_and_the_trees_stay(meadow, tmp_path):
    meadow.fieldwalk_terrain.height = 9
    scatter(post().name, "Wood", density=0.01, align=1)
    loaded, trees = read_scene(meadow), everything(world_of(meadow), "wood/")
    report = export_level(loaded, tmp_path, JGENGINE)
    markers = json.loads((tmp_path / "editor.scene.json").read_text())["markers"]
    assert sum(it["kind"] == "prop" for it in markers) == 20_000
    played = Game.start(JGENGINE.compile(loaded)).state.world
    assert len(everything(played)) == 20_000
    theirs = everything(played, "wood/")
    assert ordered(theirs.positions) == pytest.approx(ordered(trees.positions))
    assert not theirs.bases[:, 1, ::2].any()
    said = [f"{it.place}: {it.cause}" for it in report.warnings]
    assert any(it.startswith(f"Meadow: jgengine gets {20_000 - len(trees):,} of") for it in said)
    assert any(it.startswith("Wood: jgengine gets it as upright") for it in said)
    assert len(imported(load_level(tmp_path)).level.instance_sets[1].tiles) > 3


def test_godot_draws_the_near_ones_and_collides_with_them(meadow):
    wood = on_vertices(post(), 10_500, 2000, "Wood")
    add("cube", "Hut", (0, 15, 0))
    x, y, _ = wood.data.vertices[77].co
    with godot_project() as project:
        export_level(read_scene(meadow), project, GODOT)
        here, there = ask_streamed(project, [((0, 1, 0), []), ((x, 2, 3 - y), [(x, -y)])])
    assert 2000 < here["drawn"]["Meadow"] < 16_000
    assert not there["drawn"]["Meadow"]
    assert 1000 < there["drawn"]["Wood"] < 10_000
    assert there["heights"] == pytest.approx([4], abs=1e-3)


def test_godot_draws_mirrored_ones_from_a_mirrored_node_and_collides_with_them(scene):
    wood = on_vertices(post(), 10_500, 2000, "Wood")
    x, y, _ = wood.data.vertices[77].co
    wood.scale.x = -1
    with godot_project() as project:
        export_level(read_scene(scene), project, GODOT)
        (seen,) = ask_streamed(project, [((-x, 2, 3 - y), [(-x, -y)])])
    assert seen["mirrored"] == seen["drawn"]["Wood"] > 1000
    assert seen["heights"] == pytest.approx([4], abs=1e-3)
