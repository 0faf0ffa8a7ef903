"""A terrain of over a million vertices, away from the origin, from the scene to each target."""

import json
from collections import Counter

import bpy
import numpy as np
import pytest

import fieldwalk
from bake import gltf
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene, world_of
from blender_addon.ground.current import refresh
from blender_addon.ground.preview import preview_collection
from blender_addon.play.starting import start_session
from engine_runtime.errors import InputError
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.storage import load_level
from engine_runtime.surfaces.changes import Rect
from engine_runtime.surfaces.parts import Kind, PartKey
from exporters.checks import check_level
from exporters.export import export_level
from exporters.godot import GODOT
from exporters.jgengine import JGENGINE
from exporters.options import Tools
from tests.support.godot import ask_streamed, godot_project
from tests.support.outside import validator_errors
from tests.support.scenes.props import add, imported, points
from tests.support.scenes.worlds import hills, open_heightmap

pytestmark = pytest.mark.slow

COLUMNS, ROWS, CENTRE = 2200, 520, (3000, -500)  # In Blender's axes.
VALUES = hills(COLUMNS)[:ROWS].copy()
HEIGHTS = VALUES / 65535 * 120
WEST, NORTH = CENTRE[0] - (COLUMNS - 1) / 2, -CENTRE[1] - (ROWS - 1) / 2  # As x and z.
SAMPLES = np.random.default_rng(0).integers((0, 0), (COLUMNS, 150), (40, 2))  # Clear of the road.
X, Z = (SAMPLES + np.array([WEST, NORTH])).T
WANTED = HEIGHTS[SAMPLES[:, 1], SAMPLES[:, 0]]
HOLE = CENTRE[0] + 300, -CENTRE[1] + 100


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    fieldwalk.enable_addon()
    scene = start_empty_file()
    bpy.ops.fieldwalk.new_level()
    scene.fieldwalk_terrain.center_x, scene.fieldwalk_terrain.center_y = CENTRE
    open_heightmap(scene, folder / "hills.r16", VALUES)
    bpy.data.objects["Spawn"].location = (*CENTRE, 0)
    bpy.ops.fieldwalk.add_road(points=points((2800, -560), (3000, -530), (3200, -570)))
    bpy.ops.fieldwalk.add_region(location=(HOLE[0], -HOLE[1], 0), radius=9)
    bpy.context.object.fieldwalk_region.is_hole = True
    add("cube", "House", (*CENTRE, 200))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "large.blend"))
    return folder / "large.blend"


@pytest.fixture
def scene(blend):
    return open_blend(blend)


def open_edges(surface):
    corners = surface.positions.round(4)[surface.triangles]
    ends = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 2, 3)
    counts = Counter(frozenset(map(tuple, it)) for it in ends.tolist())
    return {edge for edge, count in counts.items() if count == 1}


def test_the_ground_has_every_sample_and_only_what_is_near_is_built(scene):
    world = world_of(scene)
    assert world.ground.heights(X, Z) == pytest.approx(WANTED, abs=1e-3)
    near = world.surfaces.near(Rect.around([(WEST, NORTH)], 100))
    assert list(near) == [PartKey(Kind.TERRAIN, (0, 0))]
    assert near[PartKey(Kind.TERRAIN, (0, 0))].surface().positions[:, 1] == pytest.approx(
        HEIGHTS[:129, :129].ravel(), abs=1e-3
    )
    assert world.surfaces.of_kind(Kind.ROADS)


def test_each_level_has_the_tiles_own_edge_faces_up_and_hides_no_road(scene):
    world = world_of(scene)
    mesh = world.surfaces.terrain_mesh
    for tile in ((0, 0), (17, 4), (8, 2)):
        part = world.surfaces.parts[PartKey(Kind.TERRAIN, tile)]
        full = part.surface()
        for coarse in (it.surface() for it in part.levels):
            assert len(coarse.triangles) < len(full.triangles) / 2
            assert open_edges(coarse) == open_edges(full)
            a, b, c = coarse.positions[coarse.triangles].transpose(1, 0, 2)
            areas = np.cross(b - a, c - a)[:, 1] / 2
            assert areas.min() > 0
            assert areas.sum() == pytest.approx(len(full.triangles) / 2)
            x, y, z = ((a + b + c) / 3).T
            is_inner = np.abs(np.c_[x, z] - full.positions[:, ::2].mean(axis=0)).max(axis=1) < 46
            on_the_road = (world.ground.stages.lift(x, z) > 0) & is_inner
            assert on_the_road.any() == (tile == (8, 2))
            assert (y - mesh.heights_at(x, z))[on_the_road].max(initial=0) < 0.08


def test_the_viewport_and_play_draw_it_finely_only_where_it_is_near(scene):
    refresh(scene)
    assert sum(len(it.data.polygons) for it in preview_collection(scene).objects) < 200_000
    session = start_session(scene)

    def tiles():
        found = (it for it in session.game_scene.scene.objects if it.name.startswith("Terrain"))
        return {it.data.vertices[0].co.x: len(it.data.vertices) for it in found}

    for x in (CENTRE[0], CENTRE[0] + 800):
        session.game.state.teleport((x, 0, -CENTRE[1]))
        session.advance(1 / 60)
        assert 6 <= len(tiles()) <= 9
        assert max(abs(it + 64 - x) for it in tiles()) < 510
    session.close()


def test_gltf_has_every_sample_and_a_second_export_writes_only_the_two_entry_files(scene, tmp_path):
    tools = Tools()
    export_level(read_scene(scene), tmp_path, tools=tools)
    assert (tmp_path / "level.json").stat().st_size < 100_000
    assert not validator_errors(tmp_path / "terrain.glb")
    for name in ("terrain.glb", "level.glb"):
        document = gltf.read(tmp_path / name)
        tiles = [it for it in gltf.drawn_primitives(document) if "COLOR_0" in it.json["attributes"]]
        vertices = np.concatenate(
            [document.floats(it.json["attributes"]["POSITION"]) for it in tiles]
        )
        for x, z, wanted in zip(X[:8], Z[:8], WANTED[:8], strict=True):
            (own,) = np.unique(vertices[(vertices[:, 0] == x) & (vertices[:, 2] == z), 1])
            assert own == pytest.approx(wanted, abs=1e-3)
        assert sum("MSFT_lod" in it.get("extensions", {}) for it in document.items("nodes")) == 90
    bpy.data.objects["House"].location.x += 1
    assert export_level(read_scene(scene), tmp_path, tools=tools).changes.written == (
        "level.glb",
        "level.json",
    )

    loaded = load_level(tmp_path)
    assert loaded.level.environment == read_scene(scene).level.environment
    back = imported(loaded)
    assert Ground.of(back.level).heights(X, Z) == pytest.approx(WANTED, abs=2e-3)
    assert back.level.environment.roads == loaded.level.environment.roads
    path = (
        tmp_path / json.loads((tmp_path / "level.json").read_text())["environment"]["sculpt"]["url"]
    )
    for content in (path.read_bytes()[:-1], b"", b"FWHGTS01" + bytes(99)):
        path.write_bytes(content)
        with pytest.raises(InputError, match=path.name):
            load_level(tmp_path)


def test_godot_collides_with_every_sample_and_draws_by_levels(scene):
    with godot_project() as project:
        export_level(read_scene(scene), project, GODOT)
        drops = [*np.c_[X + 0.001, Z + 0.001].tolist(), HOLE, (HOLE[0] + 12, HOLE[1])]
        (answer,) = ask_streamed(project, [((WEST, 100, NORTH), drops)])
    assert answer["heights"][:-2] == pytest.approx(WANTED, abs=0.01)
    assert [it is None for it in answer["heights"][-2:]] == [True, False]
    assert (len(answer["vertices"]), answer["vertices"].count(129**2)) == (90, 4)


def test_jgengine_gets_a_million_vertices_round_the_origin_and_a_warning(scene):
    loaded = read_scene(scene)
    level = JGENGINE.compile(loaded).level
    grid = Grid.of(level.environment.terrain)
    assert 990_000 < grid.vertices <= 1_000_000
    assert (grid.center, grid.box[2]) == ((0, 0), WEST + COLUMNS - 1)
    assert level.environment.sculpt.grid.size <= 1_000_000
    assert Ground.of(level).heights(X, Z) == pytest.approx(WANTED, abs=0.2)
    assert any(
        f"gets {grid.vertices:,} vertices" in it.cause for it in check_level(loaded, JGENGINE)
    )


def test_many_roads_with_one_fault_give_one_row_whose_cure_works(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.cell_size, terrain.height = 2000, 2000, 8, 0
    for number in range(12):
        line = points((50 * number, 20), (50 * number, 60))
        bpy.ops.fieldwalk.add_road(preset="TRAIL", points=line, width=3 + number / 2)
    (row,) = check_level(read_scene(level_scene))
    assert (len(row.others), row.cure) == (11, "Widen it, or use cells of 1.49 m or less")
    terrain.cell_size = 1.49
    assert not check_level(read_scene(level_scene))
    terrain.width = terrain.depth = 9000
    assert "Use cells of 2.197 m or more" in str(check_level(read_scene(level_scene))[0])
    terrain.cell_size = 2.197
    cures = {it.cure for it in check_level(read_scene(level_scene))}
    assert cures == {"Widen it to 4.4 m, or make the terrain smaller"}
