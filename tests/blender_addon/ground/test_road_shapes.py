"""A road's material, width and banking, and its tunnels and bridges."""

import json
import math

import bpy
import numpy as np
import pytest

from blender_addon.core.conversion import read_scene
from blender_addon.ground.current import current_ground, refresh
from blender_addon.ground.preview import preview_collection
from blender_addon.objects.instances import preview as instances
from engine_runtime.play.game import Game
from engine_runtime.surfaces.parts import Kind
from exporters.checks import check_level
from exporters.export import export_level
from exporters.registry import TARGETS
from tests.support.ground import add_road, as_points, built, causes, coloured, ridge, walked
from tests.support.levels.mesh_courses import hold
from tests.support.levels.small_levels import json_of
from tests.support.outside import needs_node, validator_errors
from tests.support.scenes.props import add, drawn_matrices, imported, select
from tests.support.surfaces import covering

ops = bpy.ops.fieldwalk
EAST = math.pi / 2


@pytest.fixture
def plain(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.height = 128, 128, 0
    return level_scene


def paved(scene, name=""):
    found = built(scene).surfaces.joined(Kind.ROADS)
    return [it for it in found if name in it.look]


def uv_stretch(surface):
    """Of each large triangle that faces up: metres for each unit of U and of V, and its middle."""
    corners, uvs = surface.positions[surface.triangles][..., ::2], surface.uvs[surface.triangles]
    sides, steps = corners[:, 1:] - corners[:, :1], uvs[:, 1:] - uvs[:, :1]
    is_large = np.linalg.det(sides) < -0.2
    lengths = np.linalg.norm(np.linalg.inv(steps[is_large]) @ sides[is_large], axis=2)
    return lengths, corners[is_large].mean(axis=1)


def test_each_slot_of_the_curve_dresses_a_part_of_the_road(plain):
    road = add_road([(-50, 0), (50, 0)])
    road.fieldwalk_road.use_sidewalk = True
    for name in ("Tar", "Granite", "Flags"):
        road.data.materials.append(coloured(name, (0.2, 0.2, 0.2)))
    for name, across in (("Tar", 1), ("Granite", 2.8), ("Flags", 4.5)):
        assert (
            len(covering(paved(plain, name), 3, across))
            == len(covering(paved(plain), 3, across))
            == 1
        )
    refresh(plain)
    worn = {
        it.active_material.name for it in preview_collection(plain).objects if "Roads" in it.name
    }
    assert worn == {"Tar", "Granite", "Flags"}
    (tar,) = paved(plain, "Tar")
    top = tar.positions[:, 1] > 0
    assert np.allclose(tar.uvs[top], (0.5, 0) + (tar.positions[top][:, [2, 0]] + (0, 50)) / (6, -6))


def test_uvs_fan_out_evenly_round_a_ring_and_close_on_a_whole_repeat(plain):
    ring = [(25 * math.cos(at), 25 * math.sin(at)) for at in np.arange(12) * math.tau / 12]
    add_road(ring, cyclic=True).data.materials.append(coloured("Tar", (0.1, 0.1, 0.1)))
    (tar,) = paved(plain, "Tar")
    lengths, middles = uv_stretch(tar)
    repeats = round(math.tau * 25 / 6)
    assert lengths[:, 0] == pytest.approx(6, rel=0.05)
    assert lengths[:, 1] == pytest.approx(math.tau * np.hypot(*middles.T) / repeats, rel=0.1)


def test_radius_sets_the_width_of_the_road_its_bed_and_its_paint(plain):
    road = add_road([(-50, 0), (50, 0)], smooth=False)
    settings = road.fieldwalk_road
    settings.height_mode, settings.level, settings.use_paint = "FIXED", 2, True
    road.data.splines[0].points[1].radius = 3
    world, surfaces = built(plain), paved(plain)
    for x, half in ((-45, 3.3), (0, 6), (45, 8.7)):
        assert len(covering(surfaces, x, half - 0.1)) and not len(covering(surfaces, x, half + 0.1))
        assert world.ground.heights_under_roads(x, half) == pytest.approx(2, abs=0.01)
        assert world.ground.height(x, half + 6) == pytest.approx(0, abs=0.01)
        assert world.ground.is_on_road(x, half - 0.3) and not world.ground.is_on_road(x, half + 0.5)
        assert [world.ground.material_at(x, half + it) for it in (-0.3, 1.6)] == ["sand", "grass"]


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_tilt_banks_the_ground_as_blender_tilts_the_curve(plain, kind, mirror):
    curve = bpy.data.curves.new("Track", "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new(kind)
    points = spline.bezier_points if kind == "BEZIER" else spline.points
    points.add(3)
    for x, point in zip((-50, -15, 15, 50), points, strict=True):
        point.co, point.tilt = (x, 0, 0, 1)[: len(point.co)], 0.2
        if kind == "BEZIER":
            point.handle_left_type = point.handle_right_type = "AUTO"
    plain.collection.objects.link(road := bpy.data.objects.new("Track", curve))
    road.scale.y, curve.extrude = mirror, 1
    bpy.context.view_layer.update()
    mast = max((road.matrix_world @ it.co for it in road.to_mesh().vertices), key=lambda it: it.z)
    curve.extrude = 0
    select(road)
    ops.use_as_road()
    assert current_ground(plain).normal(0, 0) == pytest.approx((0, mast.z, -mast.y), abs=0.01)
    left, right = (covering(paved(plain), 0, z)[0] for z in (-2, 2))
    assert abs(left - right) == pytest.approx(4 * math.tan(0.2), abs=0.01)


def test_a_road_ignores_its_curves_radius_tilt_and_material_until_asked(plain):
    road = add_road([(-50, 0), (0, 9), (50, 0)])
    road.fieldwalk_road.property_unset("use_curve")  # As in a file of version 1.
    before = read_scene(plain).level
    road.data.materials.append(coloured("Tar", (0.1, 0.1, 0.1)))
    road.data.splines[0].bezier_points[1].radius = road.data.splines[0].bezier_points[1].tilt = 0.5
    assert read_scene(plain).level == before
    road.fieldwalk_road.use_curve = True
    assert list(read_scene(plain).level.road_looks) == ["Tar"]


def test_what_a_curve_asks_for_in_vain_is_named(plain):
    trail = add_road([(-50, 0), (50, 0)], preset="TRAIL")
    trail.data.materials.append(coloured("Tar", (0.1, 0.1, 0.1)))
    point = trail.data.splines[0].bezier_points[0]
    point.radius, point.tilt = 0, 2
    ops.add_tunnel(start=300, end=320)
    for words in (
        "radius is not",
        "tilted by over",
        "material is not shown",
        "beyond the road's end",
    ):
        assert any(words in cause for cause in causes(plain)), words


def test_a_point_slides_on_the_ground_unless_the_road_has_the_curves_heights(level_scene):
    natural, road = current_ground(level_scene), add_road([(-50, 0), (0, 9), (50, 0)])
    bpy.ops.object.mode_set(mode="EDIT")

    def moved(*place):
        point = road.data.splines[0].bezier_points[1]
        point.select_control_point, point.co = True, place
        bpy.context.view_layer.update()
        return point.co.z

    assert moved(20, 30, -16) == pytest.approx(natural.height(20, -30), abs=0.01)
    road.fieldwalk_road.height_mode = "CURVE"
    assert moved(20, 35, -16) == -16


@pytest.fixture
def tunnel(level_scene):
    ridge(level_scene)
    road = add_road([(-55, 0), (0, 0), (55, 0)])
    ops.add_tunnel(start=33, end=77)
    return road


@pytest.mark.parametrize("mode", ["GROUND", "FIXED"])
def test_a_tunnel_leaves_the_hill_standing_and_can_be_walked_through(level_scene, tunnel, mode):
    tunnel.fieldwalk_road.height_mode = mode
    world = built(level_scene)
    terrain = world.surfaces.joined(Kind.TERRAIN)
    assert covering(terrain, 0, 0) == pytest.approx([12], abs=0.05)
    assert all((covering(terrain, x, 1) > 4.9).all() for x in np.arange(-22, 22, 0.5))
    assert causes(level_scene) == []
    path = walked(level_scene, (-40, 0.1, 0), EAST, 23)
    assert path[-1, 0] > 35 and np.abs(path[:, 1]).max() < 0.3
    assert walked(level_scene, (0, 0.2, 0), 0, 2)[-1, 1:] == pytest.approx((0.2, 3.1), abs=0.1)
    over = walked(level_scene, (0, 12, -10), 0, 5)
    assert over[-1, 2] > 5 and over[:, 1].min() > 11.9


def test_a_car_drives_through_a_tunnel(level_scene, tunnel):
    ops.add_route(name="Way", points=as_points([(-55, 0), (55, 0)]), smooth=False)
    ops.add_car(route="Way", location=(-50, 0, 0))
    game, places = Game.start(read_scene(level_scene)), []
    for _ in range(40):
        hold(game, 20)
        places.append([game.read(f"car:car:{axis}") for axis in "xy"])
    assert np.ptp(np.array(places)[:, 0]) > 70 and np.abs(places)[:, 1].max() < 0.5


def test_a_hole_opens_a_cellar(plain):
    ramp = add("cube", "Ramp", (0, 0, -1.6))
    ramp.scale, ramp.rotation_euler.y = (5, 1.5, 0.1), math.asin(0.3)
    add("cube", "Floor", (10, 0, -3.1)).scale = 8, 3, 0.1
    assert walked(plain, (-8, 0, 0), EAST, 5)[-1, 1] == 0
    ops.add_region(shape="RECT", hole=True, location=(-0.6, 0, 0), size=(8, 2.5))
    terrain = built(plain).surfaces.joined(Kind.TERRAIN)
    assert [len(covering(terrain, *it)) for it in ((3.35, 1.2), (3.45, 1.2), (3.35, 1.3))] == [
        0,
        1,
        1,
    ]
    x, y, _ = walked(plain, (-8, 0, 0), EAST, 5)[-1]
    assert x > 8 and y == pytest.approx(-3, abs=0.01)
    assert walked(plain, (10, -3, 0), -EAST, 6)[-1, 1] == 0
    plain.fieldwalk_collision.kind = "BOXES"
    assert any("collides by boxes" in cause for cause in causes(plain))


@pytest.mark.parametrize(("shape", "area"), [("CIRCLE", 9 * math.pi), ("LINE", 80 + 4 * math.pi)])
def test_a_hole_has_its_own_shape_whatever_the_cells(plain, shape, area):
    plain.fieldwalk_terrain.cell_size = 16
    line = as_points([(-9, 5), (11, 5)])
    ops.add_region(shape=shape, hole=True, location=(7, 7, 0), points=line, width=4)
    (terrain,) = built(plain).surfaces.joined(Kind.TERRAIN)
    a, b, c = terrain.positions[terrain.triangles].swapaxes(0, 1)
    assert 128**2 - np.cross(b - a, c - a)[:, 1].sum() / 2 == pytest.approx(area, rel=0.01)


@pytest.mark.parametrize(("style", "count"), [("REPEAT", 7), ("STRETCH", 1)])
def test_a_bridge_can_be_the_designers_model(plain, style, count):
    add_road([(0, -60), (0, 60)], preset="RIVER")
    road = add_road([(-55, 0), (55, 0)])
    road.fieldwalk_road.bridge_style = style
    assert any("no model for its bridges" in cause for cause in causes(plain))
    piece = add("cube", "Piece", (0, 55, 9))
    for vertex in piece.data.vertices:
        vertex.co = 2 * vertex.co.x + 1, 3 * vertex.co.y, 0.2 * vertex.co.z - 0.2
    road.fieldwalk_bridge.model.choose(piece)
    loaded = read_scene(plain)
    assert list(loaded.level.models) == ["piece"] and len(loaded.level.placements) == 1 + count
    path = walked(plain, (-25, 0.1, 0), EAST, 14)
    assert path[-1, 0] > 20 and path[:, 1].min() > 0
    instances.refresh(plain)
    assert len(drawn_matrices()) == count
    assert imported(loaded).level == loaded.level


@needs_node
def test_all_of_it_exports_and_comes_back(level_scene, tunnel, tmp_path):
    ops.set_road_material(material="cobbles")
    add_road([(-45, 25), (-45, 1)]).data.splines[0].bezier_points[0].radius = 2
    ops.add_region(hole=True, location=(45, 20, 0))
    add_road([(40, -25), (55, -25), (50, -12)], preset="LAKE")
    loaded = read_scene(level_scene)
    for name, target in TARGETS.items():
        export_level(loaded, tmp_path / name, target)
    assert validator_errors(tmp_path / "gltf" / "level.glb") == {}
    (cobbles,) = (
        it
        for it in json_of(tmp_path / "gltf" / "level.glb")["materials"]
        if "Cobbles" in it["name"]
    )
    assert "normalTexture" in cobbles and "baseColorTexture" in cobbles["pbrMetallicRoughness"]

    roads = json.loads((tmp_path / "jgengine" / "jgengine.json").read_text())["roads"]
    assert {it["width"] for it in roads} >= {6, 7, 8, 9, 10, 11}
    assert not any("paving" in it or "isStep" in it for it in roads)
    places = {it.place for it in check_level(loaded, TARGETS["jgengine"])}
    assert places >= {"Roads", "Holes", "Tunnels"}
    assert imported(loaded).level == loaded.level


def test_the_ground_over_a_hole_still_carries_a_level_that_collides_by_boxes(plain):
    ops.add_region(hole=True, location=(0, 0, 0))
    plain.fieldwalk_collision.kind = "BOXES"
    standing = built(plain).standing
    assert standing.floor_below(0, 5, 0) == 0 and standing.nearest_floor(0, 5, 0) == (0, 0, 0)
