import math
import re

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene, world_of
from blender_addon.core.space import Space
from blender_addon.objects.scatter import preview
from blender_addon.objects.scatter.planting import Planting
from engine_runtime.geometry.polyline import nearest
from tests.support.scenes.props import add, drawn_matrices, imported, points, select
from tests.support.scenes.worlds import everything, grown, post, scatter, tuft

SQUARE = (-30, -30), (30, -30), (30, 30), (-30, 30)


@pytest.fixture
def scene(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width = terrain.depth = 80
    tuft(), post()
    return level_scene


def grass(**settings):
    return scatter("Tuft", **{"density": 1, "min_spacing": 0, "auto_avoid": False} | settings)


def flat(placed):
    """As Blender's X and Y."""
    return placed.positions[:, ::2] * (1, -1)


def rows(placed, is_wanted):
    return {
        (key, placed.models[row], *placed.positions[row], *placed.bases[row].flat)
        for row, key in enumerate(placed.ids)
        if is_wanted[row]
    }


def gaps(first, second):
    return np.linalg.norm(first[:, None] - second, axis=2)


def test_new_scatters_follow_our_rule_but_in_a_version_1_level(scene):
    assert scatter("Post", corners=SQUARE).rule == "OWN"
    assert not read_scene(scene).level.document.paths
    scene.fieldwalk.data_version = 1
    assert scatter("Post", corners=SQUARE).rule == "ENGINE"
    assert len(read_scene(scene).level.document.paths) == 1


def test_it_fills_the_terrain_at_its_density_and_stops_at_the_edge_and_at_holes(scene):
    grass()
    assert len(grown(scene)) == pytest.approx(6400, rel=0.01)
    scatter("Post", "Wood", corners=np.multiply(SQUARE, 3).tolist(), density=0.2, min_spacing=0)
    bpy.ops.fieldwalk.add_region(location=(10, 10, 0), radius=8)
    bpy.context.object.fieldwalk_region.is_hole = True
    for owner, root in (("scatter/", 0.03), ("wood/", 0.39)):
        places = flat(grown(scene, owner))
        assert 39 < np.abs(places).max() <= 40 - root
        assert 7.9 + root < np.linalg.norm(places - 10, axis=1).min() < 9.5


def test_the_spacing_holds_across_tiles(scene):
    grass(density=9, min_spacing=0.3, corners=np.divide(SQUARE, 3).tolist())
    places = flat(grown(scene))
    assert len(places) > 1800
    assert (gaps(places, places) + np.eye(len(places))).min() >= 0.2999


def test_it_keeps_out_of_a_house_with_no_floor_and_off_a_crate_but_not_off_a_sky_dome(scene):
    scene.fieldwalk_terrain.height = 0
    house = add("cube", "House", (10, 5, 1.5))
    house.scale, house.rotation_euler.z = (6, 3, 1.5), 0.5
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    add("cube", "Crate", (-10, 0, 0.4), size=0.8)
    add("cube", "Cellar", (-20, -20, -3), size=5)
    add("ico_sphere", "Sky", radius=300)
    own = grass(density=6)
    x, y = (flat(grown(scene)) - (10, 5)).T
    along, across = x * math.cos(0.5) + y * math.sin(0.5), y * math.cos(0.5) - x * math.sin(0.5)
    assert 0.1 < np.maximum(np.abs(along) - 6, np.abs(across) - 3).min() < 0.5
    assert 0.5 < np.linalg.norm(flat(grown(scene)) - (-10, 0), axis=1).min() < 1.1
    assert np.linalg.norm(flat(grown(scene)) + 20, axis=1).min() < 0.5
    own.avoid_props = False
    assert np.linalg.norm(flat(grown(scene)) - (10, 5), axis=1).min() < 0.5


def test_it_keeps_off_a_wall_with_no_thickness(scene):
    scene.fieldwalk_terrain.height = 0
    add("plane", "Fence", (0, 10, 1), size=30, rotation=(math.pi / 2, 0, 0))
    grass(density=6)
    x, y = flat(grown(scene)).T
    assert 0.1 < np.abs(y[np.abs(x) < 15] - 10).min() < 0.5


def test_it_keeps_off_roads_rivers_lakes_the_sea_and_the_spawn(scene):
    bpy.ops.fieldwalk.add_road(
        preset="TRAIL", points=points((-40, 15), (40, 20)), smooth=False, width=3
    )
    bpy.ops.fieldwalk.add_road(
        preset="RIVER", points=points((30, -40), (30, 40)), smooth=False, width=6
    )
    bpy.ops.fieldwalk.add_road(
        preset="LAKE", points=points((-30, -30), (-10, -30), (-10, -10), (-30, -10)), smooth=False
    )
    own, terrain = grass(auto_avoid=True), scene.fieldwalk_terrain
    places = flat(grown(scene))
    assert 2.49 <= min(nearest([(-40, 15), (40, 20)], *it).distance for it in places) < 2.8
    assert 3.99 <= np.abs(places[:, 0] - 30).min() < 4.3
    assert np.abs(places + 20).max(axis=1).min() > 10
    assert np.linalg.norm(places, axis=1).min() > 1.5
    terrain.use_water, terrain.water_level = True, np.median(grown(scene).positions[:, 1])
    own.sink = False
    assert grown(scene).positions[:, 1].min() > terrain.water_level


def test_small_plants_keep_off_larger_ones_whichever_rule_placed_those(scene):
    own = grass(density=4, corners=np.divide(SQUARE, 2).tolist())
    wood = scatter(
        "Post", "Wood", corners=SQUARE, density=0.05, min_spacing=3, min_scale=1, max_scale=1
    )
    for rule in ("OWN", "ENGINE"):
        wood.rule, own.avoid_scatters = rule, True
        assert gaps(flat(grown(scene)), flat(grown(scene, "wood/"))).min() > 0.5
        own.avoid_scatters = False
        assert gaps(flat(grown(scene)), flat(grown(scene, "wood/"))).min() < 0.3


def test_species_mix_by_their_weights_evenly_or_in_patches(scene):
    own = grass()
    bpy.ops.fieldwalk.add_species(model=tuft("Flower").name, weight=3)

    def like_a_neighbour():
        placed = grown(scene)
        places, kinds = flat(placed)[:2000], np.array(placed.models)[:2000]
        closest = (gaps(places, places) + 99 * np.eye(2000)).argmin(axis=1)
        return np.mean(kinds == kinds[closest]), placed.models.count("flower") / len(placed)

    assert like_a_neighbour() == pytest.approx((0.75**2 + 0.25**2, 0.75), abs=0.04)
    own.clumping, own.clump_size = 1, 8
    alike, share = like_a_neighbour()
    assert alike > 0.92
    assert share == pytest.approx(0.75, abs=0.12)


@pytest.mark.parametrize("align", [0, 1])
def test_no_root_floats_and_they_lean_as_asked(scene, align):
    scene.fieldwalk_terrain.frequency = 0.04
    own = scatter("Post", density=0.1, align=align)
    world = world_of(scene)
    placed, mesh = everything(world), world.surfaces.terrain_mesh
    turns = np.arange(8) * math.tau / 8
    rim = 0.5 * np.stack([np.cos(turns), 0 * turns, np.sin(turns)])

    def hanging(placed):
        x, y, z = (placed.bases @ rim + placed.positions[..., None]).transpose(1, 0, 2)
        return (y - mesh.heights_at(x, z)).max(axis=1)

    assert hanging(placed).max() < 0.04
    assert hanging(placed).min() > -0.2
    leans = np.degrees(
        np.arccos(placed.bases[:, 1, 1] / np.linalg.norm(placed.bases[..., 1], axis=1) - 1e-9)
    )
    slopes = np.degrees(np.arctan(world.ground.slopes(*placed.positions[:, ::2].T)))
    assert np.median(np.abs(leans - align * slopes)) < 2
    own.sink = False
    assert hanging(grown(scene)).max() > (0.04 if align else 0.3)


def test_a_flat_stone_leans_with_the_ground_and_is_not_buried(scene):
    post("Stone", radius=1, height=0.1)
    scatter("Stone", density=0.05, min_scale=1, max_scale=1)
    world = world_of(scene)
    placed, mesh = everything(world), world.surfaces.terrain_mesh
    assert (world.ground.slopes(*placed.positions[:, ::2].T) > 0.05).mean() > 0.4  # It would sink.
    rim = np.array([(1, 0.1, 0), (-1, 0.1, 0), (0, 0.1, 1), (0, 0.1, -1)]).T
    x, y, z = (placed.bases @ rim + placed.positions[..., None]).transpose(1, 0, 2)
    assert ((y - mesh.heights_at(x, z)).min(axis=1) > 0).mean() > 0.9


def test_the_viewport_follows_the_first_scatter_to_name_a_layer(scene):
    own = grass()
    bpy.ops.fieldwalk.add_ground_layer(material="dirt")
    (planting := Planting()).read(scene)
    own.layer, planting.has_stale_rules = scene.fieldwalk_layers.layers[-1].name, True
    planting.read(scene)
    assert (planting.faults, list(planting.overviews)) == ({}, ["scatter"])


def test_an_edit_in_one_corner_moves_and_renames_nothing_elsewhere(scene):
    own = grass(min_spacing=0.6, corners=SQUARE)
    curve, before = bpy.context.object, grown(scene)
    curve.data.splines[0].points[0].co.xy = (-39, -36)
    bpy.ops.fieldwalk.paint_scatter(location=(-20, -20, 0), erase=True)
    add("cube", "Hut", (-10, -20, 0), size=6).scale.z = 9
    after = grown(scene)
    assert own.dabs
    assert rows(before, flat(before)[:, 1] < -10) != rows(after, flat(after)[:, 1] < -10)
    kept = rows(before, flat(before).min(axis=1) > -10)
    assert len(kept) > 1000
    assert kept == rows(after, flat(after).min(axis=1) > -10)


def test_masks_by_slope_height_region_and_layer(scene):
    own, ground = grass(sink=False), world_of(scene).ground
    middle = np.median(grown(scene).positions[:, 1])
    own.use_min_height, own.min_height = True, middle
    assert grown(scene).positions[:, 1].min() == pytest.approx(middle, abs=0.05)
    own.use_min_height, own.min_slope, own.max_slope = False, 0.05, 0.1
    slopes = np.arctan(ground.slopes(*grown(scene).positions[:, ::2].T))
    assert np.percentile(slopes, (2, 98)) == pytest.approx((0.05, 0.1), abs=0.01)
    own.min_slope = own.max_slope = 0

    bpy.ops.fieldwalk.add_region(location=(10, 10, 0), radius=8)
    region, own.region = bpy.context.object.fieldwalk_region, bpy.context.object
    assert 8 < np.linalg.norm(flat(grown(scene)) - 10, axis=1).max() <= 12
    own.invert_region = True
    assert np.linalg.norm(flat(grown(scene)) - 10, axis=1).min() >= 8

    bpy.data.materials.new("Moss")
    bpy.ops.fieldwalk.add_ground_layer(material="Moss")
    scene.fieldwalk_layers.layers[-1].everywhere = False
    own.region, own.area, own.layer, region.ground_layer = None, "LAYER", "Moss", "Moss"
    assert len(grown(scene)) > 200
    assert np.linalg.norm(flat(grown(scene)) - 10, axis=1).max() <= 12


def test_it_covers_a_meshs_floors_and_walls_but_no_underside(scene):
    scene.fieldwalk_terrain.use_terrain = False
    add("cube", "Tower", (100, 0, 5), size=10)
    own = grass(surface="Tower", density=4, align=1)
    assert np.unique(grown(scene).positions[:, 1]).tolist() == [10]
    assert len(grown(scene)) == 400
    own.max_slope = 0
    placed = grown(scene)
    offsets = placed.positions - (100, 5, 0)
    assert len(placed) == pytest.approx(2000, abs=5)
    assert np.abs(offsets).max(axis=1) == pytest.approx(5, abs=1e-3)
    ups = placed.bases[..., 1] / np.linalg.norm(placed.bases[..., 1], axis=1, keepdims=True)
    assert (ups * offsets).sum(axis=1) == pytest.approx(5, abs=1e-2)


def test_the_brush_paints_thins_and_erases(scene):
    own = grass(density=8, brush_radius=12)

    def density_at(x, y):
        return (
            np.count_nonzero(np.linalg.norm(flat(grown(scene)) - (x, y), axis=1) < 4) / 16 / math.pi
        )

    bpy.ops.fieldwalk.paint_scatter(location=(10, 10, 0))
    assert (density_at(10, 10), density_at(-20, -20)) == pytest.approx((8, 0), abs=0.4)
    own.brush_density = 0.25
    bpy.ops.fieldwalk.paint_scatter(location=(-20, -20, 0))
    assert density_at(-20, -20) == pytest.approx(2, abs=0.5)
    bpy.ops.fieldwalk.paint_scatter(location=(10, 10, 0), erase=True)
    assert density_at(10, 10) == 0
    bpy.ops.fieldwalk.reset_scatter(what="PAINT")
    assert density_at(10, 10) == pytest.approx(8, abs=0.4)


def test_one_instance_is_removed_or_made_a_prop(scene):
    bpy.data.objects["Post"].scale = (1, 1, 2)
    scatter("Post", density=0.01, min_spacing=6, align=1)
    before, space = grown(scene), Space.of(scene)
    for row, action in enumerate(("REMOVE", "PROP")):
        location = space.location(before.positions[row] + 0.3)
        bpy.ops.fieldwalk.pick_scatter_instance(action=action, location=location)
    after = grown(scene)
    assert after.ids == before.ids[2:]
    assert np.array_equal(after.positions, before.positions[2:])
    prop = grown(scene, "post")
    assert prop.positions == pytest.approx(before.positions[1:2], abs=1e-3)
    assert prop.bases[0] == pytest.approx(before.bases[1] * (1, 2, 1), abs=1e-3)
    with pytest.raises(RuntimeError, match="no instance within 5 m"):
        bpy.ops.fieldwalk.pick_scatter_instance(location=(900, 0, 0))
    bpy.ops.fieldwalk.reset_scatter(what="REMOVED")
    assert before.ids[0] in grown(scene).ids


@pytest.mark.parametrize("metres", [1, 0.01])
def test_it_survives_saving_and_importing(scene, tmp_path, metres):
    scene.unit_settings.scale_length = metres
    scatter(
        "Post", "Wood", corners=SQUARE, clumping=0.5, max_slope=0.5, density=20 * (metres < 1) + 0.1
    )
    bpy.context.object["biome"] = "bog"
    bpy.ops.fieldwalk.paint_scatter(location=(9, 9, 0), erase=True)
    grass(density=3).species[0].draw_distance = 25 / metres
    loaded = read_scene(scene)
    assert not [it for it in loaded.problems if it.severity == "error"]
    placed = everything(world_of(scene))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert imported(loaded).level.instance_sets == loaded.level.instance_sets
    assert everything(world_of(bpy.context.scene)).positions == pytest.approx(
        placed.positions, abs=2e-3
    )
    assert read_scene(open_blend(tmp_path / "a.blend")).level == loaded.level
    assert drawn_matrices()


def test_the_viewport_shows_a_small_scatter_whole_and_a_large_one_thinned_with_distance(scene):
    own = grass()
    preview.refresh(scene, (0, 2, 0))

    def shown():
        return np.array([matrix[:2, 3] for _, matrix in drawn_matrices()])

    assert np.sort(shown(), axis=0) == pytest.approx(np.sort(flat(grown(scene)), axis=0), abs=1e-3)
    own.density = 30
    preview.refresh(scene, (-30, world_of(scene).ground.height(-30, 30) + 2, 30))
    places = shown()
    near, far = (np.count_nonzero(np.abs(places - at).max(axis=1) < 3) for at in (-30, 30))
    assert 15_000 < len(places) < 40_000
    assert near == pytest.approx(36 * 30, rel=0.05)
    assert 0 < far < near / 10
    bpy.data.objects.remove(bpy.data.objects["Scatter"])
    preview.refresh(scene)
    assert not drawn_matrices()


def test_the_viewport_shows_baked_levels_far_off(scene):
    ball = add("ico_sphere", "Ball", subdivisions=4)
    bpy.ops.fieldwalk.generate_lods(ratios="0.1", distances="25", quality="FAST")
    ball.hide_render = True
    scatter("Ball", density=0.01, min_scale=1, max_scale=1)
    bpy.ops.fieldwalk.bake_lods()
    preview.refresh(scene, (0, 0, 0))
    depsgraph = bpy.context.evaluated_depsgraph_get()
    seen = {
        (it.matrix_world.translation.length < 25, len(it.object.data.polygons) > 200)
        for it in depsgraph.object_instances
        if it.is_instance
    }
    assert seen == {(True, True), (False, False)}
    select(bpy.data.objects["Scatter"])
    bpy.ops.object.delete()
    preview.refresh(scene)
    assert not [obj for obj in bpy.data.objects if obj.name.startswith(".Scatter")]


@pytest.mark.parametrize(
    ("settings", "severity", "words"),
    [
        ({"density": 9000, "min_spacing": 0, "area": "CURVE"}, "error", "three points"),
        ({"density": 1e9}, "error", "density"),
        ({"area": "MESH"}, "error", "no surface"),
        ({"layer": "lava"}, "error", 'no ground layer "lava"'),
        ({"use_min_height": True, "min_height": 900}, "warning", "because of its heights"),
        ({"min_slope": 0.5, "max_slope": 0.2}, "warning", "Min Slope is above its Max"),
        ({"painted_only": True}, "warning", "nothing is painted"),
    ],
)
def test_a_bad_scatter_is_named(scene, settings, severity, words):
    own = grass()
    for name, value in settings.items():
        setattr(own, name, value)
    (problem,) = read_scene(scene).problems
    assert (problem.place, problem.severity) == ("Scatter", severity)
    assert words in str(problem)
    preview.refresh(scene)


def test_too_many_places_are_refused_at_once(scene):
    scene.fieldwalk_terrain.width = scene.fieldwalk_terrain.depth = 900
    own = grass(density=200)
    own.density = float(
        re.match(r"Lower its density to ([\d.]+)", read_scene(scene).problems[0].cure)[1]
    )
    assert own.density > 50
    assert not read_scene(scene).problems
