"""One spell of play, from P to Esc. It needs no window."""

import itertools
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from blender_addon.ground.preview import Previewed
from engine_runtime.errors import InputError
from engine_runtime.level import LoadedLevel
from engine_runtime.lod.quality_tiers import TIERS
from engine_runtime.play.live import LivePlay
from engine_runtime.play.save_files import read_save, write_save, write_script
from engine_runtime.play.scripts.replay import Run

from .preferences import ACTION_KEYS, TOOL_KEYS, PlayOptions
from .scene.game_scene import GameScene, Picked
from .scene.quality import RenderQuality

_NOTICE_SECONDS = 5.0
_FRAMES_TIMED = 60


class Session:
    def __init__(
        self,
        loaded: LoadedLevel,
        live: LivePlay,
        options: PlayOptions,
        authored: RenderQuality,
        folder: Path,
        ground: Previewed | None = None,
    ) -> None:
        """`folder` takes recordings and saves."""
        self.live, self.game, self.options = live, live.game, options
        self._authored, self._folder = authored, folder
        self.tier = options.quality
        self.page = 0
        self.shows_solids = False
        self.picked: Picked | None = None
        self.outcomes: list[str] = []  # Worth repeating once play is over.
        self.frame_seconds: deque[float] = deque(maxlen=_FRAMES_TIMED)
        self.work_seconds: deque[float] = deque(maxlen=_FRAMES_TIMED)
        self._notice, self._notice_until = "", 0.0
        self._problems_told = 0
        self._tools: dict[str, Callable[[], None]] = {
            "pick": self.pick,
            "page": self.next_page,
            "pause": live.toggle_pause,
            "step": live.step_once,
            "tint": self.toggle_tint,
            "collision": self.toggle_solids,
            "quality": self.next_quality,
            "record": self.toggle_recording,
            "save": self.save,
            "load": self.load,
        }
        self.keys = self._bind_keys()
        self.game_scene = GameScene(
            loaded, self.game, authored.capped(self.tier), live=True, ground=ground
        )

    @property
    def notice(self) -> str:
        return self._notice if time.monotonic() < self._notice_until else ""

    def key(self, key: str, *, down: bool, repeat: bool = False) -> None:
        name = self.keys.get(key)
        if name in self._tools:
            if down and (not repeat or name == "step"):
                self._use(self._tools[name])
        elif name:  # A key that went down under the cover is known only by its repeats.
            (self.live.press if down else self.live.release)(name)

    def mouse(self, right: float, up: float) -> None:
        """In pixels."""
        options = self.options
        tilt = -up if options.invert_mouse else up
        self.live.look(-right * options.sensitivity, tilt * options.sensitivity)

    def advance(self, seconds: float) -> None:
        """One frame's work, but for drawing."""
        started, live = time.perf_counter(), self.live
        live.advance(seconds)
        self.game_scene.update(live.camera, alpha=live.alpha, paused=live.paused)
        if live.replayed:
            self._tell(_describe(live.replayed), lasting=True)
            live.replayed = None
        if not self.notice and (problems := self.game.state.problems[self._problems_told :]):
            first, *others = problems
            more = f" {len(others)} more will be listed when you leave." if others else ""
            self._tell(f"{first}{more}")
            self._problems_told += len(problems)
        self.frame_seconds.append(seconds)
        self.work_seconds.append(time.perf_counter() - started)

    def close(self) -> None:
        try:
            self._use(self._finish_recording)
        finally:
            self.game_scene.close()

    def pick(self) -> None:
        self.picked = self.game_scene.pick(self.live.camera)
        if picked := self.picked:
            self._tell(f"{picked.name}  ·  id {picked.id}  ·  {picked.distance:.1f} m away")
        else:
            self._tell("There is nothing under the dot")

    def next_page(self) -> None:
        self.page += 1

    def toggle_tint(self) -> None:
        with self.game_scene.making():
            self.game_scene.props.tint(not self.game_scene.props.tinted)

    def toggle_solids(self) -> None:
        self.shows_solids = not self.shows_solids

    def next_quality(self) -> None:
        tiers = list(TIERS)
        self.tier = tiers[(tiers.index(self.tier) + 1) % len(tiers)]
        self.game_scene.set_quality(self._authored.capped(self.tier))
        self._tell(f"{self.tier.title()} quality, to {self.game_scene.quality.draw_distance:g} m")

    def toggle_recording(self) -> None:
        if self.live.recorder:
            self._finish_recording()
        else:
            self.live.start_recording()

    def save(self) -> None:
        path = self._unused_path("save")
        write_save(path, self.game)
        self._tell(f"Saved to {path}", lasting=True)

    def load(self) -> None:
        saves = list(self._folder.glob("save-*.json"))
        if not saves:
            raise InputError(str(self._folder), "There is no save here", "Save first")
        path = max(saves, key=lambda save: (save.stat().st_mtime_ns, save.name))
        snapshot = read_save(path)
        self._finish_recording()
        try:
            self.live.restore(snapshot)
        except InputError as error:
            raise error.within(path) from None
        self._tell(f"Loaded {path.name}")

    def _finish_recording(self) -> None:
        if script := self.live.stop_recording():
            path = self._unused_path("walk")
            write_script(path, script)
            digest = script.recorded.digest if script.recorded else ""
            self._tell(f"Recorded to {path}, with the digest {digest}", lasting=True)

    def _bind_keys(self) -> dict[str, str]:
        """What each key does. The preferences come before a system's wishes."""
        actions, chosen = self.game.bindings.actions, self.options.keys
        # A click identifies, unless the level has something to fire.
        keys = {"LEFTMOUSE": "pick"} | {
            item.key: name for name, item in actions.items() if item.key
        }
        keys |= {chosen[name]: name for name in TOOL_KEYS}
        return keys | {chosen[name]: name for name in ACTION_KEYS if name in actions}

    def _unused_path(self, stem: str) -> Path:
        paths = (self._folder / f"{stem}-{number:03}.json" for number in itertools.count(1))
        return next(path for path in paths if not path.exists())

    def _use(self, tool: Callable[[], None]) -> None:
        try:
            tool()
        except (InputError, OSError) as error:
            self._tell(str(error), lasting=True)

    def _tell(self, notice: str, *, lasting: bool = False) -> None:
        self._notice, self._notice_until = notice, time.monotonic() + _NOTICE_SECONDS
        if lasting:
            self.outcomes.append(notice)


def _describe(run: Run) -> str:
    passed = len(run.checks) - len(run.failures)
    return f"The script ended: {passed} of {len(run.checks)} checks passed, digest {run.digest}"
