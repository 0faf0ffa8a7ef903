"""What is solid with no set-up: surfaces, but not leaves, grass or pebbles."""

import bpy
import numpy as np
import pytest

from blender_addon.core.conversion import read_scene
from blender_addon.models.solids import triangles
from blender_addon.objects.scatter.ready import plants
from engine_runtime.world import World
from tests.support.scenes.props import add, gather, imported, instance, linked_copy
from tests.support.scenes.solids import (
    UPRIGHT,
    bounds,
    box_sides,
    crown,
    instanced,
    quad,
    sheets,
    solid_copies,
    solid_corners,
)

pytestmark = pytest.mark.usefixtures("empty_scene")
TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
GRID = [(x, y) for x in range(8) for y in range(8)]


def ring(radius, turn, height):
    return np.array([radius * np.cos(turn), radius * np.sin(turn), height])


BUILT = {
    "tiles": [quad((x / 2, y / 2, 0), (0.48, 0.48)) for x, y in GRID],
    "uneven tiles": [quad((x, y, 0), (0.7, 0.7), (0.1 * np.sin(x * y), 0.05, x)) for x, y in GRID],
    "treads": [quad(ring(1, turn, turn / 2), (1, 0.3), (0, 0, turn)) for turn in TURNS],
    "ramp": [quad((0, n * 0.3, n * 0.12), (1, 0.25), (0.38, 0, 0)) for n in range(20)],
    "switchback": [quad((n % 2, 0, n), (0.9, 3), (0.35 * (-1) ** n, 0, 0)) for n in range(8)],
    "paddock": [quad(ring(4, it, 0.6), (1, 1.2), (UPRIGHT, 0, it + UPRIGHT)) for it in TURNS],
    "cage": [quad(ring(1, it, 1), (1.1, 2), (UPRIGHT, 0, it + UPRIGHT)) for it in TURNS[::4]],
    "panes": [quad((x / 3, 0, y / 3), (0.3, 0.3), (UPRIGHT, 0, 0)) for x, y in GRID],
    "crates": [side for x, y in GRID for side in box_sides((x, y, 0), (0.3, 0.3, 0.3))],
    "shingles": [
        quad((x / 3, side * (y + 0.5) / 4, -y / 6), (0.3, 0.3), (-0.6 * side, 0, 0))
        for x, y in GRID
        for side in (-1, 1)
    ],
}


@pytest.mark.parametrize("cut_out", [False, True])
def test_loose_sheets_that_were_built_stay_solid(cut_out):
    for name, quads in BUILT.items():
        sheets(name, quads, cut_out=cut_out)
    found = {name: len(corners) for name, corners in solid_corners().items()}
    assert found == {name.replace(" ", "-"): 2 * len(quads) for name, quads in BUILT.items()}


@pytest.mark.parametrize(
    ("cut_out", "size"), [(False, 0.1), (False, 0.5), (True, 0.3), (True, 1.5)]
)
def test_trees_joined_with_buildings_collide_by_their_trunks(cut_out, size):
    solid = box_sides((0, -20, 1), (0.4, 0.4, 2))
    for number, quads in enumerate(BUILT.values()):
        solid += [it + np.array([12 * number, 0, 0]) for it in quads]
    leaves = [it for n in range(4) for it in crown(np.array([9 * n, -20, 4]), size=size, seed=n)]
    sheets("Village", solid + leaves, cut_out=cut_out)
    corners = solid_corners()["village"]
    is_in_a_crown = (corners[:, 0, 1] < -15) & (corners[..., 2].max(axis=1) > 2.001)
    assert (~is_in_a_crown).sum() >= 2 * len(solid)
    assert is_in_a_crown.sum() == 0


def test_bushes_and_tufts_of_cards_are_not_solid_unless_told():
    sheets("Bush", crown(np.zeros(3), 12, 0.8, 0.4), cut_out=True)
    for count in (2, 3):
        cards = [quad((0, 0, 0.5), turn=(UPRIGHT, 0, np.pi * n / count)) for n in range(count)]
        tuft = sheets("Tuft", cards, cut_out=True)
    assert solid_corners() == {}
    loaded = read_scene(bpy.context.scene)
    tuft.data.fieldwalk_model.collision = "MESH"
    assert [len(it) for it in solid_corners().values()] == [6]
    tuft.data.fieldwalk_model.collision = "AUTO"
    assert imported(loaded).level == loaded.level


def test_cards_are_judged_at_the_size_they_are_placed():
    sheets("Small", np.array(crown(np.zeros(3))) * 100).scale = (0.01,) * 3
    sheets("Platforms", crown(np.zeros(3))).scale = (10,) * 3
    assert list(solid_corners()) == ["platforms"]


def test_triangles_with_no_area_are_dropped():
    sheets("Floor", [quad((0, 0, 0)), quad((9, 9, 9), (1, 0))])
    sheets("Line", [quad((0, 0, 0), (1, 0))])
    (corners,) = solid_corners().values()
    assert (len(corners), bounds(corners)) == (2, [[-0.5, -0.5, 0], [0.5, 0.5, 0]])


def test_instanced_building_parts_stay_solid():
    grid = np.array([(x, y, 0) for x, y in GRID])
    instanced(add("plane", "Tile", size=0.3), grid * 0.3)
    instanced(add("cube", "Paver", size=1), grid, scales=[(0.2, 0.1, 0.05)] * 64)
    instanced(add("ico_sphere", "Cobble", radius=0.1), grid * 0.2)
    instanced(sheets("Step", box_sides((0, 0, 0), (1, 0.3, 0.15))), grid)
    instanced(add("cylinder", "Post", radius=0.03, depth=1), grid)
    panel = sheets("Panel", [quad((0, 0, 0), turn=(UPRIGHT, 0, 0))], cut_out=True)
    instanced(panel, [ring(4, it, 0) for it in TURNS], [(0, 0, it + UPRIGHT) for it in TURNS])
    instanced(
        sheets("Pane", [quad((0, 0, 0), (0.3, 0.3), (UPRIGHT, 0, 0))]), grid[:, (0, 2, 1)] / 3
    )
    instanced(add("plane", "Tread", size=0.3), (grid + grid[:, (2, 2, 1)] / 2) * 0.3)
    expected = dict.fromkeys(("tile", "pane", "tread", "paver", "cobble", "step", "post"), 64) | {
        "panel": 24
    }
    assert solid_copies() == expected


def test_instanced_grass_leaves_and_pebbles_are_not_solid_but_a_boulder_is():
    random = np.random.default_rng(1)
    places, turns = random.uniform(-1, 1, (2, 100, 3)) * [[[3, 3, 0]], [[0, 0, 3]]]
    instanced(add("ico_sphere", "Rock", radius=0.1), places, turns, [1] * 99 + [8])
    instanced(add("cone", "Blade", vertices=3, radius1=0.02, depth=0.6), places, turns)
    instanced(bpy.data.objects.new("Poppies", plants.flowers("Poppies", 1, "#ff0000")), places)
    instanced(
        sheets("Card", [quad((0, 0, 0), (0.4, 0.4), (UPRIGHT, 0, 0))], cut_out=True), places, turns
    )
    instanced(add("plane", "Leaf", size=0.25), *random.uniform(-1, 1, (2, 100, 3)) * [[[1]], [[3]]])
    instanced(add("plane", "Level Leaf", size=0.25), random.uniform(-1, 1, (100, 3)))
    assert solid_copies() == {"rock": 1}


def test_scattered_pebbles_are_not_solid_and_one_placed_by_hand_is(level_scene):
    add("ico_sphere", "Pebble", radius=0.1)
    bpy.ops.fieldwalk.add_scatter()
    loaded = read_scene(level_scene)
    assert len(World(loaded.level, loaded.assets).instances) > 10
    assert list(solid_corners(loaded)) == ["pebble"]


def test_many_linked_duplicates_of_a_pebble_are_not_solid():
    pebble, brick = add("ico_sphere", "Pebble", radius=0.1), add("cube", "Brick", size=0.2)
    for x, y in GRID:
        assert x or y != 3 or len(solid_corners()) == 8
        linked_copy(pebble, "Pebble", (x, y, 0))
        linked_copy(brick, "Brick", (x, y, 0))
    assert {identifier[:5] for identifier in solid_corners()} == {"brick"}


def test_collision_is_built_once_and_is_the_same_each_time(empty_scene):
    add("monkey", "Head")
    add("torus", "Ring").data.fieldwalk_model.collision = "CONVEX"

    def files():
        loaded = read_scene(empty_scene)
        return {
            it.url: loaded.assets.read(it.url) for it in loaded.level.mesh_collision.meshes.values()
        }

    triangles.forget()
    first, built = files(), list(triangles._remembered.values())
    assert files() == first
    assert list(map(id, triangles._remembered.values())) == list(map(id, built))
    triangles.forget()
    assert files() == first


def test_a_whole_tree_of_instanced_cards_collides_by_its_trunk():
    leaf, random = add("plane", "Leaf", size=0.3), np.random.default_rng(2)
    instanced(leaf, *random.uniform(-1, 1, (2, 80, 3)) * [[[1]], [[3]]])
    tree = gather("Tree", add("cube", "Trunk", size=0.4), bpy.data.objects["Leaf Copies"])
    tree.fieldwalk_model.is_whole = True
    instance(tree, "Oak")
    assert {key: len(corners) for key, corners in solid_corners().items()} == {"oak": 12}
