import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from bake.gltf import bounds, read_bytes
from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from engine_runtime.play.events import PlaySound
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from exporters.checks import check_level
from tests.support.file_state import changes, file_state
from tests.support.levels.gameplay import wait
from tests.support.outside import run_fieldwalk, validator_errors
from tests.support.scenes.crowd_scene import flat_level, showing
from tests.support.scenes.gameplay_scene import points
from tests.support.sound import tone_file


@pytest.fixture
def ops(empty_scene):
    return flat_level()


def read():
    return read_scene(bpy.context.scene)


def problems():
    return [str(problem) for problem in check_level(read()) if problem.subject]


def add_town(ops, tmp_path):
    ops.add_route(name="Lane", points=points((2, 0), (12, 0)), cyclic=False)
    ops.add_place(name="Inn", location=(0, 8, 0), activity="eat", need="food", one_shot="cheer")
    ops.add_place(name="Home", location=(-6, 0, 0), activity="", capacity=3)
    ops.add_figure(name="Ann", route="Lane", location=(2, 0, 0), color=(0.1, 0.2, 0.6))
    ops.add_event_sound(event="step", sound=str(tone_file(tmp_path / "tap.wav", 440, seconds=0.1)))
    ops.add_character(name="Folk", behaviour="NEEDS", count=4, spread=3, rotation=1)
    ops.add_schedule_stop(place="Home", hour=20)


def test_a_town_made_with_operators_plays(ops, tmp_path):
    add_town(ops, tmp_path)
    bpy.context.scene.fieldwalk_characters.mind.needs["food"].start = 20
    loaded = read()
    assert problems() == []
    assert list(loaded.level.models) == ["character-ann"]
    assert not len(loaded.level.placements)
    game, heard = Game.start(loaded), []
    game.state.listen(PlaySound, heard.append)
    wait(game, 9)
    assert game.read("character:ann:x") > 11
    assert game.read("visitors:inn") >= 3
    assert {sound.sound for sound in heard} == {"tap"}


def test_the_figure_is_a_valid_glb_with_every_action_and_making_it_changes_nothing(ops, tmp_path):
    ops.add_figure(color=(0.3, 0.1, 0.9))
    loaded, before = read(), file_state()
    model = loaded.level.models["character-figure"]
    (file := tmp_path / "figure.glb").write_bytes(loaded.assets.read(model.url))
    assert not changes(before, file_state())
    assert validator_errors(file) == {}
    document = read_bytes(file.read_bytes())
    lengths = {
        animation["name"]: max(document.floats(it["input"]).max() for it in animation["samplers"])
        for animation in document.items("animations")
    }
    clips = loaded.level.characters.rigs["character-figure"].clips
    assert lengths == pytest.approx({name: clip.duration for name, clip in clips.items()})
    assert set(lengths) == {"Idle", "Walk", "Run", "Wave", "Cheer", "Look", "Stretch"}
    assert np.array(bounds(document)) == pytest.approx(np.array(model.dims.corners), abs=2e-3)
    colours = [it["pbrMetallicRoughness"]["baseColorFactor"] for it in document.items("materials")]
    assert colours[0] == pytest.approx([0.3, 0.1, 0.9, 1])


def test_export_import_export_gives_the_same_level_and_it_plays_from_the_folder(ops, tmp_path):
    add_town(ops, tmp_path)
    ops.add_figure(name="Bo", location=(4, 4, 0), behaviour="STAND")
    ops.new_animation_graph()
    folk, scene = bpy.data.objects["Folk"], bpy.context.scene.fieldwalk_characters
    folk.scale = (1.2,) * 3
    form = folk.fieldwalk_character
    form.schedule[0].refills.add().name = form.mind.needs.add().name = "food"
    form.mind.needs[0].mood_weight, form.mind.reach, form.params.add().value = 2, 50, 3
    form.mind.interrupts.add().need = "food"
    scene.mood_tiers.add().pace, scene.mind.options["eat"].terms[0].curve = 2, "LOGISTIC"
    scene.scheduling.is_custom = scene.scheduling.freeze_beyond = True
    bpy.data.objects["Bo"].fieldwalk_rig.lod.is_on = False
    ops.export_level(directory=str(tmp_path / "first"))
    first = load_level(tmp_path / "first")

    assert restore_scene(start_empty_file(), first) == []
    assert bpy.data.objects["Ann Rig"].type == "ARMATURE"
    ops.export_level(directory=str(tmp_path / "second"))
    second = load_level(tmp_path / "second").level
    assert second.characters == first.level.characters
    assert second.models == first.level.models

    bpy.data.objects["Ann Body"].data.vertices[0].co.z -= 0.1
    edited = read()
    document = read_bytes(edited.assets.read(edited.level.models["character-ann"].url))
    assert len(document.items("animations")) == 7

    with showing(first) as show:
        assert len(show.bodies()) == 6
    script = {"seed": 1, "ticks": 240, "expect": [{"id": "walks", "read": "character:ann:walked"}]}
    (tmp_path / "walk.json").write_text(json.dumps(script))
    assert (
        run_fieldwalk("play", tmp_path / "first", "--script", tmp_path / "walk.json").returncode
        == 0
    )


def test_a_figure_is_in_metres_under_any_unit_scale(ops):
    ops.add_figure(location=(1, 2, 0), behaviour="STAND")
    ops.add_place(location=(3, 0, 0))
    wanted = read().level
    with showing() as show:
        (body,) = show.bodies()
    start_empty_file().unit_settings.scale_length = 0.01
    flat_level().add_figure(location=(100, 200, 0), behaviour="STAND")
    ops.add_place(location=(300, 0, 0))
    assert (read().level.characters, read().level.models) == (wanted.characters, wanted.models)
    with showing() as show:
        assert show.bodies()[0] == pytest.approx(body, abs=1e-3)


def test_a_duplicate_has_its_own_id_and_a_linked_one_shares_the_model(ops):
    ops.add_figure(name="Ann")
    for linked in (True, False):
        bpy.ops.object.select_all(action="DESELECT")
        for obj in (bpy.data.objects["Ann"], *bpy.data.objects["Ann"].children_recursive):
            obj.select_set(True)
        bpy.ops.object.duplicate(linked=linked)
    cast = {it.id: it.model for it in read().level.characters.cast}
    assert cast == {
        "ann": "character-ann",
        "ann-001": "character-ann",
        "ann-002": "character-ann-002",
    }


def test_clips_last_the_same_at_any_frame_rate(ops):
    bpy.context.scene.render.fps = 60
    ops.add_figure()
    with showing() as show:
        assert show.crowd.posed_model.skeleton.tracks["Walk"].duration == pytest.approx(0.875)
        assert (
            show.game.state.level.characters.rigs["character-figure"].clips["Walk"].duration
            == 0.875
        )


def test_references_follow_a_renamed_route_place_model_and_action(ops, tmp_path):
    add_town(ops, tmp_path)
    before = read().level.characters
    for name in ("Lane", "Home", "Ann"):
        bpy.data.objects[name].name = f"Old {name}"
    bpy.data.actions["Walk"].name = "Stroll"
    after = read().level.characters
    assert after.cast == before.cast
    assert after.rigs["character-ann"].animation.states.walk == "Stroll"
    assert problems() == []


def test_what_was_deleted_is_named_and_the_rest_plays(ops, tmp_path):
    add_town(ops, tmp_path)
    ops.add_figure(name="Bo")
    ops.add_character(name="Cy", like="Bo")
    for name in ("Lane", "Home", "Bo"):
        obj = bpy.data.objects[name]
        obj.users_collection[0].objects.unlink(obj)
    bpy.data.batch_remove([bpy.data.actions["Wave"], bpy.data.actions["Walk"]])
    found = problems()
    for wanted in (
        "Ann: Its route is missing",
        'Ann: The clip of its one-shot "wave" is missing',
        "Ann: Its walk clip is missing",
        "Folk: The place of its stop at 20 h is missing",
        "Cy: The character whose model it uses was deleted",
    ):
        assert any(problem.startswith(wanted) for problem in found), (wanted, found)
    with showing() as show:
        show.frame(300)
        assert len(show.bodies()) == 5
        assert show.game.read("character:folk/1:walked") > 0


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ('{"layers": [],}', 'Figure: Animation graph "Figure Graph.json", at line 1, column'),
        ("null", 'Figure: Animation graph "Figure Graph.json": Found null'),
        ("{}", "Figure: Animation graph, at layers: This key is missing"),
        ('{"layers": [{"id": 1}]}', "Figure: Animation graph, at layers[0].id: Found 1"),
    ],
)
def test_a_graphs_diagnostics_are_problems(ops, text, wanted):
    ops.add_figure()
    ops.new_animation_graph()
    assert problems() == []
    bpy.context.object.fieldwalk_rig.graph.from_string(text)
    assert problems()[0].startswith(wanted)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_graph_opens_from_a_file_and_its_missing_clip_is_named(ops, tmp_path, encoding):
    states = {"é": {"kind": "clip", "clip": "Idle"}, "b": {"kind": "clip", "clip": "Swim"}}
    graph = {"layers": [{"id": "base", "entry": "é", "states": states, "transitions": []}]}
    text = json.dumps(graph, indent=2, ensure_ascii=False)
    (tmp_path / "graph.json").write_text(text, encoding=encoding, newline="\r\n")
    ops.add_figure()
    ops.open_animation_graph(filepath=str(tmp_path / "graph.json"))
    assert read().level.characters.rigs["character-figure"].animation.graph == graph
    assert problems()[0].startswith('Figure: There is no clip "Swim"')


def test_bad_needs_are_named_and_the_characters_stay(ops):
    ops.add_figure()
    ops.add_place()
    bpy.context.scene.fieldwalk_characters.mind.needs.add().name = "energy"
    loaded = read()
    assert '"energy" is listed twice' in str(loaded.problems[0])
    assert len(loaded.level.characters.cast) == 1


def test_operators_say_what_is_missing(ops):
    for call, options, wanted in (
        (ops.add_character, {}, "No character is active"),
        (ops.add_figure, {"route": "Nowhere"}, "No road or route"),
        (ops.add_one_shot, {"character": "Nobody"}, "No character has this name"),
    ):
        with pytest.raises(RuntimeError, match=wanted):
            call(**options)
    assert not bpy.data.objects
    assert read().level.characters is None


def test_a_model_that_is_missing_from_the_folder_is_a_problem_in_play(ops):
    ops.add_figure()
    loaded = read()
    model = replace(loaded.level.models["character-figure"], url="gone.glb")
    level = replace(loaded.level, models={"character-figure": model})
    with showing(replace(loaded, level=level)) as show:
        assert [problem.place for problem in show.game.state.problems] == ["Figure"]
