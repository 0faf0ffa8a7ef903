"""The mesh walker and the engine's walker, given the same keys, end in the same place."""

import math
from itertools import pairwise

import bpy
import numpy as np
import pytest

from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level.environment import Environment, Terrain
from exporters.jgengine import JGENGINE
from tests.support.levels.mesh_courses import box, course, hold, profile, ramp, stairs, start_at

pytestmark = pytest.mark.slow

GROUND = Environment(terrain=Terrain())


def both(parts, degrees=0.0, positions=((0, 0, 0),)):
    """The level by its meshes and by its boxes, and its turn."""
    turn = upright_bases(math.radians(degrees))[0]
    places, bases = np.array(positions) @ turn.T, [turn] * len(positions)
    modelled = course(*parts, positions=places, bases=bases, environment=GROUND)
    compiled = JGENGINE.compile(modelled)
    assert not compiled.problems
    return modelled, compiled, turn


def tracks(levels, ticks, *held, start=(0, 0, 0)):
    """Of each walker along the course's own +Z, in the course's own axes."""
    *loaded, turn = levels
    heading = math.atan2(turn[0, 2], turn[2, 2])
    games = [start_at(level, tuple(turn @ start), heading) for level in loaded]
    assert [isinstance(game.state.world.solids, BoxSolids) for game in games] == [False, True]
    return [hold(game, ticks, "moveForward", *held)[:, :3] @ turn for game in games]


def door(thickness, width=0.8, left=2.0, arch=0.0):
    half, back = width / 2, 2 + thickness
    parts = [box((-left, 0, 2), (-half, 3, back)), box((half, 0, 2), (2, 3, back))]
    for one, other in pairwise(np.linspace(-half, half, 9 if arch else 2)):
        rise = arch * math.sqrt(half**2 - ((one + other) / 2) ** 2)
        parts.append(box((one, 2 + rise, 2), (other, 3, back)))
    return parts


def screw(steps, rings, thickness):
    """Two turns of 3.2 m, as Blender's modifiers make them."""
    mesh = bpy.data.meshes.new("Ramp")
    points = [(far, 0, 0) for far in np.linspace(0.15, 1.4, rings + 1)]
    mesh.from_pydata(points, list(pairwise(range(rings + 1))), [])
    spiral = bpy.data.objects.new("Ramp", mesh)
    bpy.context.scene.collection.objects.link(spiral)
    turns = spiral.modifiers.new("Screw", "SCREW")
    turns.screw_offset, turns.iterations, turns.steps = 3.2, 2, steps
    turns.render_steps = steps
    spiral.modifiers.new("Solidify", "SOLIDIFY").thickness = thickness
    made = spiral.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    corners = np.array([[made.vertices[n].co for n in own.vertices] for own in made.loop_triangles])
    return corners[..., (0, 2, 1)] * (1, 1, -1)


@pytest.mark.parametrize("shape", [(24, 1, 0.1), (16, 1, 0.2), (48, 6, 0.1)])
def test_a_spiral_ramp_is_climbed_though_its_inside_is_steep(shape, empty_scene):
    _, compiled, _ = both([screw(*shape)])
    for radius in (0.6, 0.9, 1.1):
        game = start_at(compiled, (radius, 0, 0.5))
        player, highest = game.state.player, 0
        for _ in range(260):
            inwards = 3 * (math.hypot(player.x, player.z) - radius) + 0.15
            game.state.heading = math.atan2(player.x, player.z) + math.pi / 2 + inwards
            game.tick(["moveForward"])
            highest = max(highest, player.y)
        assert highest > 6.2, radius


@pytest.mark.parametrize("degrees", [0, 90, 210])
@pytest.mark.parametrize(
    ("piece", "rise", "setback"),
    [((0.12, 0.04), 0.3, 0), ((0.03, 0.3), 0.35, 0), ((0.3, 1), 0.3, 0.04), ((0.9, 1), 0.9, 0)],
    ids=["planks", "shelves", "courses", "crates"],
)
def test_a_stack_of_objects_is_no_ladder(piece, rise, setback, degrees):
    places = [(0, rise * n, 1 + setback * n) for n in range(1, 9)]
    levels = both([box((-2, -piece[0], 0), (2, 0, piece[1]))], degrees, places)
    assert max(track[:, 1].max() for track in tracks(levels, 40)) < 0.41
    assert tracks(levels, 100, "jump")[1][:, 1].max() < 1.5


@pytest.mark.parametrize(("rise", "run"), [(0.15, 0.02), (0.15, 0.05), (0.3, 0.05), (0.3, 0.1)])
def test_a_stepped_wall_is_no_ladder(rise, run):
    levels = both([stairs(rise, run, 12, start=1)])
    assert max(track[-1, 1] for track in tracks(levels, 60)) < 0.6


def test_a_doorway_in_a_wall_of_blocks_stays_open():
    places = [(x, 0.3 * n, 2) for n in range(10) for x in range(-2, 3) if x or n > 6]
    levels = both([box((-0.5, 0, 0), (0.5, 0.3, 0.3))], positions=places)
    assert tracks(levels, 70)[1][-1] == pytest.approx((0, 0, 3.9), abs=0.2)
    assert tracks(levels, 70, start=(1.5, 0, 0))[1][-1] == pytest.approx((1.5, 0, 1.7), abs=0.01)


def test_a_narrow_doorway_is_walked_dead_straight_at_any_turn():
    chance = np.random.default_rng(1)
    for degrees in [*chance.uniform(30, 60, 20), *chance.uniform(0.2, 1.2, 6)]:
        _, compiled, turn = both(
            door(chance.uniform(0.25, 0.7), left=chance.uniform(1, 2)), degrees
        )
        game = start_at(compiled, tuple(turn @ (0, 0, 1.2)), math.radians(degrees))
        track = hold(game, 45, "moveForward")[:, :3] @ turn
        assert track[-1, 2] > 3.2 and np.abs(track[:, 0]).max() < 1e-6, degrees


def architecture(kind, between):
    if kind == "door":
        return door(between(0.05, 0.6), between(0.8, 1.2), between(1, 2))
    if kind == "arch":
        return door(between(0.2, 1), between(0.9, 2), arch=between(0.3, 1))
    if kind == "corridor":
        half = between(0.45, 0.8)
        return [box((x, 0, 2), (x + 0.2, 2.5, 5)) for x in (-half - 0.2, half)]
    narrow = between(0.25, 0.6), 1, 1
    if kind == "ramp":
        return [ramp(between(8, 43), between(0.4, 1.5)).clip(max=9) * narrow]
    rise, run = between(0.1, 0.25), between(0.22, 0.4)
    if kind == "stairs":
        return [stairs(rise, run, 8).clip(max=9) * narrow]
    treads = [profile([(2 + n * run, rise), (2.03 + (n + 1) * run, rise)]) for n in range(8)]
    treads.append(profile([(2 + 8 * run, rise), (9, rise)]))
    return [tread * narrow + (0, n * rise, 0) for n, tread in enumerate(treads)]


@pytest.mark.parametrize("kind", ["door", "arch", "corridor", "ramp", "stairs", "open stairs"])
def test_both_walkers_end_together_on_ordinary_architecture(kind):
    chance = np.random.default_rng(2)
    for number in range(5):
        levels = both(architecture(kind, chance.uniform), chance.uniform(0, 360))
        modelled, fitted = tracks(levels, 110, start=(0, 0, 1))
        assert modelled[-1, 2] > 5, number
        assert math.dist(modelled[-1], fitted[-1]) < 0.4, number
