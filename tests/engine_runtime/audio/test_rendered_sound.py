"""Whole games, judged by the sound that they render. Each source has a tone of its own."""

import contextlib
import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest

from engine_runtime.audio.render import RATE
from engine_runtime.errors import InputError
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.audio import Audio, Duck
from engine_runtime.play.events import PlaySound
from engine_runtime.play.game import Game
from engine_runtime.records import decode, encode
from tests.support.sound import AMPLITUDE, gain_of, record, tone, wav_bytes

EAR = 1.7


def start(tones, *, files=None, settings=None, level=None, **audio):
    """The player stands at the origin of flat ground, facing +Z."""
    files = {key: wav_bytes(tone(hertz)) for key, hertz in tones.items()} | (files or {})
    assets = LazyAssets()
    for key, data in files.items():
        if data is not None:
            assets.add(key, lambda data=data: data)
    audio["sounds"] = {
        key: {"id": key, "bus": "sfx", "url": key} | (settings or {}).get(key, {}) for key in files
    }
    return Game.start(LoadedLevel(decode(Level, {"audio": audio} | (level or {})), assets))


def box(name, left, right, **settings):
    shape = {"kind": "box", "min": [left, -50, -50], "max": [right, 50, 50]}
    return {"id": name, "sound": name, "shape": shape} | settings


def speaker(name, x, z, **settings):
    return {"id": name, "sound": name, "position": [x, EAR, z]} | settings


def wall(x, z):
    return {
        "models": {"wall": {"url": "wall.glb"}},
        "collision": {"wall": [{"center": [0, 2, 0], "halfExtents": [3, 2, 0.2]}]},
        "placements": [{"id": "wall", "model": "wall", "position": [x, 0, z]}],
    }


def at(seconds, action):
    def each_tick(time):
        if round(time * 60) == round(seconds * 60):
            action()

    return each_tick


def sharpest_bend(samples):
    return np.abs(np.diff(samples, 2, axis=0)).max()


def test_adjoining_zones_hand_over_at_a_constant_sum():
    game = start({"west": 400, "east": 1000}, zones=[box("west", -50, 0), box("east", 0, 50)])
    heard = record(game, 8, lambda time: game.state.teleport((2 * time - 8, 0, 0)))
    west, east = (
        np.array([gain_of(heard, hertz, t, t + 0.1)[0] for t in np.arange(1, 7.9, 0.2)])
        for hertz in (400, 1000)
    )
    assert west + east == pytest.approx(1, abs=0.005)
    assert (west[0], east[-1]) == pytest.approx((1, 1), abs=0.005)
    assert np.diff(east).min() > -0.002
    assert ((east > 0.3) & (east < 0.7)).sum() >= 7


def test_a_bed_takes_its_time_constant_and_every_gain():
    game = start(
        {"wind": 3000},
        settings={"wind": {"gain": 0.5}},
        zones=[box("wind", -50, 50, gain=0.8)],
        buses={"sfx": {"id": "sfx", "gain": 0.5}},
    )
    heard = record(game, 1.5)
    assert gain_of(heard, 3000, 0.075, 0.085) == pytest.approx(0.2 * (1 - 1 / math.e), rel=0.02)
    assert gain_of(heard, 3000, 1, 1.5) == pytest.approx(0.2, rel=0.002)


def test_outside_every_zone_is_silent_from_the_first_sample():
    zones = [box("a", 100, 120), box("b", -120, -100), box("c", 200, 220)]
    game = start({"a": 300, "b": 400, "c": 500}, zones=zones)
    assert game.read("zone") == ""
    assert not record(game, 0.5).any()


def test_a_wall_muffles_a_speaker_until_the_player_steps_round_it():
    game = start(
        {},
        files={"radio": wav_bytes(tone(200, 6000))},
        settings={"radio": {"falloff": {"curve": "none"}}},
        speakers=[speaker("radio", 0, 10)],
        level=wall(0, 5),
    )
    assert game.read("blocked:radio")
    heard = record(game, 2, at(1, lambda: game.state.teleport((0, 0, 7))))
    assert gain_of(heard, 200, 0.2, 1) == pytest.approx(0.55, abs=0.005)
    assert gain_of(heard, 6000, 0.2, 1) == pytest.approx(0.55 * (1200 / 6000) ** 2, rel=0.15)
    assert gain_of(heard, 200, 1.3, 2) == pytest.approx(1, abs=0.005)
    assert gain_of(heard, 6000, 1.3, 2) == pytest.approx(1, abs=0.005)


def test_a_speaker_fades_with_distance_and_pans_at_constant_power():
    game = start({"hum": 500}, speakers=[speaker("hum", -12.5, 0)])  # -X is to the right of +Z.
    heard = record(game, 2, at(1, lambda: game.state.aim(-math.pi / 2)))
    left, right = gain_of(heard, 500, 0.2, 1)
    assert right > 3 * left
    assert math.hypot(left, right) / math.sqrt(2) == pytest.approx(0.5, abs=0.002)
    assert gain_of(heard, 500, 1.2, 2) == pytest.approx(0.5, abs=0.002)


def test_a_duck_returns_exactly_to_a_slider_that_moved_meanwhile():
    game = start(
        {"music": 400, "voice": 1500},
        settings={"music": {"bus": "music"}, "voice": {"duck": {"amount": 0.75}}},
        zones=[box("music", -50, 50)],
    )

    def each_tick(time):
        at(1, lambda: game.state.emit(PlaySound("voice")))(time)
        at(1.5, lambda: game.command("audio.set", {"bus": "music", "gain": 0.6}))(time)

    heard = record(game, 3, each_tick)
    spans = [(0.7, 1), (1.25, 1.5), (1.75, 2), (2.4, 3)]
    music = [gain_of(heard, 400, *span)[0] for span in spans]
    assert music == pytest.approx([1, 0.25, 0.15, 0.6], abs=0.003)
    assert [gain_of(heard, 1500, *span)[0] for span in spans] == pytest.approx(
        [0, 1, 1, 0], abs=0.003
    )
    assert game.snapshot()["systems"]["audio"]["mixer"]["busLevels"]["music"] == 0.6


def test_a_stolen_voice_stops_without_a_click_and_a_weaker_one_is_refused():
    game = start(
        {"hum": 210, "alarm": 600, "chirp": 900},
        settings={"hum": {"positional": False}, "alarm": {"priority": 5}},
        speakers=[speaker("hum", 0, 3)],
        voices={"maxTotal": 1},
    )

    def each_tick(time):
        at(0.52, lambda: game.state.emit(PlaySound("alarm")))(time)
        at(0.75, lambda: game.state.emit(PlaySound("chirp")))(time)

    heard = record(game, 2, each_tick)
    assert gain_of(heard, 210, 0.1, 0.5) == pytest.approx(1, abs=0.003)
    assert [gain_of(heard, hertz, 0.6, 1.5)[0] for hertz in (210, 600, 900)] == pytest.approx(
        [0, 1, 0], abs=0.003
    )
    assert np.abs(np.diff(heard, axis=0)).max() < 1.5 * np.abs(np.diff(tone(600))).max()
    assert [game.read(name) for name in ("stolen", "voices", "played:chirp")] == [1, 0, 0]
    assert ("Stolen, refused", "1, 1") in [(line.label, line.value) for line in game.hud()]


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 96000])
@pytest.mark.parametrize("seconds", [0.5, 0.3013])
def test_a_loop_of_any_rate_keeps_its_pitch_and_has_no_click(rate, seconds):
    """Neither at a seam that does not meet, nor where two stretches of the render join."""
    data = wav_bytes(tone(200, seconds=seconds, rate=rate), rate)
    heard = record(start({}, files={"hum": data}, zones=[box("hum", -50, 50)]), 4.5)
    assert gain_of(heard, 200, 1.12, 1.3) == pytest.approx(1, abs=0.01)
    assert sharpest_bend(heard[RATE:]) < 2.5 * sharpest_bend(tone(200))


def test_a_moving_gain_has_no_zipper_noise():
    steady = wav_bytes(np.full(RATE, AMPLITUDE))
    game = start({}, files={"hum": steady}, speakers=[speaker("hum", 2, 3)])
    heard = record(game, 2, lambda time: game.state.aim(8 * time) or ["moveForward"])
    assert np.ptp(heard[RATE:, 0]) > 0.1
    assert np.abs(np.diff(heard, axis=0)).max() < AMPLITUDE / 500


def test_a_stereo_bed_keeps_its_sides():
    data = wav_bytes(np.column_stack([tone(300), tone(700)]))
    heard = record(start({}, files={"sea": data}, zones=[box("sea", -50, 50)]), 1.5)
    assert gain_of(heard, 300, 1, 1.5) == pytest.approx([1, 0], abs=0.002)
    assert gain_of(heard, 700, 1, 1.5) == pytest.approx([0, 1], abs=0.002)


def test_footsteps_follow_the_ground_and_take_turns():
    sand = {"shape": "rect", "center": [0, 30], "halfExtents": [9, 20], "material": "sand"}
    game = start(
        {},
        files={
            key: wav_bytes(tone(hz, seconds=0.1))
            for key, hz in [("a", 300), ("b", 600), ("c", 900)]
        },
        footsteps={"*": ["a", "b"], "sand": ["c"]},
        level={"environment": {"terrain": {"materialRegions": [sand | {"falloff": 0}]}}},
    )
    heard = record(game, 6, lambda _time: ["moveForward"])
    on_grass, on_sand = (
        [gain_of(heard, hz, *span)[0] for hz in (300, 600, 900)] for span in [(0, 2.8), (3.4, 6)]
    )
    assert min(*on_grass[:2], on_sand[2]) > 0.02
    assert max(on_grass[2], *on_sand[:2]) < 0.002
    assert game.read("played:a") - game.read("played:b") in (0, 1)


def test_volumes_play_on_entering_and_leaving_and_some_only_once():
    door = {"id": "door", "kind": "zone", "shape": "sphere", "center": {"x": 20, "y": 0, "z": 0}}
    triggers = [
        {"volume": "door", "sound": "bell", "once": True},
        {"volume": "door", "sound": "creak", "on": "leave", "at": "volume"},
    ]
    game = start(
        {"bell": 500, "creak": 800}, triggers=triggers, level={"document": {"volumes": [door]}}
    )
    heard = record(game, 4, lambda time: game.state.teleport((7.5 if int(time) % 2 else 20, 0, 0)))
    assert gain_of(heard, 500, 0.1, 0.9) == pytest.approx(1, abs=0.005)
    left, right = gain_of(heard, 800, 1.1, 1.9)
    assert left > 3 * right > 0
    assert (game.read("played:bell"), game.read("played:creak")) == (1, 2)


def test_a_missing_and_a_broken_file_are_named_once_and_the_rest_plays():
    files = {"gone": None, "cut": wav_bytes(tone(900))[:5000]}
    game = start(
        {"hum": 500},
        files=files,
        zones=[box(key, -50, 50) for key in ("hum", "gone", "cut", "typo")],
    )
    heard = record(game, 1.5, lambda _time: game.state.emit(PlaySound("cut")))
    assert gain_of(heard, 500, 1, 1.5) == pytest.approx(0.25, abs=0.002)
    assert [problem.place for problem in game.state.problems] == ["gone", "cut", "typo"]


def busy_game():
    return start(
        {"a": 300, "b": 500, "hum": 700, "cue": 1100},
        settings={"cue": {"duck": {"buses": ["sfx"]}}},
        zones=[box("a", -50, 1), box("b", 1, 50)],
        speakers=[speaker("hum", 0, 10)],
        footsteps={"*": ["cue"]},
        level=wall(0, 5),
    )


def test_a_snapshot_resumes_with_the_same_sound():
    first, second = busy_game(), busy_game()
    record(first, 0.8, lambda _time: ["moveLeft"])
    second.restore(json.loads(json.dumps(first.snapshot(), allow_nan=False)))
    heard = [record(game, 2, lambda _time: ["moveLeft"]) for game in (first, second)]
    assert heard[0].any()
    assert np.array_equal(*heard)
    assert first.snapshot() == second.snapshot()


def test_a_save_follows_a_level_that_now_has_fewer_voices_and_a_moved_speaker():
    def game(x, voices):
        return start(
            {"a": 300, "b": 700},
            settings={"a": {"priority": 1}},
            speakers=[speaker("a", x, 0), speaker("b", 0, 2)],
            voices={"maxTotal": voices},
        )

    edited, fresh = game(-2, 1), game(-2, 1)
    edited.restore(game(2, 8).snapshot())
    assert (edited.read("voices"), edited.read("stolen")) == (1, 1)
    heard = record(edited, 0.5)
    assert heard.any() and np.array_equal(heard, record(fresh, 0.5))


def test_a_snapshot_of_another_level_is_refused():
    game, saved = start({"a": 300}), busy_game().snapshot()
    before = game.snapshot()
    with pytest.raises(InputError, match=r"systems\.audio\.mixer: The sounds or buses"):
        game.restore(saved)
    assert game.snapshot() == before


def test_scripts_read_zones_and_drive_buses():
    game = busy_game()
    assert [game.read(name) for name in ("zone", "zone:a", "zone:b")] == ["a", 0.625, 0.375]
    with pytest.raises(KeyError):
        game.read("zone:typo")
    for name, given, level in [
        ("audio.duck", {"bus": "sfx", "amount": 0.5}, 0.5),
        ("audio.set", {"gain": 0.5}, 0.25),
        ("audio.release", {"bus": "sfx"}, 0.5),
        ("audio.mute", None, 0),
    ]:
        assert game.command(name, given)
        record(game, 0.5)
        assert game.read("bus:sfx") == level
    for name, given in [
        ("audio.play", {"sound": "typo"}),
        ("audio.duck", None),
        ("audio.set", {"gain": -1}),
    ]:
        assert not game.command(name, given)


def test_a_duck_of_no_bus_is_stored_as_that():
    assert decode(Duck, encode(Duck(buses=()))).buses == ()


def numbers_in(value):
    """Each as its container and its key."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            yield from numbers_in(item)
        elif type(item) in (int, float):
            yield value, key


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("damaged", ["level", "snapshot"])
def test_wild_numbers_are_refused_clearly_or_played(damaged):
    rng, model, played = random.Random(1), busy_game(), 0
    record(model, 0.5, lambda _time: ["moveLeft"])
    for _ in range(80):
        audio, saved = encode(model.state.level.audio), model.snapshot()
        places = list(numbers_in(audio if damaged == "level" else saved["systems"]["audio"]))
        for owner, key in rng.sample(places, 3):
            owner[key] = rng.choice([0, -1, 0.5, 1e-300, 1e9, -1e40, 1.7e308, -1.7e308])
        with contextlib.suppress(InputError):
            level = replace(model.state.level, audio=decode(Audio, audio))
            game = Game.start(LoadedLevel(level, model.state.assets))
            game.restore(saved)
            record(game, 0.05, lambda _time: ["moveLeft"])
            game.hud(), game.read("zone:a"), game.read("bus:sfx")
            json.dumps(game.snapshot(), allow_nan=False)
            played += 1
    assert played > 5
