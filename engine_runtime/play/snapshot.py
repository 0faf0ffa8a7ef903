"""The stored form of a game."""

import copy
import dataclasses
from collections.abc import Sequence
from dataclasses import field

from engine_runtime.errors import InputError
from engine_runtime.records import Json, Point2, Point3, Record, decode, encode
from engine_runtime.world import Start

from .camera import Camera
from .state import State
from .system import System
from .walking.box_walker import Walker

FARTHEST = 1e9
_MISFIT = "Load a save that was made with this level as it is now"


class _SavedWalker(Record):
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    lift: float
    heading: float
    facing: float
    grounded: bool
    jump_held: bool
    crouched: bool
    swimming: bool

    def __post_init__(self) -> None:
        for name in ("x", "y", "z", "vx", "vy", "vz", "lift"):
            if abs(getattr(self, name)) > FARTHEST:
                raise InputError(name, f"This is beyond {FARTHEST:g}", "Write a smaller number")


class _SavedCamera(Record):
    position: Point3
    heading: float
    pitch: float


class _SavedStart(Record):
    position: Point3
    heading: float


class Snapshot(Record):
    seed: str | float
    tick: int
    seconds: float
    rng: int
    aim: Point2
    player: _SavedWalker
    carrier: str | None = None
    viewpoint: _SavedCamera | None = None
    start: _SavedStart | None = (
        None  # Of a walk that began below the view, in a level with no spawn.
    )
    fired_at: dict[str, float] = field(default_factory=dict)
    runs: dict[str, int] = field(default_factory=dict)
    systems: dict[str, Json] = field(default_factory=dict)


def snapshot_core(
    state: State, fired_at: dict[str, float], runs: dict[str, int], systems: dict[str, Json]
) -> Json:
    return encode(
        Snapshot(
            seed=state.seed,
            tick=state.tick,
            seconds=state.seconds,
            rng=state.rng.state,
            aim=(state.heading, state.pitch),
            player=_SavedWalker(**dataclasses.asdict(state.player)),
            carrier=state.carrier,
            viewpoint=_SavedCamera(**vars(state.viewpoint)) if state.viewpoint else None,
            start=None
            if state.start == state.world.start
            else _SavedStart(**state.start._asdict()),
            fired_at=fired_at,
            runs=runs,
            systems=systems,
        )
    )


def restore_core(state: State, systems: Sequence[System], snapshot: Json) -> Snapshot:
    saved = decode(Snapshot, snapshot)
    names = {system.name for system in systems}
    if differing := sorted(names ^ saved.systems.keys()):
        cause = f'Only the {"level" if differing[0] in names else "save"} has "{differing[0]}"'
        raise InputError("$.systems", cause, _MISFIT)
    if saved.carrier not in {None, *names}:
        raise InputError("$.carrier", "The level has no such system", _MISFIT)
    if not 0 <= saved.tick < 2**53:
        raise InputError("$.tick", "This is not a count of ticks", "Write a whole number from 0")

    state.seed, state.tick, state.seconds = saved.seed, saved.tick, saved.seconds
    state.rng.state = saved.rng
    state.heading, state.pitch = saved.aim
    for item in dataclasses.fields(Walker):
        setattr(state.player, item.name, getattr(saved.player, item.name))
    state.carrier, view = saved.carrier, saved.viewpoint
    state.viewpoint = Camera(view.position, view.heading, view.pitch) if view else None
    state.start = (
        Start(start.position, start.heading) if (start := saved.start) else state.world.start
    )
    for system in systems:
        _restore_system(system, saved.systems[system.name])
    return saved


def _restore_system(system: System, saved: Json) -> None:
    place = f"$.systems.{system.name}"
    try:
        system.restore(copy.deepcopy(saved))
    except InputError as error:
        inner = error.place.removeprefix("$")
        place += inner if error.place.startswith("$") or not inner else f": {inner}"
        raise InputError(place, error.cause, error.cure) from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError(place, "This does not fit the level", _MISFIT) from None
