"""The engine's own walker, on the boxes that are fitted to meshes."""

import math
from dataclasses import replace

import numpy as np
import pytest

from engine_runtime.box_fitting import mesh, model
from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import marker_placements
from engine_runtime.level.collision import CollisionMesh
from engine_runtime.level.document import Marker, SceneDocument, Xyz
from engine_runtime.level.environment import Environment, Terrain
from engine_runtime.level.models import Box
from engine_runtime.level.scene_document import read_document
from engine_runtime.records import decode
from engine_runtime.storage import load_level
from engine_runtime.world import World
from exporters.checks import check_level
from exporters.export import export_level
from exporters.jgengine import JGENGINE
from exporters.registry import GLTF
from tests.support.levels.mesh_courses import (
    box,
    course,
    floor,
    hold,
    profile,
    quad,
    ramp,
    spiral,
    stairs,
    start_at,
    subdivided,
)
from tests.support.levels.play_levels import cone_glb
from tests.support.outside import run_node

pytestmark = pytest.mark.slow

TURNS = (0, 8, 30, 45, 242)
GROUND = Environment(terrain=Terrain())


def turn(degrees):
    return upright_bases(math.radians(degrees))[0]


def fitted(*parts, basis=None, **options):
    bases = {} if basis is None else {"bases": [basis]}
    return JGENGINE.compile(course(*parts, **bases, **options))


def boxes_of(loaded):
    return list(World(loaded.level, loaded.assets).solids)


def walk(loaded, start, ticks, *held, degrees=0, back=False):
    """Along the course's own +Z. Gives the feet's track in the course's own axes."""
    heading = math.radians(degrees + 180 * back)
    game = start_at(loaded, tuple(turn(degrees) @ start), heading)
    assert isinstance(game.state.world.solids, BoxSolids)
    track = hold(game, ticks, "moveForward", *held)
    track[:, :3] = track[:, :3] @ turn(degrees)
    return track


def wall(left, right, bottom, top, thickness, z=3.0):
    if thickness:
        return box((left, bottom, z), (right, top, z + thickness))
    return quad((left, bottom, z), (left, top, z), (right, top, z), (right, bottom, z))


def doorway(thickness):
    spans = (-5, -0.4, 0, 3), (0.4, 5, 0, 3), (-0.4, 0.4, 2, 3)
    return np.concatenate([wall(*span, thickness) for span in spans])


def room(half=4.0):
    sides = [wall(-half, half + 0.2, 0, 3, 0.2, half) @ turn(90 * n).T for n in range(4)]
    return np.concatenate([*sides, box((-half, -0.2, -half), (half, 0, half))])


def narrow(corners):
    return corners.clip(max=13) * (0.4, 1, 1)


def spawn_at(point):
    return SceneDocument(markers=(Marker(id="spawn", kind="player_spawn", position=Xyz.of(point)),))


def with_ids(loaded, ids):
    placements = replace(loaded.level.placements, ids=tuple(ids))
    return replace(loaded, level=replace(loaded.level, placements=placements))


@pytest.mark.parametrize("degrees", TURNS)
@pytest.mark.parametrize("thickness", [0, 0.2, 0.6])
def test_a_doorway_is_open_and_its_wall_is_not(degrees, thickness):
    loaded = fitted(floor(6), doorway(thickness), basis=turn(degrees))
    through = walk(loaded, (0, 0, 1), 70, degrees=degrees)
    assert through[-1, 2] > 4.5
    assert np.abs(through[:, 1]).max() < 0.03
    for x in (-2.6, 2.5):
        assert walk(loaded, (x, 0, 2), 25, "sprint", degrees=degrees)[:, 2].max() < 3


@pytest.mark.parametrize("degrees", TURNS)
@pytest.mark.parametrize("thickness", [0, 0.3])
def test_walls_that_are_placed_apart_leave_their_gap_and_no_other(degrees, thickness):
    places = np.array([(-2.4, 0, 0), (2.4, 0, 0), (6.4, 0, 0)]) @ turn(degrees).T
    piece = wall(-2, 2, 0, 3, thickness)
    loaded = fitted(piece, positions=places, bases=[turn(degrees)] * 3, environment=GROUND)
    assert walk(loaded, (0, 0, 1), 70, degrees=degrees)[-1, 2] > 4.5
    for x in np.arange(4, 4.9, 0.2):
        assert walk(loaded, (x, 0, 2.3), 25, degrees=degrees)[:, 2].max() < 3


@pytest.mark.parametrize(
    "basis",
    [np.diag([-1, 1, 1]), np.diag([2, 1.5, 0.5]), turn(90) @ np.diag([-1, 1, 1]) @ turn(-90)],
)
def test_a_mirrored_or_stretched_copy_has_its_doorway_where_it_is_drawn(basis):
    loaded = fitted(floor(8), doorway(0.2) + np.array([2, 0, 0]), basis=basis)
    start, is_back = basis @ (2, 0, 1), basis[2, 2] < 0
    assert abs(walk(loaded, start, 70, back=is_back)[-1, 2]) > 4
    assert abs(walk(loaded, start * (-1, 1, 1), 70, back=is_back)[-1, 2]) < abs(basis[2, 2]) * 3


@pytest.mark.parametrize("degrees", [0, 30, 45])
@pytest.mark.parametrize(
    "way_up", [stairs(0.2, 0.28, 15), stairs(0.3, 0.3, 10, bevel=0.03), ramp(30), ramp(44)]
)
def test_stairs_and_gentle_ramps_are_walked_up_and_down_without_a_fall(way_up, degrees):
    loaded = fitted(narrow(way_up), basis=turn(degrees), environment=GROUND)
    up = walk(loaded, (0, 0, 0), 170, degrees=degrees)
    down = walk(loaded, (0, 3, 9), 170, degrees=degrees, back=True)
    assert (up[-1, 1], down[-1, 1]) == pytest.approx((3, 0), abs=0.03)
    assert up[-1, 2] > 9 and down[-1, 2] < 0
    assert up[:, 3].all() and down[:, 3].all()


def test_the_steps_of_a_ramp_keep_the_feet_near_it():
    track = walk(fitted(floor(8), ramp(30)), (0, 0, 0), 120)
    surface = ((track[:, 2] - 2) * math.tan(math.radians(30))).clip(0, 3)
    assert np.abs(track[:, 1] - surface).max() < 0.25


@pytest.mark.parametrize("degrees", [0, 30])
@pytest.mark.parametrize("slope", [ramp(47), ramp(60), subdivided(ramp(60)[:2], 5), ramp(80)])
def test_a_steep_slope_is_a_wall_even_to_a_jump(slope, degrees):
    loaded = fitted(narrow(slope), basis=turn(degrees), environment=GROUND)
    assert walk(loaded, (0, 0, 0), 60, degrees=degrees)[:, 1].max() < 0.03
    track = walk(loaded, (0, 0, 1), 60, "jump", degrees=degrees)
    assert track[track[:, 3] == 1, 1].max() < 0.03


def test_the_level_s_slope_limit_decides_what_is_steep():
    assert walk(fitted(floor(8), ramp(60), slope_limit=65), (0, 0, 0), 120)[-1, 1] > 2.9
    assert walk(fitted(floor(8), ramp(30), slope_limit=25), (0, 0, 0), 120)[-1, 1] < 0.03


def test_a_spiral_stair_is_climbed():
    game = start_at(fitted(floor(8), spiral()), (-1, 0, 0.3))
    player = game.state.player
    for _ in range(400):
        inwards = 1.5 * (math.hypot(player.x, player.z) - 1.1)
        game.state.heading = math.atan2(player.x, player.z) + math.pi / 2 + inwards
        game.tick(["moveForward"])
        if player.y > 6.4:
            return
    pytest.fail(f"Stopped at {player.position}")


def test_a_cellar_lies_under_its_upper_floor():
    down = profile([(-8, 0), (1, 0), (7, -3), (20, -3)])
    loaded = fitted(down, profile([(7, 0), (20, 0)]))
    _, y, z, _ = walk(loaded, (0, 0, 0), 200)[-1]
    assert y == pytest.approx(-3, abs=0.001) and z > 10
    assert walk(loaded, (0, 0, 9), 60)[-1, 1] == pytest.approx(0, abs=0.001)


def test_plain_shapes_take_a_box_for_each_part():
    block = box((-1, 0, -2), (3, 2.5, 2))
    for shape in (block, subdivided(block, 4), block[block[..., 1].max(axis=1) > 0] * (0.2, 1, 1)):
        [one] = boxes_of(fitted(shape, document=spawn_at((9, 0, 9)), environment=GROUND))
        assert one[2:] == pytest.approx([*shape.min(axis=(0, 1)), *shape.max(axis=(0, 1))])
    assert len(boxes_of(fitted(room()))) == 5
    assert len(boxes_of(fitted(doorway(0.2)))) == 3
    assert len(boxes_of(fitted(stairs(0.2, 0.3, 10)))) <= 20


@pytest.mark.parametrize("winding", [1, -1])
def test_a_closed_room_stays_hollow_round_the_spawn_whichever_way_it_faces(winding):
    shell = box((-4, 0, -4), (4, 3, 4))[:, ::winding]
    track = walk(fitted(shell, document=spawn_at((0, 0, 0))), (0, 0, 0), 90)
    assert track[-1, :3] == pytest.approx((0, 0, 3.7), abs=0.03)


def test_floors_of_any_shape_keep_their_height():
    chance = np.random.default_rng(3)
    middles = np.column_stack([np.arange(12) * 5, chance.uniform(-9, 9, 12), np.zeros(12)])
    slabs = [box((-1, -0.3, -1.5), (1, 0, 1.5), chance.uniform(0, 3)) + at for at in middles]
    loaded = fitted(*slabs, positions=[(3000, 0, -2000)])
    solids = World(loaded.level, loaded.assets).solids
    for x, y, z in np.add(middles, (3000, 0, -2000)):
        assert solids.floor(x, z, lowest=-99, highest=99) == pytest.approx(y, abs=0.03)


def test_quarter_turns_share_one_fit_and_need_no_rows():
    places = [(20 * n, 0, 0) for n in range(8)]
    bases = [turn(90 * n + 30 * (n > 3)) for n in range(8)]
    loaded = fitted(doorway(0.2), positions=places, bases=bases)
    found = loaded.level.mesh_collision.fitted
    assert len(found.boxes) == 2
    assert found.placements.ids == tuple(f"course-{n}" for n in range(4, 8))
    solids = World(loaded.level, loaded.assets).solids
    for place, basis in zip(places, bases, strict=True):
        rays = [solids.ray(tuple(place + basis @ (x, 1, 0)), tuple(basis[:, 2]), 5) for x in (0, 2)]
        assert rays[0] is None
        assert rays[1].distance == pytest.approx(3, abs=0.2)


def test_authored_boxes_stay_as_they_are_unless_they_are_turned():
    authored = (Box(center=(0, 1, 0), half_extents=(4, 1, 0.2), rotation_y=0.1),)
    loaded = course(floor(), positions=[(0, 0, 0), (30, 0, 0)], bases=[2 * turn(90), turn(45)])
    meshes = replace(loaded.level.mesh_collision, meshes={})
    level = replace(loaded.level, mesh_collision=meshes, collision={"course": authored})
    found = JGENGINE.compile(replace(loaded, level=level)).level.mesh_collision.fitted
    assert found.boxes["course"] == authored
    assert found.placements.ids == ("course-1",)


@pytest.mark.parametrize("solid", [10, 1990])
def test_thousands_of_small_copies_share_a_fit_and_the_smallest_stay_passable(solid, monkeypatch):
    fits = []
    monkeypatch.setattr(model, "_remembered", {})
    monkeypatch.setattr(model, "fit_mesh", lambda *given: fits.append(1) or mesh.fit_mesh(*given))
    scales = np.where(np.arange(2000) < solid, 1, 0.2)
    bases = upright_bases(np.random.default_rng(0).uniform(0, 7, 2000), scales)
    trunk = [box((-0.2, 0, -0.2), (0.2, 4, 0.2), angle) for angle in (0, 0.8)]
    loaded = course(*trunk, positions=[(n, 0, 0) for n in range(2000)], bases=bases)
    meshes = {"course": CollisionMesh(url="course.tris", passable_below=0.5)}
    level = replace(
        loaded.level, mesh_collision=replace(loaded.level.mesh_collision, meshes=meshes)
    )
    loaded = with_ids(replace(loaded, level=level), (f"wood/{n}" for n in range(2000)))
    compiled = JGENGINE.compile(loaded)
    assert {found.id for found in boxes_of(compiled)} == {f"wood/{n}" for n in range(solid)}
    assert len(compiled.level.mesh_collision.fitted.placements) == 10
    assert not compiled.problems
    assert JGENGINE.compile(loaded).level == compiled.level
    assert len(fits) == 1  # The second time, it was remembered.


def test_too_many_large_turned_copies_are_named():
    bases = upright_bases(np.arange(100) / 100)
    loaded = course(doorway(0.2), positions=np.zeros((100, 3)), bases=bases, names={"a": "Gates"})
    [problem] = JGENGINE.compile(with_ids(loaded, (f"a/{n}" for n in range(100)))).problems
    assert str(problem).startswith("Gates: There are too many turns")


def test_a_wide_level_keeps_its_doorway_and_wide_hills_are_coarsened_and_named():
    loaded = fitted(floor(1000), doorway(0.2))
    assert len(boxes_of(loaded)) <= 7
    assert walk(loaded, (0, 0, 1), 70)[-1, 2] > 4.5
    hills = subdivided(floor(500), 3)
    hills[..., 1] = 30 * np.sin(hills[..., 0] / 70) * np.cos(hills[..., 2] / 90)
    loaded = fitted(hills, names={"course-0": "Hills"})
    assert 100 < len(boxes_of(loaded)) <= mesh.MOST_BOXES
    assert [str(problem)[:22] for problem in loaded.problems] == [
        "Hills: Too large or to",
        "Hills: Some of its slo",
    ]


def test_any_heap_of_triangles_gets_boxes_within_its_bounds():
    chance = np.random.default_rng(7)
    for _ in range(25):
        corners = chance.normal(size=(chance.integers(1, 9), 3, 3)) * chance.choice(
            [0, 0.01, 1.5], 3
        )
        corners = corners.round(chance.integers(0, 4))
        basis = chance.choice([np.eye(3), chance.normal(size=(3, 3)), np.diag([1, 0, 1])])
        points = corners.reshape(-1, 3) @ basis.T
        for found in boxes_of(fitted(corners, basis=basis)):
            assert (found[2:5] >= points.min(axis=0) - 0.03).all()
            assert (found[5:] <= points.max(axis=0) + 0.03).all()
            assert (np.subtract(found[5:], found[2:5]) > 0.01).all()


def test_a_rock_takes_few_boxes_but_a_leaning_wall_keeps_its_doorway():
    lean = np.array([[1, 0, 0], [0.1, 1, 0.1], [0, -0.1, 1]])
    rock = fitted(box((-2, -1, -2), (2, 6, 2), 0.5), basis=lean, environment=GROUND)
    assert len(boxes_of(rock)) < 100
    assert not rock.problems
    assert walk(rock, (0, 0, -5), 60)[-1, 2] == pytest.approx(-2.7, abs=0.4)
    gate = fitted(doorway(0.4) * (1, 1.3, 1), basis=lean * (1, 1, 0.9), environment=GROUND)
    assert walk(gate, (0, 0, 1), 70)[-1, 2] > 4.5


def test_the_check_names_low_ceilings_and_falls():
    names = {"course-0": "Duct", "course-1": "Porch", "course-2": "Hall", "course-3": "Shed"}
    places = [(0, 1.4, 0), (9, 2.4, 0), (18, 3.2, 0), (27, 2, 0)]
    roofs = course(box((-2, 0, -2), (2, 0.2, 2)), positions=places, names=names, environment=GROUND)
    found = [str(problem) for problem in check_level(roofs, JGENGINE, unmade=["course.glb"])]
    assert sum(text.startswith("Duct: In jgengine the player is as tall") for text in found) == 1
    assert sum(text.startswith("Porch, Shed: In jgengine a ceiling") for text in found) == 1
    assert not [text for text in found if "Hall" in text or "falls out" in text]
    assert "falls out" in str(check_level(course(floor()), JGENGINE, unmade=["course.glb"]))
    assert "jgengine" not in str(check_level(roofs, GLTF, unmade=["course.glb"]))
    [filled] = fitted(floor(3), floor(3, 1.5), names=names).problems
    assert str(filled).startswith("Duct: Its boxes fill a space that only a crouching player")


def test_an_export_holds_its_boxes_and_keeps_a_cellar_above_the_engine_s_ground(tmp_path):
    statue = Marker(id="statue", kind="prop", position=Xyz.of((40, 0, 0)), catalog_id="course")
    document = SceneDocument(markers=(statue,))
    source = course(floor(6), doorway(0.2), positions=[(0, -7, 0)], document=document)
    source.assets.add("course.glb", lambda: cone_glb(3))
    folder = export_level(source, tmp_path / "engine", JGENGINE).folder
    exported = load_level(folder)
    assert (
        exported.level.mesh_collision.fitted == JGENGINE.compile(source).level.mesh_collision.fitted
    )
    assert walk(exported, (0, -7, 1), 60)[-1, 1:3] == pytest.approx((-7, 4.4), abs=0.2)

    module, world = (
        run_node("run_level_module.mjs", folder, folder),
        World(exported.level, exported.assets),
    )
    assert module["complaints"] == ""
    ground = Ground(decode(Environment, module["game"]["world"]))
    assert ground.height(90, -4) == world.solids.ground.height(0, 0) < -20
    document = read_document(module["game"]["editorLayers"])
    assert marker_placements(document, ground).positions.tolist() == [[40, 0, 0], [0, -7, 0]]
    spawn = replace(exported.level, document=document).spawn
    assert spawn.position.point == pytest.approx(world.start.position)

    again = load_level(export_level(exported, tmp_path / "plain", GLTF).folder)
    assert again.level.mesh_collision.fitted is None


def test_a_model_in_other_units_and_lying_on_its_back_is_fitted_as_it_is_placed():
    basis = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) * 100.0
    loaded = fitted(doorway(0.2) @ np.linalg.inv(basis).T, basis=basis, environment=GROUND)
    assert not len(loaded.level.mesh_collision.fitted.placements)
    upright = fitted(doorway(0.2), environment=GROUND)
    found, wanted = ([own[2:] for own in boxes_of(level)] for level in (loaded, upright))
    assert np.abs(np.subtract(found, wanted)).max() < 0.001


def test_a_turned_passage_under_an_upper_floor_is_walked_on_both_levels():
    sides = [box((x, 0, 2), (x + 0.2, 2.4, 7)) for x in (-0.7, 0.5)]
    deck = box((-2, 2.4, 2), (2, 2.6, 7))
    loaded = fitted(*sides, deck, basis=turn(35), environment=GROUND)
    assert walk(loaded, (0, 0, 1), 120, degrees=35)[-1, 1:3] == pytest.approx((0, 7.9), abs=0.1)
    assert walk(loaded, (0, 2.6, 2.2), 70, degrees=35)[:, 1] == pytest.approx(2.6, abs=0.001)
