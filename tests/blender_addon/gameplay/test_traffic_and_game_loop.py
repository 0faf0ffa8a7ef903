import json
import math
from dataclasses import replace

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.properties.mirror import groups_in
from blender_addon.gameplay.game_loop.derived_numbers import kills, throw
from blender_addon.gameplay.traffic.test_drive import results
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from engine_runtime.level import LazyAssets, LoadedLevel
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.records import encode
from engine_runtime.records.base import stored_fields
from engine_runtime.storage import load_level
from exporters.checks import check_level
from tests.support.file_state import changes, file_state
from tests.support.levels.gameplay import level_of, wait
from tests.support.outside import run_fieldwalk
from tests.support.scenes.gameplay_scene import add_game_loop, add_traffic, points

ops = bpy.ops.fieldwalk


@pytest.fixture
def scene(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width = terrain.depth = 200
    return level_scene


def living_parts(level):
    return encode((level.routes, level.traffic, level.game_loop))


def reimported(loaded):
    scene = start_empty_file()
    assert restore_scene(scene, loaded) == []
    return read_scene(scene).level


def all_groups(scene):
    objects = bpy.data.objects
    roots = scene.fieldwalk_loop, scene.fieldwalk_traffic, objects["Outer"].fieldwalk_car
    roots += objects["Coin"].fieldwalk_pickup, objects["Dummy"].fieldwalk_target
    return [g for root in (*roots, objects["Bank"].fieldwalk_loop_volume) for g in groups_in(root)]


def add_van(name="Van"):
    """Off the origin, and not standing on its own."""
    bpy.ops.mesh.primitive_cube_add(location=(60, -60, 9))
    van = bpy.context.object
    van.name, van.scale = name, (1, 3, 1.25)
    return van


def instance_bounds(depsgraph, wanted):
    """The least and greatest corner of each instance whose mesh has that many vertices."""
    found = []
    for item in depsgraph.object_instances:
        if (
            item.is_instance
            and item.object.type == "MESH"
            and len(item.object.data.vertices) == wanted
        ):
            corners = np.array(
                [item.matrix_world @ vertex.co for vertex in item.object.data.vertices]
            )
            found.append((corners.min(axis=0), corners.max(axis=0)))
    return found


def test_a_new_level_has_neither(scene):
    level = read_scene(scene).level
    assert (level.routes, level.traffic, level.game_loop) == ((), None, None)


def test_every_setting_survives_an_import(scene, tmp_path):
    add_traffic()
    add_game_loop()
    add_van()
    ops.add_car(name="Racer", route="Ring", pace="Outer", model="Van", difficulty="EXPERT")
    scene.fieldwalk_loop.damage.types.add().name = "Fire"
    scene.fieldwalk_loop.damage.types[0].vs.add().name = "Wood"
    scene.fieldwalk_loop.loot[0].drops[0].model.choose(bpy.data.objects["Van"])
    bpy.data.objects["Dummy"].fieldwalk_target.on_death.command.ability = "Grenade"
    for group in all_groups(scene):
        for prop in group.bl_rna.properties:
            name, value = prop.identifier, getattr(group, prop.identifier)
            if prop.type == "FLOAT" and not prop.is_array:
                setattr(group, name, value * 0.5 + 0.25)
            elif prop.type == "BOOLEAN":
                setattr(group, name, name.startswith("use_") or not value)
            elif prop.type == "ENUM" and name != "kind":
                setattr(group, name, prop.enum_items[-1].identifier)
    assert read_scene(scene).problems == ()
    ops.export_level(directory=str(tmp_path))
    loaded = load_level(tmp_path)
    assert loaded.level.game_loop.targets[1].on_death.command.args == {"id": "Grenade"}
    assert living_parts(reimported(loaded)) == living_parts(loaded.level)
    assert bpy.data.objects["Racer"].fieldwalk_car.route.fieldwalk.role == "road"
    bare = LoadedLevel(replace(loaded.level, authoring={}), loaded.assets)
    assert living_parts(reimported(bare)) == living_parts(loaded.level)


def test_every_setting_of_the_rules_has_a_property(scene):
    add_traffic()
    add_game_loop()
    scene.fieldwalk_loop.damage.types.add().name = "Fire"
    missing = set()
    for group in all_groups(scene):
        if hasattr(group, "mirrors") or hasattr(group, "use_fuse"):
            names = {*group.bl_rna.properties.keys(), *group.own_fields, "id"}
            fields = (item.name for item in stored_fields(group.record_type()))
            missing |= {
                f for f in fields if not {f, f.removesuffix("_ms").removesuffix("_deg")} & names
            }
    assert missing == {"statuses", "args"}  # The latter is set through `ability`.


def test_a_level_from_elsewhere_keeps_its_unknown_keys(empty_scene):
    damage = {"type": "", "base": 5, "statuses": [{"id": "burn"}]}
    shot = {"delivery": {"kind": "body", "fuse": 2, "spin": 1}, "contact": {"damage": damage}}
    level = level_of(
        traffic={"cars": [{"id": "a", "position": [1, 2, 3], "horn": "toot"}], "lights": True},
        gameLoop={
            "abilities": [{"id": "Bomb", "cooldownMs": 130, "shot": shot, "icon": "b.png"}],
            "changes": [{"id": "Fog", "value": {"tag": "fog"}}],
        },
    )
    assert living_parts(reimported(LoadedLevel(level, LazyAssets()))) == living_parts(level)


def test_cars_and_the_loop_come_out_in_metres(empty_scene):
    def parts(unit):
        scene = start_empty_file()
        scene.unit_settings.scale_length = unit
        ops.new_level()
        ops.add_car(location=(4 / unit, 0, 0))
        ops.add_target(location=(0, 4 / unit, 0), explosive=True)
        ops.add_pickup()
        ops.add_ability(preset="GRENADE")
        scene.fieldwalk_loop.abilities[0].shot.contact.use_falloff = True
        assert bpy.data.objects["Car"].dimensions.y * unit == pytest.approx(4.2, abs=0.01)
        return living_parts(read_scene(scene).level)

    assert parts(0.01) == parts(1)


def test_a_car_added_to_the_selected_road_stands_in_its_lane(scene):
    ops.add_road(points=points((10, -50), (10, 50)), width=8)
    ops.add_car()
    car = bpy.context.object
    assert tuple(car.location.xy) == pytest.approx((12, 0), abs=1e-3)
    game = Game.start(read_scene(scene))
    assert game.read("car:car:x") == pytest.approx(12) and game.read("car:car:y") == pytest.approx(
        car.location.z, abs=0.15
    )
    assert math.cos(game.read("car:car:heading") - car.rotation_euler.z) == pytest.approx(1)


@pytest.mark.parametrize("deletion", ["operator", "data"])
def test_references_follow_the_object_and_a_deleted_one_is_named(scene, deletion):
    add_traffic()
    ops.add_route(name="Lane")
    lane = bpy.context.object
    ops.add_car(name="Taxi")
    bpy.data.objects["Ring"].name = "Beltway"
    if deletion == "operator":
        with bpy.context.temp_override(selected_objects=[lane]):
            bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(lane)
    loaded = read_scene(scene)
    ((place, cause),) = [(problem.place, problem.cause) for problem in loaded.problems]
    assert place == "Taxi" and '"Lane"' in cause
    game = Game.start(loaded)
    wait(game, 2)
    assert game.read("car:outer/1:speed") > 3 and game.read("car:taxi:speed") == 0


def test_names_in_the_loop_stay_unique_and_references_follow_them(scene):
    add_game_loop()
    loop = scene.fieldwalk_loop
    ops.add_pickup(name="Star", only_in="Low Gravity")
    ops.add_change(preset="LOW_GRAVITY")
    loop.changes[0].name, loop.loot[0].name, loop.groups[0].name = "Moon", "Chest", "Arms"
    loaded = read_scene(scene)
    found = loaded.level.game_loop
    assert (found.changes[-1].id, found.pickups[-1].only_in) == ("Low Gravity 2", "Moon")
    assert found.abilities[1].groups == ("Arms",) and check_level(loaded) == ()
    with bpy.context.temp_override(fieldwalk_rows_owner=loop):
        ops.remove_row(rows="loot", index=0)
    assert {problem.place for problem in check_level(read_scene(scene))} == {"Dummy", "Barrel"}


def test_the_panels_figures_come_from_the_rules(scene):
    add_game_loop()
    lines = list(kills(scene, bpy.data.objects["Dummy"].fieldwalk_target))
    assert lines == ["Rifle: 3 hits, 0.5 s", "Grenade: 1 hit, 0.0 s"]
    assert throw(scene, scene.fieldwalk_loop.abilities[1].shot) == "At 45°: 28 m far, 7 m up, 2.5 s"


def test_cars_cross_a_bridge_and_test_drive_finds_what_blocks_it(scene):
    ops.add_road(preset="RIVER", points=points((-80, 20), (0, 0), (80, -20)))
    ops.add_road(name="Crossing", points=points((-30, -60), (0, 0), (30, 60)), width=8)
    ops.add_bridge(start=50, end=84)
    ops.test_drive()
    result, ground = results[scene.session_uid], Game.start(read_scene(scene)).state.ground
    assert result.marks == [] and "unfinished" not in result.summary
    assert max(y - ground.height(x, z) for x, y, z in result.tracks[0]) > 1
    bpy.ops.mesh.primitive_cube_add(location=(-20, -40, 0), scale=(30, 0.5, 20))
    ops.test_drive(subject="Crossing")
    stuck = [point for kind, point in results[scene.session_uid].marks if kind == "stuck"]
    assert stuck and all(abs(z - 40) < 5 for _, _, z in stuck)
    ops.clear_test_drive()
    assert scene.session_uid not in results


def test_a_model_stands_on_its_base_in_the_scene_and_in_play(scene):
    van = add_van()
    ops.add_car(location=(5, 5, 0))
    car = bpy.context.object
    car.fieldwalk_car.model.choose(van)
    car.update_tag()
    bpy.context.view_layer.update()
    wanted = np.add(car.location, [(-1, -3, 0), (1, 3, 2.5)])
    assert np.allclose(
        instance_bounds(bpy.context.evaluated_depsgraph_get(), 8), [wanted], atol=1e-3
    )

    loaded, before = read_scene(scene), file_state()
    game = Game.start(loaded)
    game_scene = GameScene(loaded, game, RenderQuality.of(scene), live=False)
    game_scene.update(game.state.camera)
    picked = game_scene.pick(Camera((5, car.location.z + 30, -5), pitch=-math.pi / 2))
    assert (picked.name, picked.distance) == ("Car", pytest.approx(27.5, abs=0.2))
    game_scene.close()
    assert not changes(before, file_state())

    car.fieldwalk_car.model.object = None
    car.update_tag()
    bpy.context.view_layer.update()
    assert not car.modifiers and len(car.data.polygons) > 100


@pytest.mark.parametrize("live", [False, True], ids=["baked", "still baking"])
@pytest.mark.parametrize("add", ["add_car", "add_target"])
def test_what_moves_switches_lods_as_props_do(scene, tmp_path, monkeypatch, add, live):
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path))
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, location=(60, -60, 9))
    bpy.context.object.name = "Pod"
    ops.generate_lods(ratios="0.5, 0.1", distances="20 40", quality="FAST")
    getattr(ops, add)(model="Pod", location=(0, 0, 0))
    height, loaded, before = bpy.context.object.location.z, read_scene(scene), file_state()
    slack = loaded.level.models["pod"].variants.hysteresis / 2
    game_scene = GameScene(loaded, Game.start(loaded), RenderQuality.of(scene), live=live)

    def triangles(distance):
        game_scene.update(Camera((0, height + distance, 0)))
        (node,) = (node for view in game_scene.views[2:] for node in view.drawn())
        return node.mesh.corners // 3

    if live:
        assert triangles(60) == 1280
        while game_scene.context.meshes.is_baking:
            triangles(60)
    near, held, middle, far = map(triangles, (5, 20 + slack, 30, 60))
    assert near == held == 1280 and 640 >= middle > 128 >= far > 0
    assert triangles(5) == 1280
    game_scene.close()
    assert not changes(before, file_state())


def test_play_draws_what_is_there_and_leaves_nothing_behind(scene):
    add_traffic()
    add_game_loop()
    loaded, before = read_scene(scene), file_state()
    game = Game.start(loaded)
    game_scene = GameScene(loaded, game, RenderQuality.of(scene), live=False)

    def drawn():
        game_scene.update(game.state.camera)
        counts = {}
        for node in (node for view in game_scene.views[2:] for node in view.drawn()):
            counts[node.name] = counts.get(node.name, 0) + node.mesh.instances
        return counts

    assert drawn() == {"Car": 12, "Coin": 3, "Target": 1, "Barrel": 1}
    game.state.aim(math.atan2(-3, -8), -0.1)
    wait(game, 2, "fire")
    game.state.aim(math.pi, 0)
    wait(game, 1, "moveForward")
    assert drawn() == {"Car": 12, "Coin": 1, "Gem": 1, "Barrel": 1}
    game_scene.close()
    assert not changes(before, file_state())


def test_an_exported_level_plays_as_its_blend_does(scene, tmp_path):
    add_traffic()
    add_game_loop()
    add_van()
    ops.add_target(name="Crate", model="Van", location=(20, 0, 0))
    ops.export_level(directory=str(tmp_path / "level"))
    script = {
        "seed": 7,
        "steps": [{"tick": 0, "ticks": 150, "action": "move", "move": "forward"}],
        "expect": [
            {"id": "banked", "read": "banked", "test": {"op": "==", "value": 60}},
            {"id": "traffic", "read": "car:inner/2:travelled", "test": {"op": ">", "value": 10}},
        ],
    }
    (tmp_path / "walk.json").write_text(json.dumps(script))
    done = run_fieldwalk("play", tmp_path / "level", "--script", tmp_path / "walk.json", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    game = Game.start(read_scene(scene), 7)
    wait(game, 2.5, "moveForward")
    assert json.loads(done.stdout)["snapshot"]["systems"] == game.snapshot()["systems"]
