"""Grass, gravel and simple trees are walked through, however they were made."""

from itertools import pairwise

import bpy
import bmesh
import numpy as np
import pytest

from blender_addon.core.conversion import read_scene
from tests.support.scenes.props import add, gather, imported, instance
from tests.support.scenes.solids import (
    UPRIGHT,
    box_sides,
    instanced,
    quad,
    sheets,
    solid_copies,
    solid_corners,
)

pytestmark = pytest.mark.usefixtures("empty_scene")
GRID = np.array([(x, y, 0) for x in range(8) for y in range(8)], float)


def faces(name, polygons, *, welded=False):
    made = bmesh.new()
    for polygon in polygons:
        made.faces.new([made.verts.new(point) for point in polygon])
    if welded:
        bmesh.ops.remove_doubles(made, verts=made.verts, dist=1e-4)
    made.to_mesh(mesh := bpy.data.meshes.new(name))
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def spun(polygons, count, whole=2 * np.pi):
    turns = [(np.cos(it), np.sin(it)) for it in np.arange(count) * whole / count]
    return [np.array(it) @ [(c, s, 0), (-s, c, 0), (0, 0, 1)] for c, s in turns for it in polygons]


def card(width, height, x=0.0, y=0.0):
    return quad((x, y, height / 2), (width, height), (UPRIGHT, 0, 0))


def strip(width, height, bend):
    rungs = [(bend * t * t + 0.02, height * t) for t in np.linspace(0, 1, 5)]
    return [
        [(-width / 2, *a), (width / 2, *a), (width / 2, *b), (-width / 2, *b)]
        for a, b in pairwise(rungs)
    ]


def cone(radius, height, x=0.0):
    side = [(radius, -radius, 0), (radius, radius, 0), (0, 0, height)]
    return [it + np.array([x, 0, 0]) for it in spun([side], 4)]


def tufts(h):
    return {
        "two": spun([card(h, h)], 2, np.pi),
        "three": spun([card(0.6, h)], 3, np.pi),
        "halves": spun([card(h / 2, h, h / 4)], 4),
        "sixths": spun([card(h / 2, h, h / 4)], 6),
        "hash": spun([card(h, h, y=h / 8)], 3),
        "blade": [[(-0.04, 0, 0), (0.04, 0, 0), (0, 0, h)]],
        "strip": strip(0.06, h, h / 3),
        "strips": spun(strip(0.03, h, h / 2), 7),
        "fan": spun([[(0, 0, 0), (h / 2, -0.06, h), (h / 2, 0.06, h)]], 6),
        "cone": cone(0.004, h),
        "cones": spun(cone(0.03, h, 0.2), 5),
    }


def cards(h):
    return {
        "quad": [card(h, h)],
        "narrow": [card(0.1, h)],
        "triangle": [[(-h / 2, 0, 0), (h / 2, 0, 0), (0, 0, h)]],
        "bent": strip(h, h, h / 5),
    }


def strewn(count, reach=3.0, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(-1, 1, (2, count, 3)) * [[[reach, reach, 0]], [[0, 0, np.pi]]]


@pytest.mark.parametrize(("height", "welded"), [(0.5, False), (0.8, True), (1.5, False)])
def test_instanced_plants_are_not_solid(height, welded):
    for seed, (name, polygons) in enumerate((tufts(height) | cards(height)).items()):
        instanced(faces(name, polygons, welded=welded), *strewn(60, seed=seed))
    assert solid_copies() == {}


def test_tufts_on_the_vertices_of_a_grid_are_not_solid():
    for name, polygons in tufts(1.0).items():
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=5, y_subdivisions=5, size=4)
        bpy.context.object.instance_type = "VERTS"
        faces(name, polygons).parent = bpy.context.object
    assert [it for it in solid_corners() if "/" in it] == []
    assert len(read_scene(bpy.context.scene).level.placements) >= 36 * len(tufts(1.0))


@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 2, 0)])
def test_hair_of_tufts_is_not_solid_whether_modelled_along_z_or_y(axes):
    for name in ("two", "halves", "fan", "cone"):
        source = faces(name, [np.array(it)[:, axes] for it in tufts(1.0)[name]])
        lawn = add("plane", f"Lawn of {name}", size=6)
        hair = lawn.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
        hair.type, hair.render_type, hair.instance_object = "HAIR", "OBJECT", source
        hair.count, hair.hair_length, hair.particle_size = 30, 1, 1
    assert len(read_scene(bpy.context.scene).level.placements) > 120
    assert [it for it in solid_corners() if "/" in it] == []


def test_scattered_plants_are_not_solid(level_scene):
    for name in ("halves", "quad", "fan"):
        obj = faces(name, (tufts(1.1) | cards(1.1))[name])
        bpy.ops.object.select_all(action="DESELECT")
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj
        bpy.ops.fieldwalk.add_scatter()
    assert sorted(solid_corners()) == ["fan", "halves", "quad"]


def test_low_things_that_were_built_stay_solid():
    places, turns = strewn(64, 8)
    line = np.arange(64)[:, None] * [1.0, 0, 0]
    bend = np.arange(64) / 20
    arc = np.column_stack([np.cos(bend), np.sin(bend), 0 * bend]) * 20
    at_random = {
        "post": box_sides((0, 0, 0.5), (0.08, 0.08, 1)),
        "tube": box_sides((0, 0, 0.5), (0.1, 0.1, 1))[:4],
        "plank": box_sides((0, 0, 0.6), (0.15, 0.02, 1.2)),
        "corner": [card(1, 1, 0.5), card(1, 1, 0.5)[:, (1, 0, 2)]],
        "pen": spun([card(0.9, 1, y=0.5)], 4),
        "step": [card(1, 0.18), quad((0, 0.15, 0.18), (1, 0.3))],
        "tent": cone(0.6, 1),
        "slab": [quad((0, 0, 0), (0.9, 0.9))],
        "screen": spun([card(2, 2.5, 1)], 4),
    }
    for name, polygons in at_random.items():
        instanced(faces(name, polygons, welded=True), places, turns)
    instanced(faces("fence", [card(1, 1.1)]), line)
    instanced(faces("curve", [card(0.9, 1)]), arc, np.outer(bend + UPRIGHT, (0, 0, 1)))
    instanced(faces("hurdle", [card(1, 0.9)]), line[:, (1, 0, 2)] * 3)
    instanced(faces("maze", [card(1, 1.2, 0.5)]), GRID, np.round(turns / UPRIGHT) * UPRIGHT)
    assert solid_copies() == dict.fromkeys([*at_random, "fence", "curve", "hurdle", "maze"], 64)


@pytest.mark.parametrize(("radius", "count"), [(0.18, 180), (0.12, 2000)])
def test_gravel_is_solid_only_where_it_is_the_floor(radius, count):
    pebble = add("ico_sphere", "Pebble", radius=radius, subdivisions=1)
    sheets("Floor", [quad((50, 0, 0), (120, 20))])
    patches = {"Sparse": (40, 0), "Dense": (count, 88), "Bridge": (2000, 200), "Bare": (20, 300)}
    for name, (number, x) in patches.items():
        places, turns = strewn(number)
        instanced(pebble, places + np.array([x, 0, 0]), turns).name = f"{name} Copies"
    instanced(pebble, GRID * 2 * radius + (30, 0, 0)).name = "Cobbles Copies"
    assert solid_copies() == {"floor": 1, "bridge": 2000, "cobbles": 64}
    loaded = read_scene(bpy.context.scene)
    assert loaded.level.models["pebble"] == loaded.level.models["pebble-solid"]
    assert imported(loaded).level == loaded.level


def leaves_of(count, sizes, seed):
    random = np.random.default_rng(seed)
    places = random.uniform(-1.2, 1.2, (count, 3)) + np.array([0, 0, 3.2])
    return zip(
        places, random.uniform(*sizes, count), random.uniform(0, 6.3, (count, 3)), strict=True
    )


@pytest.mark.parametrize("sizes", [(0.3, 0.3), (0.8, 0.8), (1.5, 1.5), (0.3, 1.5)])
def test_joined_trees_of_plain_quads_collide_by_their_trunks(sizes):
    for seed, count in enumerate(3 * (3, 5, 8, 20, 60, 300)):
        crown = [quad(at, (size, size), turn) for at, size, turn in leaves_of(count, sizes, seed)]
        sheets(f"Tree {seed} of {count}", box_sides((0, 0, 1.5), (0.4, 0.4, 3)) + crown)
    found = {name: len(corners) for name, corners in solid_corners().items()}
    assert (len(found), {name: it for name, it in found.items() if it != 12}) == (18, {})


@pytest.mark.parametrize("count", [4, 20, 120])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_leaves_that_are_children_of_a_trunk_are_not_solid(count, is_scaled):
    trunk = add("cylinder", "Trunk", radius=0.2, depth=3)
    sheets("Floor", [quad((0, 0, 0))]).scale = (30, 30, 1)
    sheets("Ramp", [quad((9, 0, 0.3), (1, 1.4), (0.4, 0, 0))])
    sheets("Deck", [quad((0, 0, 3), (1.5, 1.5))])
    for at, size, turn in leaves_of(count, (0.3, 1.5), count):
        leaf = sheets("Leaf", [quad((0, 0, 0), (1, 1) if is_scaled else (size, size))])
        leaf.parent, leaf.location, leaf.rotation_euler = trunk, at, turn
        leaf.scale = (size if is_scaled else 1,) * 3
    assert sorted(solid_corners()) == ["deck", "floor", "ramp", "trunk"]
    if count == 4:
        loaded = read_scene(bpy.context.scene)
        assert imported(loaded).level == loaded.level


def test_an_instanced_tree_of_separate_leaves_collides_by_its_trunk():
    parts = [quad(at, (size, size), turn) for at, size, turn in leaves_of(15, (0.3, 1.5), 1)]
    tree = gather(
        "Tree", add("cylinder", "Trunk", radius=0.2), *(sheets("L", [it]) for it in parts)
    )
    for number in range(3):
        instance(tree, f"Oak {number}").location = 10 + 10 * number, 0, 0
    assert {len(corners) for corners in solid_corners().values()} == {124}


def test_a_second_model_id_keeps_the_lods_through_import(level_scene):
    pebble = add("ico_sphere", "Pebble", radius=0.12, subdivisions=3)
    bpy.ops.fieldwalk.generate_lods(ratios="0.5")
    instanced(pebble, *strewn(40))
    instanced(pebble, GRID * 0.24 + (8, 0, 0))
    loaded = read_scene(level_scene)
    assert [len(loaded.level.models[it].urls) for it in ("pebble", "pebble-solid")] == [2, 2]
    assert imported(loaded).level == loaded.level
