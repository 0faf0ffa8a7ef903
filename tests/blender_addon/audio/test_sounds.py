import math
import random
import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest

import blender_addon
from blender_addon.audio import audition
from blender_addon.audio.decoding import decode_sound
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.game_view.view import ViewContext
from blender_addon.play.scene.registry import start_audio_view
from engine_runtime.audio.beds import authored_mix
from engine_runtime.audio.clips import decode_clip
from engine_runtime.audio.formats import read_header
from engine_runtime.errors import InputError
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.play.game import Game
from engine_runtime.records import decode
from engine_runtime.records.text import parse_json
from engine_runtime.storage import level_from_json, level_text, load_level
from tests.support.encoded_sound import CODECS, encoded
from tests.support.outside import run_fieldwalk
from tests.support.sound import gain_of, record, tone, tone_file, wav_bytes

ops = bpy.ops.fieldwalk


def imported(loaded):
    scene = start_empty_file()
    level = level_from_json(parse_json(level_text(loaded.level)))
    problems = restore_scene(scene, replace(loaded, level=level))
    return scene, problems


@pytest.mark.parametrize(
    ("kind", "rate", "channels"),
    [
        ("ogg", 44100, 2),
        ("opus.ogg", 48000, 1),
        ("flac", 96000, 1),
        ("mp3", 44100, 2),
        ("mp3", 22050, 1),
    ],
)
def test_each_format_loops_from_a_packed_file_with_no_gap(
    level_scene, tmp_path, kind, rate, channels
):
    path = encoded(tmp_path, kind, rate, channels)
    header, clip = read_header(path.read_bytes()), decode_clip(path.read_bytes(), decode_sound)
    assert (header.rate, header.channels) == (clip.rate, clip.samples.shape[1]) == (rate, channels)
    assert header.seconds == pytest.approx(len(clip.samples) / rate, abs=0.1)

    ops.add_sound(filepath=str(path), pack=True)
    path.unlink()
    ops.add_zone(shape="SPHERE", sound=bpy.data.sounds[0].name, radius=500)
    heard = record(Game.start(read_scene(level_scene)), 2.5, decoder=decode_sound)
    assert gain_of(heard, 440, 0.6, 0.9) == pytest.approx(1, abs=0.06)
    assert np.abs(np.diff(heard, axis=0)).max() < 1.5 * np.abs(np.diff(tone(440))).max()
    quiet = np.convolve(np.abs(heard[24000:, 0]) < 0.02, np.ones(960), "valid")
    assert quiet.max() < 960


@pytest.mark.parametrize("kind", CODECS)
def test_damaged_files_give_only_clear_refusals(level_scene, tmp_path, kind):
    rng, original, refused = random.Random(1), encoded(tmp_path, kind).read_bytes(), 0
    for attempt in range(600):
        data = bytearray(original[: rng.choice([rng.randrange(1, len(original)), len(original)])])
        for _ in range(rng.randrange(4)):
            data[rng.randrange(min(120, len(data)))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            read_header(bytes(data)) if attempt > 30 else decode_clip(bytes(data), decode_sound)
        except InputError:
            refused += 1
    assert 0 < refused < 600


def test_adding_a_bad_file_names_it_and_adds_nothing(level_scene, tmp_path):
    (tmp_path / "notes.wav").write_text("not sound")
    with pytest.raises(RuntimeError, match=r"notes\.wav: This is not a WAV"):
        ops.add_zone(shape="BOX", sound=str(tmp_path / "notes.wav"))
    with pytest.raises(RuntimeError, match=r"nowhere\.wav: .*missing"):
        ops.add_sound(filepath=str(tmp_path / "nowhere.wav"))
    assert not bpy.data.sounds
    assert not read_scene(level_scene).level.audio.zones


def test_a_missing_file_is_named_once_stops_export_and_the_rest_plays(level_scene, tmp_path):
    for name, hertz in [("gone", 300), ("gone", 300), ("here", 500)]:
        ops.add_zone(shape="SPHERE", sound=tone_file(tmp_path / f"{name}.wav", hertz), radius=500)
    (tmp_path / "gone.wav").unlink()
    loaded = read_scene(level_scene)
    with pytest.raises(InputError, match=r"gone\.wav: .*missing\. Put it back"):
        loaded.raise_errors()
    game = Game.start(loaded)
    assert gain_of(record(game, 1), 500, 0.7, 1) == pytest.approx(1 / 3, abs=0.01)
    assert len(game.state.problems) == 1


def test_relative_paths_resolve_against_the_file_that_holds_them(level_scene, tmp_path):
    tone_file(tmp_path / "kit" / "sounds" / "sea.wav", 300)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit" / "kit.blend"))
    ops.add_sound(filepath="//sounds/sea.wav")
    bpy.data.sounds["sea"].filepath = "//sounds/sea.wav"
    bpy.ops.wm.save_mainfile()
    shutil.move(tmp_path / "kit", tmp_path / "moved")

    scene = start_empty_file()
    ops.new_level()
    with bpy.data.libraries.load(str(tmp_path / "moved" / "kit.blend"), link=True) as (_, wanted):
        wanted.sounds = ["sea"]
    ops.add_zone(shape="SPHERE", sound="sea")
    ops.add_zone(shape="SPHERE", sound=tone_file(tmp_path / "own.wav", 500))
    bpy.data.sounds["own"].filepath = "//own.wav"
    (problem,) = read_scene(scene).problems
    assert problem.cure == "Save the file first"

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    loaded = read_scene(open_blend(tmp_path / "level.blend"))
    sounds = loaded.level.audio.sounds
    assert not loaded.problems
    assert loaded.assets.read(sounds["sea"].url) == wav_bytes(tone(300))
    assert loaded.assets.read(sounds["own"].url) == wav_bytes(tone(500))


def test_renaming_keeps_a_sounds_id_and_its_buses(level_scene, tmp_path):
    ops.add_sound(filepath=tone_file(tmp_path / "Bell.wav", 300), bus="music", gain=0.5)
    sound, buses = bpy.data.sounds["Bell"], level_scene.fieldwalk_audio.buses
    sound.fieldwalk_sound.ducks = {"music", "ambience"}
    sound.name, buses["music"].name = "Gong", "sfx"
    assert sound.fieldwalk_sound.ducks == {"ambience", "sfx-2"}
    audio = read_scene(level_scene).level.audio
    bell = audio.sounds["bell"]
    assert list(audio.buses) == ["ambience", "sfx", "sfx-2"]
    assert (bell.bus, bell.gain, bell.duck.buses) == ("sfx-2", 0.5, ("ambience", "sfx-2"))


def test_blenders_own_speakers_play_and_may_have_their_own_range(level_scene, tmp_path):
    ops.add_speaker(
        name="Far", sound=tone_file(tmp_path / "hum.wav", 300), min_distance=2, max_distance=80
    )
    bpy.ops.object.speaker_add(location=(1, 2, 3))
    bpy.context.object.data.sound, bpy.context.object.data.volume = bpy.data.sounds["hum"], 0.5
    audio = read_scene(level_scene).level.audio
    far, plain = audio.speakers
    assert (plain.position, plain.gain) == ((1, 3, -2), 0.5)
    assert [audio.sounds[item.sound].falloff.max_distance for item in (far, plain)] == [80, 24]
    assert all(sound.loop for sound in audio.sounds.values())
    bpy.data.speakers["Far"].fieldwalk_speaker.own_range = False
    assert list(read_scene(level_scene).level.audio.sounds) == ["hum"]


@pytest.fixture
def full_scene(level_scene, tmp_path):
    wind, bell = (tone_file(tmp_path / f"{name}.wav", 300) for name in ("wind", "bell"))
    ops.add_zone(
        name="Ball", shape="SPHERE", sound=wind, location=(1.5, 2, 3), radius=7.3, fade=1.1
    )
    ops.add_zone(
        name="Room", shape="BOX", sound=wind, location=(40, 2, 3), size=(4.2, 6, 8), gain=0.7
    )
    ops.add_zone(
        name="Lane", shape="BOX", sound=wind, size=(30, 5, 8), rotation=(0, 0.1, 0.6), gain=0.9
    )
    ops.add_zone(name="Brook", shape="CURVE", sound=wind, location=(0, 60, 0), width=9)
    ops.add_speaker(name="Mill", sound=bell, location=(4, 5, 6), gain=0.4, max_distance=70)
    ops.add_speaker(name="Well", sound=bell)
    bpy.data.speakers["Well"].fieldwalk_speaker.lowpass = 900
    ops.add_footstep(surface="ANY", sound="bell")
    ops.add_footstep(surface="ROAD", sound="wind")
    ops.add_volume(name="Door", location=(9, 0, 0))
    ops.add_volume_sound(volume="Door", sound="bell", on="LEAVE", at="VOLUME", once=True)
    ops.add_bus(name="voice", gain=0.3)
    settings, sound = level_scene.fieldwalk_audio, bpy.data.sounds["bell"].fieldwalk_sound
    settings.buses["music"].muted, settings.max_voices, settings.overflow = True, 9, "REJECT"
    settings.occlusion_interval, settings.occlusion_gain = 0.3, 0.2
    sound.ducks, sound.duck_seconds, sound.priority, sound.limit_voices = {"voice"}, 1.5, 2, True
    return level_scene


def test_everything_survives_saving(full_scene, tmp_path):
    before = read_scene(full_scene)
    assert not before.problems
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert read_scene(open_blend(tmp_path / "a.blend")).level.audio == before.level.audio


def test_import_gives_back_what_was_authored(full_scene):
    before = read_scene(full_scene)
    files = LazyAssets()
    for url in {sound.url for sound in before.level.audio.sounds.values()}:
        files.add(url, before.assets.read(url).__bytes__)
    scene, problems = imported(LoadedLevel(before.level, files))
    after = read_scene(scene)
    assert not problems
    assert len(after.level.audio.triggers) == 1
    assert after.level.audio == before.level.audio
    assert after.level.authoring["zones"] == before.level.authoring["zones"]
    assert after.assets.read(after.level.audio.sounds["bell"].url) == wav_bytes(tone(300))
    assert scene.objects["Lane"].rotation_euler[:] == pytest.approx((0, 0.1, 0.6), abs=1e-5)
    assert scene.objects["Lane"].fieldwalk_zone.size[:] == pytest.approx((30, 5, 8))
    assert len(scene.objects["Brook"].data.splines[0].bezier_points) == 3
    assert sorted(sound.name for sound in bpy.data.sounds) == ["bell", "wind"]


def test_a_zone_still_follows_its_road_after_export_and_import(level_scene, tmp_path):
    points = [{"name": "", "co": (x, x * x / 100, 0)} for x in (-40, 0, 40)]
    ops.add_road(name="High Street", points=points)
    ops.add_zone(name="Traffic", shape="CURVE", sound=tone_file(tmp_path / "cars.wav", 300))
    ops.add_zone(name="Ring", shape="CURVE", sound="cars", points=points, cyclic=True)
    bpy.data.sounds["cars"].fieldwalk_sound.id = "../cars é"
    before = read_scene(level_scene).level.audio.zones
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    done = run_fieldwalk("export", tmp_path / "a.blend", "-o", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    (file,) = (tmp_path / "out" / "sounds").iterdir()
    assert file.read_bytes() == wav_bytes(tone(300))

    scene, _ = imported(load_level(tmp_path / "out"))
    assert read_scene(scene).level.audio.zones == before
    assert scene.objects["Traffic"].fieldwalk_zone.curve == scene.objects["High Street"]
    assert scene.objects["Ring"].data.splines[0].use_cyclic_u


def test_audio_from_elsewhere_keeps_its_order_and_its_unknown_keys(empty_scene):
    sphere = {"kind": "sphere", "center": [1, 2, 3], "radius": 4}
    audio = {
        "sounds": {"Big Hum": {"id": "Big Hum", "bus": "world", "synth": {"wave": "saw"}}},
        "zones": [
            {"id": "z", "sound": "Big Hum", "shape": sphere, "reverb": 0.5},
            {
                "id": "a",
                "sound": "Big Hum",
                "shape": {"kind": "box", "min": [0, 1, 2], "max": [3, 5, 9]},
            },
        ],
        "occlusion": False,
        "hrtf": True,
    }
    level = decode(Level, {"audio": audio})
    scene, _ = imported(LoadedLevel(level, LazyAssets()))
    assert read_scene(scene).level.audio == level.audio


def test_audition_follows_the_eye_and_edits_with_no_restart(level_scene, tmp_path):
    ops.add_zone(name="Wood", shape="SPHERE", sound=tone_file(tmp_path / "a.wav", 300), radius=10)
    listening = audition.Audition(level_scene, 0)
    listening.step(level_scene, (10, 0, 0), math.pi)
    bed = listening.mixer.beds["a"]
    assert authored_mix(listening.mixer.weights) == {"wood": 0.5}
    bpy.context.object.fieldwalk_zone.radius = 12
    first = listening.mixer
    while listening.mixer is first:
        listening.step(level_scene, (10, 0, 0), math.pi)
    assert authored_mix(listening.mixer.weights) == {"wood": 0.75}
    assert listening.mixer.beds["a"] is bed


@pytest.mark.parametrize("end", [start_empty_file, blender_addon.unregister])
def test_audition_stops_with_the_file_or_the_addon(level_scene, end):
    ops.audition()
    assert audition.timer.is_started
    end()
    assert audition.running_audition() is None
    assert not audition.timer.is_started


def test_with_no_sound_device_play_goes_on_and_the_hud_says_so(full_scene):
    loaded = read_scene(full_scene)
    game = Game.start(loaded)
    view = start_audio_view(ViewContext(full_scene, loaded, game, None, live=True))
    game.tick(["moveForward"])
    assert [line.label for line in view.hud()] == ["No sound device"]
    assert "Bus voice" in [line.label for line in game.hud()]
    view.close()
