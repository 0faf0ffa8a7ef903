"""Preview, play and export draw the same level."""

import math
import random
from contextlib import closing
from dataclasses import replace

import bpy
import numpy as np
import pytest

from bake.gltf import read_bytes
from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.space import Space
from blender_addon.ground.current import refresh
from blender_addon.ground.preview import preview_collection
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from blender_addon.play.starting import start_session
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.document import DocumentPath, SceneDocument, Xyz
from engine_runtime.level.lighting import AFTERNOON
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from engine_runtime.surfaces.parts import Kind
from exporters.export import export_level
from exporters.gltf import landscape
from exporters.options import Tools
from exporters.registry import TARGETS
from tests.support.ground import add_road
from tests.support.levels.play_levels import grove
from tests.support.levels.small_levels import contents, json_of, world_triangles

TRACK = DocumentPath(
    id="track", kind="road", points=(Xyz(x=-60, y=0, z=-22), Xyz(x=-20, y=0, z=-18)), width=3
)


@pytest.fixture
def folder(level_scene, tmp_path):
    """A level with a document path, two roads, a river, a bridge and water."""
    terrain = level_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.use_water = 150, 60, True
    terrain.height, terrain.water_level = 2, -3
    add_road([(0, -28), (3, 0), (0, 28)], preset="RIVER", name="Brook")
    add_road([(-60, 0), (0, 5), (60, 0)], name="High Street")
    add_road([(40, -25), (42, 25)], name="Lane")
    loaded = read_scene(level_scene)
    level = replace(loaded.level, document=replace(loaded.level.document, paths=(TRACK,)))
    export_level(replace(loaded, level=level), tmp_path / "level")
    return tmp_path / "level"


def imported(loaded):
    scene = start_empty_file()
    restore_scene(scene, loaded)
    refresh(scene)
    return scene


def triangles(objects):
    found = []
    for obj in objects:
        points = Space().points(np.array([vertex.co for vertex in obj.data.vertices]))
        found.append(points[[loop.vertex_index for loop in obj.data.loops]].reshape(-1, 3, 3))
    return np.concatenate(found)


def named(objects, label):
    return [obj for obj in objects if obj.name.lstrip(".").startswith(label)]


def assert_same_triangles(first, second):
    rows = [np.float32(corners).reshape(-1, 9) for corners in (first, second)]
    assert len(rows[0]) and np.array_equal(*(it[np.lexsort(it.T)] for it in rows))


def test_preview_play_and_export_have_the_same_parts(folder):
    loaded = load_level(folder)
    exported = read_bytes((folder / "level.glb").read_bytes())
    scene = imported(loaded)
    previewed = list(preview_collection(scene).objects)
    with closing(GameScene(loaded, Game.start(loaded), RenderQuality(), live=True)) as picture:
        for kind in Kind:
            label = "Brook" if kind is Kind.RIVER else kind.value
            (wanted,) = world_triangles(exported, label)
            assert_same_triangles(triangles(named(previewed, kind)), wanted)
            assert_same_triangles(triangles(named(picture.scene.objects, label)), wanted)

    bridge, placed = named(previewed, "Bridge"), loaded.level.placements
    deck = read_bytes(loaded.assets.read(loaded.level.models[placed.models[0]].url))
    shown, shipped = triangles(bridge), next(world_triangles(deck)) + placed.positions[0]
    gaps = np.abs(np.reshape(shown, (-1, 1, 9)) - shipped.reshape(-1, 9)).max(axis=2)
    assert len(shown) == len(shipped) and max(*gaps.min(axis=0), *gaps.min(axis=1)) < 1e-4
    assert len({it.active_material.diffuse_color[:] for it in bridge}) == len(bridge) > 1
    with closing(start_session(scene)) as session:
        played = {obj.data for obj in session.game_scene.scene.objects}
        assert {obj.data for obj in previewed} - played == {it.data for it in bridge}


def test_the_preview_follows_a_path():
    scene = imported(LoadedLevel(Level(document=SceneDocument(paths=(TRACK,))), LazyAssets()))

    def drawn():
        refresh(scene)
        objects = preview_collection(scene).objects
        return triangles(objects).reshape(-1, 3) if objects else None

    track, before = bpy.data.objects["track"], drawn()
    assert before[:, 0].min() == pytest.approx(-60, abs=0.3)
    track.location.x += 10
    assert drawn()[:, 0].min() == pytest.approx(-50, abs=0.3)
    track.fieldwalk_item.width += 6
    assert np.ptp(drawn()[:, 2]) == pytest.approx(np.ptp(before[:, 2]) + 6, abs=0.2)
    layer = bpy.context.view_layer.layer_collection
    (markers,) = [it for it in layer.children if track.name in it.collection.all_objects]
    for markers.exclude in (True, False):
        assert (drawn() is None) == markers.exclude
    bpy.data.objects.remove(track)
    assert drawn() is None


def test_play_draws_an_edit_that_the_preview_has_not_caught_up_with(folder):
    scene = imported(load_level(folder))
    bpy.data.objects["Lane"].location.x += 8
    with closing(start_session(scene)) as session:
        played = triangles(named(session.game_scene.scene.objects, "Roads"))
        (wanted,) = session.game.state.world.surfaces.joined(Kind.ROADS)
    assert_same_triangles(played, wanted.positions[wanted.triangles])
    refresh(scene)
    assert_same_triangles(triangles(named(preview_collection(scene).objects, "Roads")), played)


def test_a_repeated_export_writes_only_the_surfaces_that_changed(folder, tmp_path, monkeypatch):
    written, write, tools = [], landscape.surfaces_document, Tools()

    def counting(surfaces):
        surfaces = list(surfaces)
        written.extend(surface.name for surface in surfaces)
        return write(surfaces)

    export_level(load_level(folder), tmp_path / "again", tools=tools)
    monkeypatch.setattr(landscape, "surfaces_document", counting)
    export_level(loaded := load_level(folder), tmp_path / "again", tools=tools)
    assert not written
    wider = replace(loaded.level.document, paths=(replace(TRACK, width=5),))
    loaded = replace(loaded, level=replace(loaded.level, document=wider))
    export_level(loaded, tmp_path / "again", tools=tools)
    assert written == ["Roads", "Road Markings"]
    export_level(loaded, tmp_path / "clean")
    assert contents(tmp_path / "again") == contents(tmp_path / "clean")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("authoring", [{}, {"ground": 7}])
def test_a_level_with_no_lighting_has_one_sun_everywhere(empty_scene, tmp_path, target, authoring):
    loaded, has_sun = grove(authoring=authoring), not authoring
    with closing(GameScene(loaded, Game.start(loaded), RenderQuality(), live=True)) as picture:
        lamps = [obj.data.energy for obj in picture.scene.objects if obj.type == "LIGHT"]
    assert lamps == [AFTERNOON.strength] * has_sun
    export_level(loaded, tmp_path, TARGETS[target])
    extensions = json_of(tmp_path / "level.glb").get("extensions", {})
    assert ("KHR_lights_punctual" in extensions) == has_sun
    if target == "godot":
        text = (tmp_path / "level.tscn").read_text(encoding="utf-8")
        assert ("DirectionalLight3D" in text) == has_sun


def test_a_road_is_named_whatever_authoring_holds(folder):
    loaded, chance = load_level(folder), random.Random(1)
    odd = [None, 7, -1e300, "", [], [[]], [7], {}, {"courses": 7}]

    def spoiled(value):
        if not value or not isinstance(value, dict | list) or chance.random() < 0.15:
            return chance.choice(odd)
        copy = value.copy()
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = spoiled(value[key])
        return copy

    with closing(GameScene(loaded, Game.start(loaded), RenderQuality(), live=True)) as picture:

        def name_at(x, z):
            return picture.pick(Camera((x, 50, z), 0, -math.pi / 2)).name

        assert (name_at(42.3, 15.4), name_at(-40.3, -20.4)) == ("Lane", "track")
        courses = {"courses": loaded.level.authoring["ground"]["courses"]}
        for ground in [*odd, *(spoiled(courses) for _ in range(150))]:
            loaded.level.authoring["ground"] = ground
            assert name_at(42.3, 15.4)
        loaded.level.authoring["ground"] = 7
        assert name_at(42.3, 15.4) in ("Roads", "Road Markings")
