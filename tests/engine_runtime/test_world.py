from dataclasses import replace

import pytest

from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.collision import MeshCollision
from engine_runtime.level.document import DocumentPath, Marker, SceneDocument, Xyz
from engine_runtime.level.environment import Bounds, Environment, River, Road, Terrain
from engine_runtime.play.game import Game
from engine_runtime.surfaces.parts import Kind
from tests.support.surfaces import assert_same_surfaces, world_of

TERRAIN = Terrain(bounds=Bounds(w=160, d=40), cell_size=1, height=3, water_level=-1)
ROAD = Road(path=((-70, 0), (-40, 5)))
BROOK = River(id="brook", points=((0, 1, -20), (0, 0, 20)), width=3)
LEVEL = Level(environment=Environment(terrain=TERRAIN, roads=(ROAD,)), rivers=(BROOK,))


def stamps(world):
    return {key: world.surfaces.stamp(key) for key in world.surfaces}


def test_an_edit_above_the_ground_keeps_the_ground_and_every_part():
    world = world_of(LEVEL)
    before = stamps(world)
    copied = replace(LEVEL.environment, terrain=replace(TERRAIN))
    renamed = world.updated(replace(LEVEL, environment=copied, names={"brook": "Mill Race"}))
    assert renamed.ground is world.ground and stamps(renamed) == before
    names = [surface.name for surface in renamed.surfaces.joined(*Kind)]
    assert names == ["Terrain", "Roads", "Road Markings", "Water", "Mill Race"]


def test_a_world_stays_right_after_another_has_been_made_from_it():
    world = world_of(LEVEL)
    assert world.surfaces
    wider = replace(LEVEL.environment, roads=(replace(ROAD, width=12, elevation=0.5),))
    for level in (replace(LEVEL, environment=wider, rivers=()), Level()):
        assert_same_surfaces(world.updated(level).surfaces, world_of(level).surfaces)
        assert_same_surfaces(world.surfaces, world_of(LEVEL).surfaces)


def test_roads_follow_a_terrain_that_shrinks_or_appears_under_them():
    roads = (Road(path=((-70, 0), (70, 5))),)
    small = Level(environment=Environment(terrain=Terrain(bounds=Bounds(w=40, d=40)), roads=roads))
    for terrain in (replace(TERRAIN, bounds=Bounds(w=400, d=400), cell_size=8), None):
        world = world_of(Level(environment=Environment(terrain=terrain, roads=roads)))
        assert world.surfaces
        assert_same_surfaces(world.updated(small).surfaces, world_of(small).surfaces)


@pytest.mark.parametrize("x", [0, 9000])
@pytest.mark.parametrize("is_path", [False, True])
def test_with_no_terrain_the_player_walks_on_a_road_and_falls_off_its_side(is_path, x):
    ends = (x, -20), (x, 20)
    points = tuple(Xyz(x=x, y=0, z=z) for x, z in ends)
    spawn = Marker(id="spawn", kind="player_spawn", position=Xyz(x=x, y=1, z=-10))
    paths = (DocumentPath(id="track", kind="road", points=points),) * is_path
    level = Level(
        environment=Environment(roads=(Road(path=ends),) * (not is_path)),
        document=SceneDocument(markers=(spawn,), paths=paths),
        mesh_collision=MeshCollision(),
    )
    game = Game.start(LoadedLevel(level, LazyAssets()))
    player = game.state.player
    (road,) = game.state.world.surfaces.joined(Kind.ROADS)
    asphalt = road.positions[abs(road.positions[:, 0] - x) < 1, 1].max()
    for _ in range(120):
        game.tick({"moveForward"})
    assert player.position[2] > -6 and player.position[1] == pytest.approx(asphalt, abs=0.01)
    heights = []
    for _ in range(240):
        game.tick({"moveRight"})
        heights.append(game.state.player.position[1])
    assert min(heights) < -5


def test_on_terrain_a_road_adds_nothing_solid():
    assert not world_of(replace(LEVEL, mesh_collision=MeshCollision())).solid_groups
