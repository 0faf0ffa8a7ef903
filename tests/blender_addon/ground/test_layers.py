"""The ground's layers: their masks, their materials, and what an export makes of them."""

import json
import math

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.ground.current import refresh
from blender_addon.ground.preview import preview_collection
from engine_runtime.layers.maps import GroundMaps
from engine_runtime.layers.pictures import read_picture
from engine_runtime.layers.starters import STARTERS
from engine_runtime.storage import load_level
from exporters.checks import check_level
from exporters.export import export_level
from exporters.options import Tools
from exporters.registry import TARGETS
from tests.support import looks
from tests.support.ground import add_road, built, causes, coloured, ridge
from tests.support.outside import needs_node, validator_errors
from tests.support.scenes.materials import Nodes
from tests.support.scenes.props import imported

ops = bpy.ops.fieldwalk


@pytest.fixture
def ridged(level_scene):
    ridge(level_scene)
    add_layer("Turf", (0.1, 0.4, 0.05))
    return level_scene


def add_layer(name, colour=(0.5, 0.5, 0.5), **masks):
    ops.add_ground_layer(material=coloured(name, colour).name, **masks)
    return bpy.context.scene.fieldwalk_layers.layers[-1]


def weights(scene, x, y):
    """(layers, y, x), after those of the engine's own colours."""
    world = built(scene)
    maps = GroundMaps(world.layering, world.surfaces.terrain_mesh)
    return maps.patch(
        np.atleast_2d(x).astype(float), -np.c_[np.atleast_1d(y)].astype(float)
    ).weights


def prevailing(scene, x, y=0):
    names = ["", *(it.name for it in scene.fieldwalk_layers.layers)]
    return [names[it] for it in weights(scene, x, y).argmax(axis=0).ravel()]


def paint_square(layer, west, east):
    """As the brush would: white, between two values of X."""
    columns, rows = layer.paint.size
    x = ((np.arange(columns) + 0.5) / columns - 0.5) * layer.paint_extent[0]
    pixels = np.zeros((rows, columns, 4), np.float32)
    pixels[:, (x > west) & (x < east)] = 1
    layer.paint.pixels.foreach_set(pixels.ravel())


def test_a_new_level_has_hills_with_grass_and_rock_and_no_warning(empty_scene):
    ops.new_level()
    side = np.arange(-120, 120, 2)
    _, grass, rock = weights(empty_scene, side, side).mean(axis=(1, 2))
    assert grass > 0.7 and rock > 0.03 and grass + rock == pytest.approx(1)
    assert np.ptp(built(empty_scene).ground.heights(side[None], side[:, None])) > 15
    assert all(not check_level(read_scene(empty_scene), it) for it in TARGETS.values())
    empty_scene.fieldwalk_terrain.material = "snow"
    assert weights(empty_scene, side, side)[0].mean() > 0.7


def test_masks_combine_and_a_later_layer_covers_an_earlier(ridged):
    add_layer("Scree", min_slope=math.radians(25))
    add_layer("Ice", min_height=6, max_slope=math.radians(25))
    assert prevailing(ridged, [-50, -12, 0, 12]) == ["Turf", "Scree", "Ice", "Scree"]
    add_layer("Moss", noise_size=6, noise_share=0.3, max_height=2)
    moss = weights(ridged, np.arange(-64, 64), np.arange(-32, 32))[4]
    assert moss[:, :35].mean() == pytest.approx(0.3, abs=0.1) and not moss[:, 55:73].any()
    ridged.fieldwalk_layers.active = 0
    for _ in range(3):
        ops.move_ground_layer(up=True)
    assert set(prevailing(ridged, [-50, -12, 0, 12])) == {"Turf"}


def test_an_image_masks_a_layer_with_its_top_to_the_north(ridged, tmp_path):
    Image.fromarray(np.uint8([[255, 0], [0, 0]])).resize((64, 64), 0).save(tmp_path / "mask.png")
    add_layer("Ash").image = bpy.data.images.load(str(tmp_path / "mask.png"))
    assert prevailing(ridged, [-40, 40], [20, -20]) == ["Ash", "Turf", "Turf", "Turf"]


def test_regions_and_trails_name_a_layer_and_give_its_footsteps(ridged):
    ridged.fieldwalk_terrain.cell_size = 8
    add_layer("Grit", everywhere=False).surface = "slate"
    ops.add_region(layer="Grit", location=(-45, 0, 0), radius=2, falloff=0)
    ops.add_region(material="snow", location=(-35, 0, 0), radius=2, falloff=0)
    add_road([(45, -20), (45, 20)], preset="TRAIL").fieldwalk_road.ground_layer = "Grit"
    assert prevailing(ridged, [-43.2, -42.8, -35, 45]) == ["Grit", "Turf", "", "Grit"]
    surface_at = built(ridged).layering.surface_at
    assert [surface_at(x, 0) for x in (-45, -40, -35)] == ["slate", "grass", "snow"]
    ops.remove_ground_layer()
    assert sum('no ground layer "grit"' in it for it in causes(ridged)) == 2


def test_a_trail_from_the_menu_gets_a_ready_layer_that_shows_only_along_it(ridged):
    for x in (45, -45):
        add_road([(x, -20), (x, 20)], preset="TRAIL", use_layer=True)
    assert prevailing(ridged, [-45, -35, 45]) == ["Dirt", "Turf", "Dirt"]


@pytest.mark.parametrize("masks", [{"min_slope": 30}, {"min_height": 10, "max_height": 2}])
def test_a_mask_that_is_open_nowhere_is_named(ridged, masks):
    add_layer("Moss", **masks)
    assert causes(ridged) == ['Ground layer "Moss": Its slope or its height mask is open nowhere']


@pytest.mark.parametrize(
    "names", [["mud"], ["T_Mud_D", "T_Mud_N"], ["mud", "mud_AO", "mud_Normal"]]
)
def test_a_folders_colour_image_needs_no_word_for_it(ridged, tmp_path, names):
    for name, colour in zip(names, ("#804020", "#8080ff", "#8080ff"), strict=False):
        Image.new("RGB", (4, 4), colour).save(tmp_path / f"{name}.png")
    ops.add_ground_layer_from_folder(directory=str(tmp_path))
    assert read_scene(ridged).level.ground_layers.layers[-1].look.color == "#804020"


def test_paint_is_sharp_is_saved_and_stays_put_when_the_terrain_changes(ridged, tmp_path):
    layer = add_layer("Mud")
    ops.paint_ground_layer()
    assert bpy.context.mode == "PAINT_TEXTURE"
    paint_square(layer, 30, 40)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "painted.blend"))
    open_blend(tmp_path / "painted.blend")
    scene = bpy.context.scene
    for width, cell in ((128, 1), (400, 10), (90, 3)):
        scene.fieldwalk_terrain.width, scene.fieldwalk_terrain.cell_size = width, cell
        for _ in range(2):
            assert weights(scene, [29.7, 30.3, 39.7, 40.3], 0)[2, 0] == pytest.approx(
                [0, 1, 1, 0], abs=0.05
            )
            ops.paint_ground_layer()
            bpy.ops.object.mode_set(mode="OBJECT")
    assert not len(read_scene(scene).level.placements)


def test_a_folder_of_images_becomes_a_layer_by_their_names(ridged, tmp_path):
    (folder := tmp_path / "Red Clay").mkdir()
    with pytest.raises(RuntimeError, match="no colour image"):
        ops.add_ground_layer_from_folder(directory=str(folder))
    files = {"diff": (200, 60, 30), "nor_dx": (128, 200, 230), "rough": (77,) * 3, "ao": (9,) * 3}
    for name, colour in files.items():
        Image.new("RGB", (16, 16), colour).save(folder / f"red_clay_{name}_1k.png")
    ops.add_ground_layer_from_folder(directory=str(folder))
    loaded = read_scene(ridged)
    look = loaded.level.ground_layers.layers[-1].look
    assert (look.color, look.roughness) == ("#c83c1e", pytest.approx(0.3, abs=0.01))
    normal = read_picture(loaded.assets, look.normal_roughness.url)[3, 3]
    assert normal.tolist() == pytest.approx([128, 55, 230, 77], abs=3)

    (folder / "red_clay_diff_1k.png").unlink()
    bpy.data.images["red_clay_diff_1k.png"].reload()
    ops.add_ground_layer()
    assert [it.partition(":")[0] for it in causes(ridged) if "plain colour" in it] == [
        'Ground layer "Red Clay"',
        'Ground layer "Layer"',
    ]
    refresh(ridged)
    export_level(read_scene(ridged), tmp_path / "level")


def test_a_procedural_material_is_baked_to_a_square_that_repeats(ridged, tmp_path):
    material = coloured("Lichen", (1, 1, 1))
    nodes = Nodes(material.node_tree, tmp_path)
    nodes.feed(material.node_tree.nodes["Principled BSDF"].inputs[0], nodes.ramp(nodes.noise()))
    ops.add_ground_layer(material="Lichen")
    loaded = read_scene(ridged)
    url = loaded.level.ground_layers.layers[-1].look.color_height.url
    green = read_picture(loaded.assets, url)[..., 1].astype(float)
    assert green.std() > 8
    assert np.abs(green[0] - green[-1]).mean() < 3 * np.abs(np.diff(green, axis=0)).mean()


def test_the_preview_follows_an_edit_of_a_layers_material(ridged):
    def shown():
        refresh(ridged)
        tile = preview_collection(ridged).objects[0]
        return tile.active_material.node_tree.nodes.active.image.pixels[:3]

    assert np.argmax(shown()) == 1
    shader = bpy.data.materials["Turf"].node_tree.nodes["Principled BSDF"]
    shader.inputs[0].default_value = 0, 0, 1, 1
    assert np.argmax(shown()) == 2


def test_eight_layers_make_one_material_that_solid_shading_can_show(level_scene):
    level_scene.fieldwalk_terrain.width = level_scene.fieldwalk_terrain.depth = 32
    for number, name in enumerate(STARTERS):
        ops.add_ground_layer(material=name, **{"noise_size": 5} if number else {})
    refresh(level_scene)
    (tile,) = preview_collection(level_scene).objects
    nodes = tile.active_material.node_tree.nodes
    assert len({it.image for it in nodes if it.type == "TEX_IMAGE"}) == 2 * 8 + 2
    assert np.reshape(nodes.active.image.pixels[:], (-1, 4)).std(axis=0)[:3].min() > 0.05


@needs_node
def test_level_glb_shows_the_ground_as_its_shader_does(ridged, tmp_path):
    ops.add_ground_layer(material="rock", min_slope=math.radians(25))
    ops.add_ground_layer(material="sand", noise_size=12, max_height=3)
    ops.add_region(material="snow", location=(0, 10, 0), radius=6)
    export_level(read_scene(ridged), tmp_path / "level")
    assert validator_errors(tmp_path / "level" / "level.glb") == {}
    refresh(ridged)
    looks.light_alike(ridged, size=128, samples=16)
    source = looks.picture_of(ridged, (0, 0, 0), 110, tmp_path / "source.png")
    scene = start_empty_file()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "level" / "level.glb"))
    looks.light_alike(scene, size=128, samples=16)
    assert looks.rms(source, looks.picture_of(scene, (0, 0, 0), 110, tmp_path / "glb.png")) < 8


def test_away_from_the_origin_an_image_moves_along_and_paint_stays(level_scene, tmp_path):
    terrain = level_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.height = 100, 100, 0
    level_scene.fieldwalk_layers.layers.clear()
    add_layer("Turf", (0.1, 0.4, 0.05))
    Image.fromarray(np.uint8([[0, 255], [0, 0]])).resize((64, 64), 0).save(tmp_path / "mask.png")
    add_layer("Ash", (0.8, 0.8, 0.8)).image = bpy.data.images.load(str(tmp_path / "mask.png"))
    mud = add_layer("Mud", (0.3, 0.15, 0.08))
    for _ in range(2):
        ops.paint_ground_layer()
        if not terrain.center_x:
            paint_square(mud, 30, 40)
        bpy.ops.object.mode_set(mode="OBJECT")
        terrain.center_x, terrain.center_y = 60, 30
    wanted = ["Turf", "Turf", "Ash", "Mud", "Turf", "Turf"]
    assert prevailing(level_scene, [35, 50, 70], [60, 0]) == wanted

    export_level(loaded := read_scene(level_scene), tmp_path / "level")
    refresh(level_scene)
    looks.light_alike(level_scene, size=96, samples=8)
    source = looks.picture_of(level_scene, (60, 30, 0), 90, tmp_path / "source.png")
    assert imported(loaded).level == loaded.level
    scene = start_empty_file()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "level" / "level.glb"))
    looks.light_alike(scene, size=96, samples=8)
    assert looks.rms(source, looks.picture_of(scene, (60, 30, 0), 90, tmp_path / "glb.png")) < 8


def test_after_an_edit_only_the_tiles_that_it_touched_are_baked(level_scene, tmp_path, monkeypatch):
    terrain, tools, baked = level_scene.fieldwalk_terrain, Tools(), []
    terrain.width, terrain.depth, terrain.cell_size = 150, 16, 0.25
    add_layer("Turf")
    colours = GroundMaps.colours
    monkeypatch.setattr(
        GroundMaps,
        "colours",
        lambda *given: baked.append(round(given[1].x.min())) or colours(*given),
    )
    export_level(read_scene(level_scene), tmp_path, tools=tools)
    assert set(baked) == {-75, -43, -11, 21, 53}
    baked.clear()
    ops.add_region(location=(5, 0, 0), radius=3)
    export_level(read_scene(level_scene), tmp_path, tools=tools)
    assert set(baked) == {-11}


def test_the_folder_and_jgengine_get_the_textures_and_the_weights(ridged, tmp_path):
    ops.add_ground_layer(material="rock", min_height=6)
    export_level(read_scene(ridged), tmp_path, TARGETS["jgengine"])
    loaded = load_level(tmp_path)
    (picture,) = (read_picture(loaded.assets, it.url) for it in loaded.level.ground_layers.weights)
    assert picture[64, [10, 128], :2].tolist() == [[255, 0], [0, 255]]

    sculpt = json.loads((tmp_path / "editor.scene.json").read_text())["terrain"]
    assert [it["id"] for it in sculpt["layers"]] == ["turf", "rock"]
    assert all((tmp_path / url).is_file() for url in sculpt["layers"][1]["materialMaps"].values())
    assert (sculpt["bounds"]["minX"], sculpt["bounds"]["maxX"]) == (-64, 64)
    cells = np.reshape(sculpt["weights"], (sculpt["rows"], sculpt["cols"], 2))
    assert np.allclose(cells.sum(axis=2), 1) and cells[9, [5, 64], 1].tolist() == [0, 1]


def test_layers_with_all_their_masks_come_back_from_an_import(ridged):
    ops.add_ground_layer(material="dirt", min_slope=0.2, max_slope=1, min_height=1, noise_size=9)
    ops.paint_ground_layer()
    paint_square(ridged.fieldwalk_layers.layers[-1], 30, 40)
    bpy.ops.object.mode_set(mode="OBJECT")
    loaded, before = read_scene(ridged), weights(ridged, np.arange(-60, 60), 3)
    assert imported(loaded).level == loaded.level
    assert np.array_equal(weights(bpy.context.scene, np.arange(-60, 60), 3), before)


def test_a_sculpt_mesh_is_unseen_in_a_rendered_viewport_until_it_is_a_prop_again(level_scene):
    ops.add_ground_mesh()
    mesh = bpy.context.object
    assert not (mesh.visible_camera or mesh.visible_shadow)
    ops.use_as_ground(use=False)
    assert mesh.visible_camera and mesh.visible_shadow
