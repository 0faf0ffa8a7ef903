"""Export, import and export again, of a level that uses every feature."""

import json

import bpy
import pytest

from blender_addon.blend_files import start_empty_file
from blender_addon.exchange.importing.saving import save_file
from exporters.options import GltfOptions
from fieldwalk.tasks.exchange import export_source, import_source
from tests.support.ground import as_points, new_plain_level
from tests.support.levels.small_levels import contents, silence
from tests.support.outside import needs_node, validator_errors
from tests.support.scenes.props import (
    add,
    gather,
    instance,
    linked_copy,
    paint,
    saved_image,
    select,
)

pytestmark = [pytest.mark.slow, pytest.mark.platform]

ops = bpy.ops.fieldwalk


def author_ground():
    ops.add_road(name="High Street", points=as_points([(-60, -10), (-10, 8), (60, -20)]))
    ops.add_bridge(start=70, end=90)
    ops.add_road(name="Brook", preset="RIVER", points=as_points([(20, 60), (15, 0), (25, -60)]))
    ops.add_region(name="Field", shape="RECT", location=(40, 40, 0), rotation=0.5, material="sand")
    ops.add_region(name="Scree", location=(-40, -40, 0), radius=12, material="rock")
    ops.add_pad(name="Yard", location=(-30, 30, 0), radius=8)
    ops.add_ground_mesh()
    vertices = bpy.context.object.data.vertices
    vertices[len(vertices) // 3].co.z += 2


def author_props(folder):
    rock = add("ico_sphere", "Rocher é", (8, -30, 1), subdivisions=3)
    paint(rock, "Stone", image=saved_image(folder / "stone.png", "grey"))
    ops.generate_lods(quality="FAST")
    tilted = linked_copy(rock, 'CON/"tilted"', (12, -33, 1))
    tilted.rotation_euler, tilted.scale = (0.3, 0.1, 2), (-1, 2, 0.5)
    post = add("cylinder", "Post", (-5, -30, 1), radius=0.2, vertices=8)
    shed = gather("Shed", add("cube", "Walls"), add("cone", "Roof", (0, 0, 2)))
    instance(shed, "Shed", (-30, 30, 1)).rotation_euler.z = 1
    select(rock)
    outline = as_points([(-50, -60), (-20, -60), (-20, -30)])
    ops.add_scatter(name="Boulders", points=outline, model=rock.name, density=0.05)
    ops.add_repeat(name="Fence", points=as_points([(-9, -40), (9, -44)]), model=post.name)
    ops.add_marker(kind="chest", name="Chest", location=(5, 20, 0), rotation=1)
    bpy.context.object["gold"] = 12
    ops.add_volume(name="Gate", location=(0, 25, 1))


def author_life(folder):
    (folder / "wind.wav").write_bytes(silence())
    wind = str(folder / "wind.wav")
    ops.add_zone(name="Ridge", shape="BOX", sound=wind, size=(20, 4, 6), rotation=(0, 0, 0.7))
    ops.add_zone(name="Hollow", shape="SPHERE", sound=wind, location=(30, 30, 0))
    ops.add_speaker(name="Mill", sound=wind, location=(9, 9, 2))
    ops.add_route(name="Lap", points=as_points([(-50, 50), (0, 55), (-20, 20)]), cyclic=True)
    ops.add_car(name="Van", route="High Street", location=(-50, -7, 0))
    ops.add_place(name="Inn", location=(0, 18, 0))
    ops.add_figure()
    ops.add_character(name="Folk", behaviour="NEEDS", count=3, spread=3, location=(4, 22, 0))
    ops.add_pickup(name="Coin", location=(3, 12, 1))
    ops.add_target(name="Barrel", location=(6, 14, 0), explosive=True)
    ops.add_bank(name="Vault", location=(-6, 16, 1))
    ops.add_ability(preset="GRENADE")
    ops.add_change(preset="LOW_GRAVITY")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("round-trip")
    scene = start_empty_file()
    scene.fieldwalk_budgets.instances = 5000
    ops.new_level()
    scene.fieldwalk_terrain.width = scene.fieldwalk_terrain.depth = 128
    author_ground()
    author_props(folder)
    author_life(folder)
    save_file(folder / "authored.blend")
    export_source(folder / "authored.blend", folder / "first")
    assert import_source(folder / "first", folder / "imported.blend") == ()
    export_source(folder / "imported.blend", folder / "second")
    return folder


def shapes(blend):
    """Each curve's control points, and each zone's transform."""
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    found = {}
    for obj in bpy.data.objects:
        if obj.type == "CURVE" and obj.fieldwalk.role != "generated":
            splines = obj.data.splines
            points = [point for it in splines for point in (*it.bezier_points, *it.points)]
            found[obj.name] = [v for point in points for v in obj.matrix_world @ point.co.xyz]
        elif obj.fieldwalk.role == "zone":
            found[obj.name] = [value for row in obj.matrix_world for value in row]
    return found


def test_the_second_export_is_the_first(folder):
    first, second = contents(folder / "first"), contents(folder / "second")
    level = json.loads(first["level.json"])
    assert level.keys() >= {"rivers", "placements", "audio", "characters", "traffic", "gameLoop"}
    assert json.loads(second["level.json"]) == level
    assert second == first


def test_an_export_of_the_folder_is_the_folder(folder):
    export_source(folder / "first", folder / "copy")
    assert contents(folder / "copy") == contents(folder / "first")


@needs_node
def test_every_model_is_valid(folder):
    assert validator_errors(*(folder / "first").rglob("*.glb")) == {}


def test_compressed_models_come_back_with_their_bytes(folder):
    options = GltfOptions(compress=True)
    start_empty_file()
    new_plain_level()
    author_props(folder)
    ops.add_figure()
    save_file(folder / "props.blend")
    export_source(folder / "props.blend", folder / "packed", options=options)
    import_source(folder / "packed", folder / "packed.blend")
    export_source(folder / "packed.blend", folder / "packed again", options=options)
    assert contents(folder / "packed again") == contents(folder / "packed")
    export_source(folder / "packed.blend", folder / "plain")
    assert not any(b"EXT_meshopt" in content for content in contents(folder / "plain").values())


def test_curves_and_turned_zones_come_back_as_authored(folder):
    authored, imported = shapes(folder / "authored.blend"), shapes(folder / "imported.blend")
    assert imported.keys() == authored.keys() >= {"High Street", "Boulders", "Lap", "Ridge"}
    for name, values in authored.items():
        assert imported[name] == pytest.approx(values, abs=1e-4), name
