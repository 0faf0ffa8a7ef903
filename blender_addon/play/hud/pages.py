"""What the HUD says."""

import statistics
from collections.abc import Collection, Iterator

from blender_addon.play.preferences import KEYS, key_name
from blender_addon.play.session import Session
from engine_runtime.level import Level
from engine_runtime.play.player.footsteps import footing
from engine_runtime.play.system import HudLine

OVERVIEW, FRAME, TRIANGLES, WORLD, KEY_LIST = "Overview", "Frame", "Triangles", "World", "Keys"
_MODELS_LISTED = 12
_FRAME_BUDGET = 1 / 60
_COVERINGS = {
    "ground": "",
    "road": ", under a road",
    "prop": ", under a prop",
    "water": ", under water",
}


def hud_pages(session: Session) -> dict[str, list[HudLine]]:
    """In the order of their tabs. The page "" is always shown."""
    lines = [
        *_frame(session),
        *_triangles(session),
        *_world(session),
        *session.game.hud(),
        *(line for view in session.game_scene.views for line in view.hud()),
        *_status(session),
        *_keys(session),
    ]
    pages: dict[str, list[HudLine]] = {"": [], OVERVIEW: []}
    for line in lines:
        pages.setdefault(line.page, []).append(line)
    pages[OVERVIEW] = [line for line in lines if line.overview]
    return pages


def _frame(session: Session) -> Iterator[HudLine]:
    def timing(label: str, seconds: Collection[float]) -> HudLine:
        middle, worst = statistics.median(seconds or [0]), max(seconds, default=0)
        value = f"{middle * 1000:.1f} ms\tat worst {worst * 1000:.1f}"
        return HudLine(FRAME, label, value, middle / _FRAME_BUDGET)

    elapsed, quality = sum(session.frame_seconds), session.game_scene.quality
    rate = len(session.frame_seconds) / elapsed if elapsed else 0
    yield HudLine(FRAME, "Frames a second", f"{rate:.{int(rate < 10)}f}", overview=True)
    yield timing("Frame", session.frame_seconds)
    yield timing("Rules and writing", session.work_seconds)
    yield timing("One tick", session.live.tick_seconds)
    yield HudLine(FRAME, "Tick", f"{session.game.state.tick:,}")
    yield HudLine(FRAME, "Quality", f"{session.tier.title()}, to {quality.draw_distance:g} m")


def _triangles(session: Session) -> Iterator[HudLine]:
    drawn = session.game_scene.attribution(_MODELS_LISTED)
    yield HudLine(TRIANGLES, "Triangles", f"{drawn.triangles:,}", overview=True)
    yield HudLine(TRIANGLES, "", "Instances\tDraws\tTriangles")
    for line in drawn.lines:
        value = f"{line.instances:,}\t{line.draws:,}\t{line.triangles:,}"
        yield HudLine(TRIANGLES, line.label, value, line.triangles / max(1, drawn.triangles))


def _world(session: Session) -> Iterator[HudLine]:
    state = session.game.state
    player, under = state.player, footing(state)
    material = state.ground.material_at(player.x, player.z).title()
    gait = "swimming" if player.swimming else "on foot" if player.grounded else "in the air"
    yield HudLine(WORLD, "Collision", _collision(state.level))
    if state.world.has_ground:
        yield HudLine(WORLD, "Ground", material + _COVERINGS[under])
    yield HudLine(WORLD, "Position", ", ".join(f"{value:.1f}" for value in player.position))
    if state.carrier is None:
        yield HudLine(WORLD, "Speed", f"{player.speed:.1f} m/s, {gait}")
    if session.picked:
        yield HudLine(WORLD, "Identified", session.picked.name)


def _collision(level: Level) -> str:
    if level.mesh_collision is None:
        return "Boxes"
    return "Boxes fitted for jgengine" if level.mesh_collision.fitted else "Meshes"


def _status(session: Session) -> Iterator[HudLine]:
    level = session.game.state.level
    if session.shows_solids or (level.mesh_collision and level.mesh_collision.fitted):
        yield HudLine("", "Collision", _collision(level))
    live, meshes, keys = session.live, session.game_scene.context.meshes, session.options.keys
    if live.paused:
        hints = f"{key_name(keys['step'])} steps, {key_name(keys['fly'])} looks around"
        yield HudLine("", "Paused", hints)
    if live.recorder:
        yield HudLine("", "Recording", f"{live.recorder.seconds:.0f} s")
    if replay := live.replay:
        yield HudLine(
            "", "Script", f"tick {replay.ticks:,}", replay.ticks / replay.script.total_ticks
        )
    if meshes.is_baking:
        label, fraction = meshes.progress
        yield HudLine("", label, f"{fraction:.0%}", fraction)


def _keys(session: Session) -> Iterator[HudLine]:
    actions = session.game.bindings.actions
    for name, key in {name: key for key, name in session.keys.items()}.items():
        label = KEYS[name][0] if name in KEYS else actions[name].label or name
        yield HudLine(KEY_LIST, label, key_name(key))
    yield HudLine(KEY_LIST, "Leave", "Esc")
