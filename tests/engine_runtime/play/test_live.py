import random
from itertools import pairwise

import pytest

from engine_runtime.play.game import Game
from engine_runtime.play.live import LivePlay
from engine_runtime.play.save_files import prepare_game, write_script
from engine_runtime.play.scripts.replay import run_script
from engine_runtime.play.scripts.script import load_script
from tests.support.levels.play_levels import grove

ACTIONS = ("moveForward", "moveBack", "moveLeft", "moveRight", "jump", "sprint", "crouch", "fly")
TREES = [(x, 0, z) for x in range(-21, 22, 6) for z in range(-21, 22, 6)]


def fidget(live, seed, frame_seconds, seconds=6):
    chance = random.Random(seed)
    for _ in range(round(seconds / frame_seconds)):
        if chance.random() < 8 * frame_seconds:
            chance.choice([live.press, live.release])(chance.choice(ACTIONS))
        if chance.random() < 0.3:
            live.look(chance.gauss(0, 0.1), chance.gauss(0, 0.1))
        if chance.random() < frame_seconds:
            live.toggle_pause() if live.paused else live.step_once()
        live.advance(frame_seconds * chance.uniform(0.5, 1.5))


def replayed(script, folder, loaded):
    write_script(folder / "walk.json", script)
    script = load_script(folder / "walk.json")
    return run_script(prepare_game(loaded, script, None), script)


@pytest.mark.parametrize("frames_a_second", [5, 24, 60, 240])
@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_recording_replays_exactly_whatever_the_frame_rate(
    frames_a_second, from_the_start, tmp_path
):
    live = LivePlay(Game.start(grove(TREES)))
    if not from_the_start:
        fidget(live, "before", 1 / 30, seconds=2)
    live.start_recording(is_new=from_the_start)
    fidget(live, frames_a_second, 1 / frames_a_second)
    script = live.stop_recording()
    run = replayed(script, tmp_path, grove(TREES))
    assert run.passed
    assert (run.digest, run.snapshot) == (script.recorded.digest, live.game.snapshot())
    assert {check.tick for check in run.checks} == {*range(60, run.ticks, 60), run.ticks}
    assert (script.start is None) == from_the_start


def test_a_recording_fails_once_a_prop_stands_in_its_way(tmp_path):
    live = LivePlay(Game.start(grove()))
    live.start_recording(is_new=True)
    live.press("moveForward")
    for _ in range(30):
        live.advance(0.1)
    script = live.stop_recording()
    run = replayed(script, tmp_path, grove([(0, 0, 6)]))
    assert run.failures[0].label == "z at 2 s"
    assert run.digest != script.recorded.digest


def test_a_script_watched_live_ends_as_it_does_headless():
    live = LivePlay(Game.start(grove(TREES)))
    live.start_recording(is_new=True)
    fidget(live, 1, 1 / 30)
    script = live.stop_recording()
    watched = LivePlay(Game.start(grove(TREES)), script)
    watched.press("jump")
    for _ in range(60):
        watched.look(1, 1)
        watched.advance(0.17)
    assert watched.replayed.digest == script.recorded.digest
    assert watched.game.snapshot() == script.recorded.end


def test_ticks_are_sixty_a_second_and_a_tap_between_two_counts():
    live = LivePlay(Game.start(grove()))
    live.press("jump")
    live.release("jump")
    for _ in range(41):
        live.advance(0.005)
    assert live.game.state.tick == 12
    assert live.game.read("y") == 0.94


def test_a_pause_stops_the_game_but_not_the_camera():
    live = LivePlay(Game.start(grove()))
    live.toggle_pause()
    before = live.game.snapshot()
    live.press("fly")
    live.release("fly")
    live.press("moveForward")
    live.advance(0.25)
    assert live.camera.position == (0, 1.7, 3)
    assert live.game.snapshot() == before
    live.step_once()
    assert (live.game.state.tick, live.paused) == (1, True)
    live.toggle_pause()
    assert live.camera.position == (0, 1.7, 0)


def test_the_camera_moves_evenly_between_ticks():
    live = LivePlay(Game.start(grove()))
    live.press("moveForward")
    depths = []
    for _ in range(200):
        live.advance(1 / 144)
        depths.append(live.camera.position[2])
    assert [b - a for a, b in pairwise(depths[150:])] == pytest.approx([3.5 / 144] * 49)
