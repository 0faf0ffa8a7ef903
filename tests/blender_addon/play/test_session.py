import json
import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.space import Space
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.ground.current import refresh
from blender_addon.play.hud.pages import hud_pages
from blender_addon.play.preferences import PlayOptions
from blender_addon.play.scene import game_scene
from blender_addon.play.scene.quality import RenderQuality
from blender_addon.play.session import Session
from blender_addon.play.starting import start_session
from engine_runtime.level.audio import Audio, Sound, SphereShape, Zone
from engine_runtime.level.environment import Road
from engine_runtime.level.player import Player
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.play.live import LivePlay
from engine_runtime.records import decode
from tests.support.file_state import changes, file_state
from tests.support.levels.play_levels import TREE, grove
from tests.support.levels.small_levels import silence


def humming_grove(centre=(0, 0, 0), **parts):
    zone = Zone(id="hum", sound="hum", shape=SphereShape(center=centre, radius=20))
    sound = Sound(id="hum", bus="ambience", url="hum.wav", loop=True)
    loaded = grove(audio=Audio(sounds={"hum": sound}, zones=(zone,)), **parts)
    loaded.assets.add("hum.wav", silence)
    return loaded


@pytest.fixture
def play(empty_scene, tmp_path):
    sessions = []

    def start(loaded):
        live = LivePlay(Game.start(loaded))
        sessions.append(Session(loaded, live, PlayOptions(), RenderQuality(), tmp_path))
        sessions[-1].advance(0)
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()


def tap(session, key):
    session.key(key, down=True)
    session.key(key, down=False)


def hold(session, key, seconds):
    session.key(key, down=True)
    for _ in range(round(seconds * 10)):
        session.advance(0.1)
    session.key(key, down=False)


def drawn(session):
    """Each instance as Blender evaluates it: its triangles, its matrix and its colour."""
    instances = evaluated_depsgraph(session.game_scene.scene).object_instances
    return [
        (
            len(item.object.data.loop_triangles),
            np.array(item.matrix_world),
            item.object.material_slots[0].material.diffuse_color[:],
        )
        for item in instances
        if item.is_instance
    ]


def page(session, name):
    return {line.label: line.value for line in hud_pages(session)[name]}


def test_an_instance_switches_level_both_ways_with_hysteresis(play):
    session, seen = play(grove([(0, 0, 30)])), []
    for z in 0, 12, 14, 8, 6, -30, -500:
        session.game.state.teleport((0, -1.7, z))
        for _ in range(2):
            session.advance(1 / 60)
        seen.append([triangles for triangles, _, _ in drawn(session)])
    assert seen == [[8], [8], [24], [24], [8], [3], []]


def test_nothing_is_written_while_no_level_changes(play):
    session, updates = play(grove([(0, 0, 40)])), []
    depsgraph = evaluated_depsgraph(session.game_scene.scene)

    def note(_scene, graph):
        updates.extend(update.id.name for update in graph.updates)

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        hold(session, "W", 2)
        depsgraph.update()
        assert not updates
        hold(session, "W", 6)
        depsgraph.update()
        assert "Prop Points" in updates
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)


def test_an_instance_is_drawn_sheared_mirrored_and_by_its_models_config(play):
    loaded = grove([(1, 2, 3)], models={"tree": replace(TREE, target_height=8, y=1)})
    basis = np.array([[-1, 0.5, 0], [0, 2, 0], [0.25, 0, 1]])
    placed = replace(loaded.level.placements, bases=basis[None])
    [(_, matrix, _)] = drawn(play(replace(loaded, level=replace(loaded.level, placements=placed))))
    tip = Space().points((matrix @ (0, 0, 4, 1))[:3])
    assert tip == pytest.approx((1, 2, 3) + basis @ (0, 9, 0), abs=1e-5)


def test_the_tint_is_by_level_and_can_be_taken_off(play):
    session = play(grove([(0, 0, 5), (0, 0, 30), (0, 0, 31), (0, 0, 60)]))
    own = [colour for _, _, colour in drawn(session)]
    tap(session, "T")
    assert len({colour for _, _, colour in drawn(session)} - set(own)) == 3
    tap(session, "T")
    assert [colour for _, _, colour in drawn(session)] == own


def test_a_click_names_the_instance_the_road_or_the_ground(play):
    loaded = grove([(5, 0, 10), (0, 0, 30), (0, 0, 31)], names={"tree-1": "Old Oak"})
    environment = replace(loaded.level.environment, roads=(Road(path=((-9, -9), (9, -9))),))
    session = play(replace(loaded, level=replace(loaded.level, environment=environment)))

    def clicked(heading, pitch):
        session.game.state.aim(heading, pitch)
        tap(session, "LEFTMOUSE")
        return session.picked and session.picked.name

    assert clicked(0, 0) == "Old Oak"
    assert clicked(math.atan2(5, 10), 0) == "tree-0"
    assert clicked(0, -1) == "Terrain"
    assert clicked(math.pi, -0.2).startswith("Road")
    assert clicked(0, 1) is None


def test_the_hud_counts_what_blender_draws(play):
    session = play(humming_grove(trees=[(0, 0, 5), (0, 0, 30), (0, 0, 31), (0, 0, 600)]))
    session.advance(0.1)
    assert sum(triangles for triangles, _, _ in drawn(session)) == 40
    assert page(session, "Overview") | {"Triangles": "72", "hum": "100%"} == page(
        session, "Overview"
    )
    assert page(session, "Triangles")["tree LOD1"] == "2\t1\t16"
    assert page(session, "World")["Ground"] == "Grass"
    assert page(session, "Keys")["Jump"] == "Space"


def test_a_spawn_outside_every_zone_is_silent_from_the_first_frame(play):
    session = play(humming_grove(centre=(0, 0, 90)))
    assert "Outside every zone" in page(session, "Overview")
    session.advance(1 / 60)
    assert session.game.read("zone:hum") == 0


def test_a_save_in_mid_jump_loads_and_a_recording_is_never_overwritten(play, tmp_path):
    session = play(grove())
    tap(session, "F9")
    assert "no save here" in session.notice
    hold(session, "SPACE", 0.2)
    tap(session, "F5")
    saved = session.game.snapshot()
    for _ in range(2):
        tap(session, "R")
        hold(session, "W", 1)
        tap(session, "F9")
        assert session.game.snapshot() == saved
    assert json.loads((tmp_path / "walk-002.json").read_text())["start"] == saved


def test_a_missing_model_file_is_named_and_play_goes_on(play):
    session = play(grove(models={"tree": replace(TREE, url="gone.glb", variants=None)}))
    hold(session, "W", 1)
    assert "gone.glb" in session.notice
    assert session.game.read("z") > 3


def test_a_tier_caps_what_the_scene_authored_and_never_raises_it():
    rich = RenderQuality(draw_distance=3000, shadow_rays=4, ray_tracing=True)
    assert rich.capped("low") == RenderQuality(120, pixel_size=2, shadow_resolution=0.25)
    assert rich.capped("ultra") == replace(rich, draw_distance=800)
    modest = RenderQuality(draw_distance=90, pixel_size=4, shadows=False, shadow_resolution=0.125)
    assert modest.capped("ultra") == modest.capped("low") == modest


def test_fifty_plays_leave_the_file_as_it_was(empty_scene, tmp_path):
    restore_scene(empty_scene, humming_grove())
    empty_scene.fieldwalk_play.folder = str(tmp_path)
    evaluated_depsgraph(empty_scene)
    before = file_state()
    for _ in range(50):
        session = start_session(empty_scene)
        tap(session, "T")
        session.game.state.teleport((0, 0, 20))
        session.advance(0.05)
        assert [triangles for triangles, _, _ in drawn(session)] == [24]
        session.close()
        assert not changes(before, file_state())


def test_play_draws_the_previews_meshes_in_metres_and_names_a_road_by_its_curve(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    restore_scene(empty_scene, grove(()))
    for name, y in ("High Street", -1000), ("Back Lane", -4000):
        points = [{"name": "", "co": (x, y, 0)} for x in (-3000, 3000)]
        bpy.ops.fieldwalk.add_road(name=name, points=points)
    refresh(empty_scene)
    before, meshes = file_state(), set(bpy.data.meshes)
    session = start_session(empty_scene)
    [terrain] = [obj for obj in session.game_scene.scene.objects if obj.name == "Terrain"]
    assert terrain.data in meshes
    picked = session.game_scene.pick(Camera((0, 10, 0), 0, -math.pi / 4))
    session.close()
    assert (picked.name, picked.distance) == ("High Street", pytest.approx(14, abs=0.2))
    assert not changes(before, file_state())


def test_a_failure_while_starting_leaves_nothing(level_scene, monkeypatch):
    monkeypatch.setattr(game_scene, "VIEWS", [lambda _context: 1 / 0])
    evaluated_depsgraph(level_scene)
    before = file_state()
    with pytest.raises(ZeroDivisionError):
        start_session(level_scene)
    assert not changes(before, file_state())


def test_play_from_a_view_stands_on_what_is_below_it_in_metres(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    restore_scene(empty_scene, grove(()))
    bpy.ops.mesh.primitive_cube_add(size=400, location=(1000, -2000, 0))
    session = start_session(empty_scene, view=Camera((10, 80, 20), 1.0, -0.7), from_view=True)
    session.advance(0.1)
    [(_, matrix, _)] = drawn(session)
    session.close()
    assert session.game.state.camera == Camera((10, pytest.approx(3.7), 20), 1.0, 0.0)
    assert matrix == pytest.approx(np.array(Matrix.Translation((10, -20, 0))))


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"walkSpeed": 3, "physics": {"gravity": -9.8, "jumpVelocity": 5, "wind": 2}},
        {"movement": {"swim": True, "slopeSlide": True, "turnSpeed": 3, "maxClimbGrade": 0}},
        {"movement": {"swim": {"speedMultiplier": 0.5}, "slopeSlide": {"maxClimbSlope": 0.9}}},
        {"movement": {"collideObjects": False, "swim": False, "feel": {"groundFriction": 0}}},
    ],
)
def test_the_player_survives_import_and_follows_the_panel(given):
    player, scene = decode(Player, given), start_empty_file()
    restore_scene(scene, grove((), player=player))
    assert read_scene(scene).level.player == player
    settings = scene.fieldwalk_player
    settings.walk_speed, settings.use_slope_slide, settings.slope_slide = 7, True, math.radians(60)
    changed = read_scene(scene).level.player
    assert (changed.walk_speed, changed.movement.slope_slide.max_climb_slope) == (4, 0.5)


def test_play_says_why_it_needs_a_viewport(level_scene):
    with pytest.raises(RuntimeError, match="needs a 3D viewport"):
        bpy.ops.fieldwalk.play()
