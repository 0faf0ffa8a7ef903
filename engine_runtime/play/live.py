"""A game played as time passes, from keys and a mouse or from a script."""

import math
import time
from collections import deque
from dataclasses import replace

from engine_runtime.collision.meshes import MeshSolids
from engine_runtime.records import Json

from .camera import Camera
from .game import Game
from .player.flight import flown
from .runner import TICKS_PER_SECOND, Runner
from .scripts.recorder import Recorder
from .scripts.replay import Replay, Run
from .scripts.script import Script
from .walking.box_walker import CROUCHED_EYE_HEIGHT, EYE_HEIGHT

# Down to four frames a second the game keeps up with the clock; below that it slows.
_LONGEST_FRAME = 0.25
_STEEPEST = 1.55
_AIM_DECIMALS = 4  # Keeps recordings short, and is finer than a pixel.
_TELEPORT = 5.0  # A move this long in one tick is not blended.
_CROUCH_RATE = 14.0
_LONGEST_STEP = 1.0
_MOST_LAG = EYE_HEIGHT - CROUCHED_EYE_HEIGHT


class LivePlay:
    """Input waits for the next tick, so what happens does not depend on the frame rate."""

    def __init__(self, game: Game, script: Script | None = None) -> None:
        self.game = game
        self.paused = False
        self.recorder: Recorder | None = None
        self.replay = Replay(game, script) if script else None
        self.replayed: Run | None = None
        self.inspector: Camera | None = None  # Flies about while the game is paused.
        self.tick_seconds: deque[float] = deque(maxlen=2 * TICKS_PER_SECOND)
        self._runner = Runner(
            lambda _dt: None if self.paused else self._tick(),  # A replay's end pauses.
            hz=1 / script.dt if script else TICKS_PER_SECOND,
            max_step_seconds=_LONGEST_FRAME,
            max_catch_up_steps=_LONGEST_FRAME * TICKS_PER_SECOND + 1,
        )
        self._down: set[str] = set()
        self._tapped: set[str] = set()  # A press between two ticks still counts for one.
        self._turn = self._tilt = 0.0
        self._before = game.state.camera
        self._stoop = 0.0  # How far the drawn eye lags behind a crouch or a stair.

    @property
    def alpha(self) -> float:
        return 1.0 if self.paused else self._runner.alpha

    @property
    def camera(self) -> Camera:
        """Blended between the last two ticks, and turned by the mouse at once."""
        if self.inspector:
            return self.inspector
        now = self.game.state.camera
        alpha = 1.0 if math.dist(self._before.position, now.position) > _TELEPORT else self.alpha
        camera = self._before.towards(now, alpha)
        if self.game.state.viewpoint:
            return camera
        x, y, z = camera.position
        aim = (camera.heading, camera.pitch) if self.replay else self._aim()
        return Camera((x, y + self._stoop, z), *aim)

    def press(self, action: str) -> None:
        if action in self._down:
            return
        self._down.add(action)
        if not self.paused:
            self._tapped.add(action)
        elif action == "fly":
            self.inspector = None if self.inspector else self.camera

    def release(self, action: str) -> None:
        self._down.discard(action)

    def release_all(self) -> None:
        self._down.clear()

    def look(self, turn: float, tilt: float) -> None:
        """Add to the heading and the pitch."""
        if view := self.inspector:
            pitch = _clamp_pitch(view.pitch + tilt)
            self.inspector = replace(view, heading=view.heading + turn, pitch=pitch)
        elif not self.replay:
            pitch = self.game.state.pitch
            self._turn += turn
            self._tilt = _clamp_pitch(pitch + self._tilt + tilt) - pitch if tilt else self._tilt

    def advance(self, seconds: float) -> None:
        seconds = min(seconds, _LONGEST_FRAME)
        if not self.paused:
            self._runner.step(seconds)
        elif view := self.inspector:
            self.inspector = replace(view, position=flown(view, self._down, seconds))
        self._stoop *= math.exp(-_CROUCH_RATE * seconds)

    def toggle_pause(self) -> None:
        self.paused, self.inspector = not self.paused, None

    def step_once(self) -> None:
        """Pause, and run one tick."""
        self.paused = True
        self._tick()

    def start_recording(self, *, is_new: bool = False) -> None:
        self._end_replay()
        self.recorder = Recorder(self.game, is_new=is_new)

    def stop_recording(self) -> Script | None:
        recorder, self.recorder = self.recorder, None
        return recorder.finish() if recorder else None

    def restore(self, snapshot: Json) -> None:
        """Stop recording first, since a script cannot hold this jump. It ends a replay."""
        self.game.restore(snapshot)
        self._end_replay()
        self._before, self._turn, self._tilt = self.game.state.camera, 0.0, 0.0

    def _end_replay(self) -> None:
        self.replay, self._runner.hz = None, TICKS_PER_SECOND
        self._runner.resume(0.0)

    def _aim(self) -> tuple[float, float]:
        state = self.game.state
        if not (self._turn or self._tilt):
            return state.heading, state.pitch
        heading = math.remainder(state.heading + self._turn, math.tau)
        return round(heading, _AIM_DECIMALS), round(state.pitch + self._tilt, _AIM_DECIMALS)

    def _tick(self) -> None:
        state, started = self.game.state, time.perf_counter()
        self._before, eye_height = state.camera, state.eye.position[1] - state.player.y
        feet, was_walking = state.player.position, self._walks_on_meshes()
        if self.replay:
            self._tick_replay(self.replay)
        else:
            self._tick_input()
        if not state.viewpoint:
            dropped = eye_height - (state.eye.position[1] - state.player.y)
            is_a_step = math.dist(feet, state.player.position) < _LONGEST_STEP
            if was_walking and is_a_step and self._walks_on_meshes():
                lag = self._stoop + dropped + feet[1] + state.carried_up - state.player.y
                dropped = max(-_MOST_LAG, min(_MOST_LAG, lag)) - self._stoop
            x, y, z = self._before.position
            self._before = replace(self._before, position=(x, y - dropped, z))
            self._stoop += dropped
        self.tick_seconds.append(time.perf_counter() - started)

    def _walks_on_meshes(self) -> bool:
        state = self.game.state
        is_walking = state.player.grounded and state.carrier is None
        return is_walking and isinstance(state.solids, MeshSolids)

    def _tick_replay(self, replay: Replay) -> None:
        replay.tick()
        if replay.done:
            self.replayed, self.paused = replay.finish(), True
            self._end_replay()

    def _tick_input(self) -> None:
        held = set() if self.inspector else self._down | self._tapped
        heading, pitch = self._aim()
        self._tapped.clear()
        self._turn = self._tilt = 0.0
        if self.recorder:
            self.recorder.tick(held, heading, pitch)
        else:
            self.game.state.aim(heading, pitch)
            self.game.tick(held)


def _clamp_pitch(pitch: float) -> float:
    return max(-_STEEPEST, min(_STEEPEST, pitch))
