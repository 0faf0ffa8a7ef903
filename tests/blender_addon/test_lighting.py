"""Lamps and Worlds: in play, in level.glb and after an import."""

import json
import math
from contextlib import closing
from pathlib import Path

import bpy
import numpy as np
import pytest

import fieldwalk
from bake.gltf import read_bytes
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.core.space import Space
from blender_addon.models.files.baking import Baking
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from engine_runtime.level.lighting import AFTERNOON, Sky
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from tests.support.file_state import changes, file_state
from tests.support.looks import configure, rendered
from tests.support.outside import validator_errors
from tests.support.scenes.lights import HDRI, hdri_world, lamp, world_of_nodes
from tests.support.scenes.props import add, gather, imported, instance, paint, pick_instances

pytestmark = pytest.mark.slow

WORLDS = {
    "turned HDRI": lambda n: n.Background(hdri(n, (0, 0, 1.1)), 0.7),
    "tilted HDRI": lambda n: n.Background(hdri(n, (0.4, 0, 1.1)), 0.7),
    "sky texture": lambda n: n.Background(
        n.TexSky(sun_elevation=0.1, sun_rotation=2, sun_disc=False), 0.1
    ),
    "ramp": lambda n: n.Background(n.ramp(n.SeparateXYZ(n.TexCoord(), out="X"))),
    "bright colour": lambda n: n.Background((3, 1, 0.5, 1), 0.2),
}


def hdri(nodes, turn):
    vector = nodes.Mapping(nodes.TexCoord(), (0, 0, 0), turn)
    return nodes.TexEnvironment(vector, image=bpy.data.images.load(str(HDRI)))


def difference(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def from_above(scene, path, metres=1):
    """By Cycles, which needs no window."""
    camera = scene.camera = bpy.data.objects.new("Eye", bpy.data.cameras.new("Eye"))
    scene.collection.objects.link(camera)
    camera.location, camera.rotation_euler = np.array((1, -9, 5)) / metres, (1.2, 0, 0.1)
    camera.data.lens, camera.data.clip_end = 18, 1e4
    view = scene.view_settings
    kept = view.view_transform, view.look, view.exposure
    configure(scene, 64, 32)
    view.view_transform, view.look, view.exposure = kept
    picture = rendered(scene, path)
    bpy.data.objects.remove(camera)
    return picture


def in_play(loaded, path):
    game = Game.start(loaded)
    with closing(GameScene(loaded, game, RenderQuality(400), live=False)) as picture:
        picture.update(Camera((1, 5, 9), 0, 0))
        return from_above(picture.scene, path)


def exported(scene, folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "a.blend"), copy=True)
    problems = fieldwalk.export_level(folder / "a.blend", folder / "out", target="gltf")
    return [str(it) for it in problems if "no spawn" not in it.cause]


def courtyard(scene, metres=1):
    scene.unit_settings.scale_length, scene.view_settings.view_transform = metres, "Standard"
    paint(add("plane", "Floor", size=14 / metres), "Stone", (0.6, 0.6, 0.6, 1))
    paint(add("cube", "Crate", (0, 0, 0.5 / metres), size=1 / metres), "Wood")
    power, at = 1 / metres**2, lambda *place: np.array(place) / metres
    lamp(
        "POINT", "Lantern", at(-3, 0, 1), energy=40 * power, use_temperature=True, temperature=2500
    )
    lamp("POINT", "Globe", at(4, -3, 2), energy=30, normalize=False, shadow_soft_size=0.2 / metres)
    lamp(
        "SPOT", "Spot", at(2, 2, 4), energy=100 * power, exposure=1, color=(0.2, 0.4, 1)
    ).rotation_euler.x = 0.3
    lamp("SUN", "Moon", energy=0.2).rotation_euler = 1, 0, 1
    lamp("SUN", "Glow", energy=0.1, color=(1, 0, 0))
    post = gather("Post", lamp("POINT", "Bulb", at(0, 0, 1), energy=9 * power, color=(0, 1, 0)))
    instance(post, "Near Post", at(-2, -4, 0))


@pytest.mark.parametrize("metres", [1, 0.1])
def test_play_an_export_and_an_import_are_lit_as_the_scene_is(empty_scene, tmp_path, metres):
    courtyard(empty_scene, metres)
    lamp(
        "AREA", "Window", np.array((-4, 4, 2)) / metres, energy=40 / metres**2, size=2 / metres
    ).scale.y = 0.2
    empty_scene.view_settings.view_transform, empty_scene.view_settings.exposure = "AgX", 1
    hdri_world(empty_scene, strength=0.1)
    bpy.context.view_layer.update()
    before, loaded = file_state(), read_scene(empty_scene)
    GameScene(loaded, Game.start(loaded), RenderQuality(), live=True).close()
    assert not changes(before, file_state())
    played = in_play(loaded, tmp_path / "play.png")
    (note,) = exported(empty_scene, tmp_path)
    assert note.startswith("Window: No target has area lamps")
    source = from_above(open_blend(tmp_path / "a.blend"), tmp_path / "source.png", metres)
    assert source.std() > 25 and difference(source, played) < 2
    folder = load_level(tmp_path / "out")
    assert difference(source, in_play(folder, tmp_path / "folder.png")) < 2
    lighting = imported(folder).level.lighting
    assert difference(source, from_above(bpy.context.scene, tmp_path / "import.png")) < 2
    assert (lighting.lamps, lighting.sun) == (
        folder.level.lighting.lamps,
        folder.level.lighting.sun,
    )


def test_level_glb_has_the_lamps_in_physical_units(empty_scene, tmp_path):
    courtyard(empty_scene)
    lamp("AREA", "Panel", (-4, 4, 3), energy=40, size=0.3)
    exported(empty_scene, tmp_path)
    source = from_above(open_blend(tmp_path / "a.blend"), tmp_path / "source.png")
    file = tmp_path / "out/level.glb"
    assert not validator_errors(file)
    lights = read_bytes(file.read_bytes()).json["extensions"]["KHR_lights_punctual"]["lights"]
    found = {it["name"]: it["intensity"] for it in lights}
    assert (found["Sun"], found["Spot"]) == pytest.approx((0.2 * 683, 200 * 683 / 4 / math.pi))
    scene = start_empty_file()
    bpy.ops.import_scene.gltf(filepath=str(file), export_import_convert_lighting_mode="SPEC")
    scene.view_settings.view_transform = "Standard"
    assert difference(source, from_above(scene, tmp_path / "glb.png")) < 5


@pytest.mark.parametrize("name", WORLDS)
def test_an_exported_world_looks_like_its_source(empty_scene, tmp_path, name):
    paint(add("cube", "Crate"), "Wood")
    world_of_nodes(empty_scene, WORLDS[name])
    assert exported(empty_scene, tmp_path) == []
    source = from_above(open_blend(tmp_path / "a.blend"), tmp_path / "source.png")
    folder = load_level(tmp_path / "out")
    assert difference(source, in_play(folder, tmp_path / "folder.png")) < 2.5
    (scene,) = read_bytes((tmp_path / "out/level.glb").read_bytes()).items("scenes")
    panorama = scene["extras"].get("panorama")
    assert (panorama is None) == (name == "bright colour")
    is_the_file = (
        panorama and (tmp_path / "out" / panorama["url"]).read_bytes() == HDRI.read_bytes()
    )
    assert bool(is_the_file) == (name == "turned HDRI")


def test_godot_gets_an_hdri_that_it_cannot_unpack_in_another_format(empty_scene, tmp_path):
    paint(add("cube", "Crate"), "Wood")
    hdri_world(empty_scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    fieldwalk.export_level(tmp_path / "a.blend", tmp_path / "out", target="godot")
    files = tmp_path / "out/godot/sky.hdr", HDRI
    ours, source = (np.reshape(bpy.data.images.load(str(it)).pixels, (-1, 4)) for it in files)
    assert np.median(ours, axis=0) == pytest.approx(np.median(source, axis=0), rel=0.02)


def test_a_world_is_baked_once_and_play_does_not_wait_for_it(empty_scene):
    world_of_nodes(empty_scene, lambda n: n.Background(n.TexNoise(Scale=7.25)))
    empty_scene.fieldwalk_lighting.enabled = True
    loaded = read_scene(empty_scene)
    with closing(GameScene(loaded, Game.start(loaded), RenderQuality(400), live=True)) as picture:
        picture.update(Camera((0, 0, 0), 0, 0))
    baking = Baking(loaded)
    assert not baking.is_done
    baking.wait()
    assert Baking(read_scene(empty_scene)).is_done


@pytest.mark.parametrize("content", [None, b"", b"not a picture", "half"])
def test_an_unreadable_hdri_is_named_and_the_level_plays(empty_scene, tmp_path, content):
    path, whole = tmp_path / "dusk.exr", HDRI.read_bytes()
    path.write_bytes(whole)
    hdri_world(empty_scene, path)
    paint(add("plane", "Floor", size=9), "Stone")
    path.unlink() if content is None else path.write_bytes(
        whole[:40_000] if content == "half" else content
    )
    (problem,) = (loaded := read_scene(empty_scene)).problems
    assert problem.severity == "warning" and "dusk.exr" in problem.cause
    assert (loaded.level.lighting.panorama, loaded.level.lighting.sky) == (None, Sky())
    assert in_play(loaded, tmp_path / "play.png")[0].mean() > 100


def test_a_damaged_panorama_of_a_folder_is_named_in_play(empty_scene, tmp_path):
    hdri_world(empty_scene)
    exported(empty_scene, tmp_path)
    url = json.loads((tmp_path / "out/level.json").read_bytes())["lighting"]["panorama"]["url"]
    (tmp_path / "out" / url).write_bytes(b"nothing")
    game = Game.start(loaded := load_level(tmp_path / "out"))
    GameScene(loaded, game, RenderQuality(), live=False).close()
    assert [Path(it.place) for it in game.state.problems] == [Path(url)]


def test_lamps_count_inside_every_kind_of_instance(level_scene):
    def blenders():
        drawn = bpy.context.evaluated_depsgraph_get().object_instances
        lamps = (it for it in drawn if it.object.type == "LIGHT" and it.object.data.type != "SUN")
        return [it.matrix_world.translation.copy() for it in lamps]

    post = gather("Post", lamp("POINT", "Bulb", (0, 0, 3)), add("cube", "Pole"))
    street = gather("Street", instance(post, "A", (5, 0, 0)), instance(post, "B", (9, 0, 0)))
    instance(street, "High Street", (0, 20, 0)).rotation_euler.z = 1
    pick_instances(add("plane", "Glade", (40, 0, 0)), gather("Flies", lamp("SPOT", "Fly")))
    wanted = sorted(Space().point(it) for it in blenders())
    lamps = read_scene(level_scene).level.lighting.lamps
    assert len(wanted) == 6 and np.array(sorted(it.position for it in lamps)) == pytest.approx(
        np.array(wanted), abs=1e-4
    )
    bpy.data.objects["High Street"].hide_render = True
    bpy.ops.fieldwalk.add_repeat(model="Post", spacing=10)
    level = read_scene(level_scene).level
    posts = level.placements.positions + np.array((0, 3, 0))
    found = [it.position for it in level.lighting.lamps if it.type == "point"]
    assert len(posts) > 1 and np.array(sorted(found)) == pytest.approx(
        np.array(sorted(posts.tolist())), abs=1e-4
    )


def test_fog_and_probes_are_played_and_fog_is_neither_drawn_as_a_box_nor_solid(level_scene):
    tree = paint(add("cube", "Mist", (0, 0, 30)), "Fog").node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    fog = tree.nodes.new("ShaderNodeVolumeScatter").outputs[0]
    tree.links.new(fog, tree.nodes["Material Output"].inputs["Volume"])
    bpy.ops.object.lightprobe_add(type="SPHERE")
    (problem,) = (loaded := read_scene(level_scene)).problems
    assert not loaded.level.models and "only Blender shows it" in problem.cause
    with closing(GameScene(loaded, Game.start(loaded), RenderQuality(), live=True)) as picture:
        assert {"Mist.001", "Sphere.001"} <= set(picture.scene.objects.keys())


def test_daylight_is_only_for_a_scene_that_has_no_light_of_its_own(empty_scene):
    def has_daylight(colour):
        world_of_nodes(empty_scene, lambda n: n.Background((*colour, 1)))
        return read_scene(empty_scene).level.lighting.sun == AFTERNOON

    inputs = paint(add("cube", "Sign"), "Neon").node_tree.nodes["Principled BSDF"].inputs
    assert [has_daylight(it) for it in ((0.05,) * 3, (0, 0, 0), (0, 0, 0.03))] == [
        True,
        True,
        False,
    ]
    inputs["Emission Strength"].default_value = 5
    assert [has_daylight(it) for it in ((0.05,) * 3, (0, 0, 0))] == [True, False]
    lamp("POINT", "Candle")
    assert not has_daylight((0.05,) * 3)


def test_a_version_1_level_keeps_its_look_until_the_designer_switches(level_scene, tmp_path):
    level_scene.fieldwalk.data_version = 1
    hdri_world(level_scene)
    lamp("POINT", "Lantern")
    loaded = read_scene(level_scene)
    lighting = loaded.level.lighting
    assert (lighting.lamps, lighting.panorama, lighting.haze, lighting.sky) == (
        (),
        None,
        None,
        Sky(),
    )
    assert sorted(it.place for it in loaded.problems) == ["Dusk", "Lantern"]
    level_scene.fieldwalk_lighting.source = "SCENE"
    lighting = read_scene(level_scene).level.lighting
    assert lighting.lamps and lighting.panorama


@pytest.mark.parametrize("has_hdri", [False, True])
def test_haze_is_a_setting(empty_scene, tmp_path, has_hdri):
    def far_and_near():
        picture = in_play(read_scene(empty_scene), tmp_path / "play.png")
        return picture[22:24].mean(axis=(0, 1)), picture[-1].mean(axis=0)

    paint(add("plane", "Plain", size=900), "Tar", (0, 0, 0, 1))
    hdri_world(empty_scene) if has_hdri else world_of_nodes(empty_scene, WORLDS["bright colour"])
    settings, (clear, near) = empty_scene.fieldwalk_lighting, far_and_near()
    settings.enabled, settings.distance = True, 60
    assert far_and_near()[0].sum() > clear.sum() + 20
    settings.use_color, settings.color = True, (0, 1, 0)
    far, close = far_and_near()
    assert far[1] > far[0] + 30 and np.abs(close - near).max() < 40
