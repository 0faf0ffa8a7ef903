"""Only what Fieldwalk made is ever replaced or removed."""

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene
from blender_addon.core.space import Space
from blender_addon.ground import current
from blender_addon.ground.preview import preview_collection
from blender_addon.objects.instances import preview as engine_scatter
from blender_addon.objects.scatter import preview as own_scatter
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from blender_addon.play.stills import is_still
from engine_runtime.play.game import Game
from tests.support.scenes.props import add, block_counts, paint, points, select


def own_nodes(obj):
    tree = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    obj.modifiers.new("Mine", "NODES").node_group = tree


def duplicate(obj, name, home=None):
    copy = obj.copy()
    copy.name = name
    (home or obj.users_collection[0]).objects.link(copy)
    return copy


def sharing(mesh, name):
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))


def corners(name):
    return [tuple(vertex.co) for vertex in bpy.context.scene.objects[name].data.vertices]


def reopen(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    open_blend(tmp_path / "level.blend")


@pytest.fixture
def car(level_scene):
    bpy.ops.fieldwalk.add_car(name="Van", route="")
    return bpy.context.object


def repaint(car, red):
    car.fieldwalk_car.color = (red, 0.2, 0.3)
    bpy.context.view_layer.update()


def test_a_car_follows_a_colour_that_a_script_sets(car):
    bpy.context.view_layer.update()
    repaint(car, 0.75)
    assert 0.75 in [round(material.diffuse_color[0], 2) for material in car.data.materials]


def test_a_car_keeps_the_designers_modifiers(car):
    own_nodes(car)
    repaint(car, 0.1)
    for name in ("Body", "Other Body"):
        car.fieldwalk_car.model.choose(add("cube", name))
        car.fieldwalk_car.refresh(Space())
        assert [it.node_group.name for it in car.modifiers] == ["Fieldwalk Instances", "Mine"]
    assert len(bpy.data.node_groups) == 2


@pytest.mark.parametrize("change", ["assigned", "edited", "painted"])
def test_a_cars_mesh_is_kept_if_the_designer_has_worked_on_it(car, tmp_path, change):
    repaint(car, 0.05)  # The first mesh stays in memory, for undo.
    counts = block_counts()
    repaint(car, 0.1)
    assert block_counts() == counts
    if change == "assigned":
        car.data = add("cube", "Cube").data.copy()
    elif change == "edited":
        car.data.vertices[0].co.z += 1
    else:
        paint(car, "Rust")
    car.data.name, materials = "Worked On", car.data.materials.keys()
    repaint(car, 0.9)
    reopen(tmp_path)
    assert bpy.data.meshes["Worked On"].materials.keys() == materials


@pytest.fixture
def heights(level_scene, tmp_path):
    path = tmp_path / "heights.png"
    Image.fromarray(np.arange(64, dtype=np.uint16).reshape(8, 8) * 1000).save(path)
    return str(path)


def test_opening_a_heightmap_leaves_a_materials_image_alone(level_scene, heights):
    image = bpy.data.images.load(heights)
    paint(add("cube", "Wall"), "Plaster", image=image)
    image.pixels[0] = 0.5
    for _ in range(2):
        bpy.ops.fieldwalk.open_heightmap(filepath=heights)
    assert (image.colorspace_settings.name, image.pixels[0]) == ("sRGB", 0.5)
    assert set(bpy.data.images) - {image} == {level_scene.fieldwalk_terrain.heightmap}


def test_reading_a_heightmap_again_keeps_what_was_painted_on_it(level_scene, heights):
    bpy.ops.fieldwalk.open_heightmap(filepath=heights)
    painted = level_scene.fieldwalk_terrain.heightmap
    painted.pixels[0] = 0.5
    bpy.ops.fieldwalk.open_heightmap(filepath=heights)
    assert painted.pixels[0] == 0.5 != level_scene.fieldwalk_terrain.heightmap.pixels[0]


def test_a_refused_heightmap_takes_no_image_with_it(level_scene, tmp_path):
    (path := tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    bpy.data.images.load(str(path)).user_clear()
    with pytest.raises(RuntimeError, match="heightmap"):
        bpy.ops.fieldwalk.open_heightmap(filepath=str(path))
    assert bpy.data.images.keys() == ["cut.png"]


@pytest.mark.parametrize("event", ["edit", "stop", "save"])
def test_what_is_made_of_the_ground_preview_lasts(level_scene, tmp_path, event):
    current.refresh(level_scene)
    collection = preview_collection(level_scene)
    tile, names = collection.objects[0], ("Beside", "Elsewhere", "Sharing", "Inside", "Nested")
    duplicate(tile, "Beside")
    duplicate(tile, "Elsewhere", level_scene.collection)
    sharing(tile.data, "Sharing")
    collection.objects.link(bpy.data.objects.new("Inside", tile.data.copy()))
    collection.children.link(inner := bpy.data.collections.new("Inner"))
    duplicate(tile, "Nested", inner)
    before = corners(tile.name)
    if event == "edit":
        level_scene.fieldwalk_terrain.base_height += 3
        level_scene.fieldwalk_terrain.width /= 2
        current.refresh(level_scene)
    elif event == "stop":
        current.stop()
    reopen(tmp_path)
    for name in names:
        assert corners(name) == before and bpy.data.objects[name].data.materials[0]
    assert sorted(read_scene(bpy.context.scene).level.placements.ids) == sorted(
        map(str.lower, names)
    )


@pytest.mark.parametrize("kind", ["FULL_COPY", "LINK_COPY"])
def test_a_copy_of_the_scene_turns_no_preview_into_props(level_scene, tmp_path, kind):
    current.refresh(level_scene)
    bpy.ops.scene.new(type=kind)
    current.refresh(bpy.context.scene)
    reopen(tmp_path)
    assert [read_scene(it).level.placements.ids for it in bpy.data.scenes] == [(), ()]


def test_what_is_made_of_a_shown_level_lasts(level_scene, tmp_path):
    select(add("uv_sphere", "Rock", (5, 0, 0)))
    bpy.ops.fieldwalk.generate_lods(auto=False)
    bpy.ops.fieldwalk.show_lod(level=1)
    (shown,) = bpy.data.collections["Shown Levels"].objects
    duplicate(shown, "Beside")
    duplicate(shown, "Elsewhere", level_scene.collection)
    sharing(shown.data, "Sharing")
    add("cube", "Child").parent = shown
    before = corners(shown.name)
    reopen(tmp_path)
    assert corners("Beside") == corners("Elsewhere") == corners("Sharing") == before
    assert bpy.data.objects["Child"].matrix_world.translation.x == pytest.approx(5)
    placed = read_scene(bpy.context.scene).level.placements.ids
    assert sorted(placed) == ["beside", "child", "elsewhere", "rock", "sharing"]


def test_hiding_lods_removes_none_of_the_designers_materials(level_scene):
    select(rock := add("uv_sphere", "Rock"))
    paint(rock, "Granite")
    bpy.ops.fieldwalk.generate_lods(auto=False)
    bpy.ops.fieldwalk.show_lod(level=0)
    rock.data.materials.clear()
    bpy.ops.fieldwalk.hide_lods()
    assert "Granite" in bpy.data.materials


@pytest.mark.parametrize(("rule", "scatter"), [("OWN", own_scatter), ("ENGINE", engine_scatter)])
def test_what_is_made_of_a_scatters_preview_lasts(level_scene, rule, scatter):
    add("cone", "Fir").hide_render = True
    square = points((-9, -9), (9, -9), (9, 9), (-9, 9))
    bpy.ops.fieldwalk.add_scatter(name="Wood", points=square, model="Fir", density=0.1, rule=rule)
    wood = bpy.context.object
    scatter.refresh(level_scene)
    shown = bpy.data.objects["wood instances"]
    duplicate(shown, "A Copy")
    own_nodes(shown)
    before, wood.location.x = corners(shown.name), 40
    scatter.refresh(level_scene)
    assert corners("A Copy") == before != corners("wood instances")
    bpy.data.objects.remove(wood)
    scatter.refresh(level_scene)
    assert "wood instances" not in bpy.data.objects and "Mine" in bpy.data.node_groups
    assert len(read_scene(level_scene).level.placements) == len(before) > 0


def test_what_is_made_during_play_stays_even_if_nothing_uses_it(level_scene):
    loaded, before = read_scene(level_scene), set(bpy.data.all_ids)
    game = Game.start(loaded)
    picture = GameScene(loaded, game, RenderQuality(), live=False)
    made = {bpy.data.materials.new("New"), bpy.data.images.new("Sketch", 4, 4)}
    picture.update(game.state.camera)
    made |= {mesh := bpy.data.meshes.new("New"), bpy.data.objects.new("Unlinked", mesh)}
    picture.close()
    assert set(bpy.data.all_ids) - before == made


def test_a_render_through_a_camera_named_eye_is_not_a_still(empty_scene, tmp_path):
    empty_scene.camera = bpy.data.objects.new("Eye", bpy.data.cameras.new("Eye"))
    render = empty_scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 4, 4
    empty_scene.cycles.samples, empty_scene.cycles.use_denoising = 1, False
    render.filepath = str(path := tmp_path / "tick-000000.png")
    bpy.ops.render.render(write_still=True)
    assert b"Camera\0Eye" in path.read_bytes() and not is_still(path)
