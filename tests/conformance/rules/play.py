import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.javascript import is_finite
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.models import Box, Model
from engine_runtime.level.placements import Placements
from engine_runtime.level.player import Player
from engine_runtime.play.game import Game
from engine_runtime.play.runner import Runner
from engine_runtime.play.scripts.replay import run_script
from engine_runtime.play.scripts.script import Script
from engine_runtime.play.state import State
from engine_runtime.play.system import Action, System
from engine_runtime.play.timeline import Row, digest, timeline_text
from engine_runtime.records import decode
from engine_runtime.world import World
from tests.conformance.harness import Missing, rule, with_numbers

FAILURE = {"error": True}


class ProfileGround:
    def __init__(self, ground):
        self._slope = ground.get("slopeX", 0)
        self._z, self._heights = zip(*ground.get("profileZ") or [(0, 0)], strict=True)
        self.water_height = lambda _x, _z: ground.get("waterLevel")

    def height(self, x, z):
        return self._slope * x + float(np.interp(z, self._z, self._heights))


def state_of(world, seed=None):
    """Each collider is a placement, with a model of its own."""
    colliders = world.get("boxes", [])
    ids = tuple(map(str, range(len(colliders))))
    level = Level(
        player=decode(Player, world),
        models=dict.fromkeys(ids, Model(url="box.glb")),
        placements=Placements(
            ids,
            ids,
            np.array([item["position"] for item in colliders], dtype=float).reshape(-1, 3),
            upright_bases([item.get("rotationY", 0) for item in colliders]).reshape(-1, 3, 3),
        ),
        collision={
            key: (
                Box(
                    center=item.get("offset", (0, 0, 0)),
                    half_extents=item.get("halfExtents", (0.5, 0.5, 0.5)),
                ),
            )
            for key, item in zip(ids, colliders, strict=True)
        },
    )
    built = World(level, LazyAssets(), ProfileGround(world.get("ground", {})))
    state = State(LoadedLevel(level, built.assets), seed, built)
    state.player.place(world.get("start", (0, 0, 0)))
    return state


@rule("walk", tolerance=1e-7)
def walk(case):
    state = state_of(case)
    walker, controller = state.player, state.controller
    results = []
    for segment in case["segments"]:
        held, heading = segment["held"], segment.get("heading")
        if segment.get("analog") is not None:
            return Missing.ANALOG
        if heading is None and {"turnLeft", "turnRight"} & set(held):
            return Missing.KEY_TURNING
        heading = walker.heading if heading is None else heading
        heights = []
        for _ in range(segment["ticks"]):
            controller.tick(walker, state.walk, case["dt"], held=held, heading=heading)
            heights.append(walker.y)
        results.append(
            {
                "position": walker.position,
                "velocity": (walker.vx, walker.vy, walker.vz),
                "grounded": walker.grounded,
                "facing": walker.facing,
                "peakY": max(heights),
            }
        )
    return results


@rule("runner")
def runner(case):
    level = Level(name=case.get("name", ""))
    game = Game(State(LoadedLevel(level, LazyAssets()), case.get("seed")), [])
    state, simulation = game.state, with_numbers(case.get("simulation", {}))
    if not (is_finite(hz := simulation.get("hz")) and hz > 0):
        return Missing.VARIABLE_RATE
    state.aim(case.get("heading"), case.get("pitch"))
    running = Runner(
        lambda dt: game.tick(dt=dt),
        hz=hz,
        max_step_seconds=case.get("maxStepSeconds", 0.05),
        max_catch_up_steps=simulation.get("maxCatchUpSteps", 5),
    )
    slot = {}

    def run(op):
        match op["op"]:
            case "step":
                elapsed = running.step(op["dt"])
                counts = {key: getattr(running, key) for key in ("steps", "alpha", "dropped")}
                return counts | {"elapsed": elapsed, "tick": state.tick}
            case "aim":
                state.aim(op.get("heading"), op.get("pitch"))
                return {"heading": state.heading, "pitch": state.pitch}
            case "rng":
                return state.rng()
            case "save":
                slot.update(game=game.snapshot(), accumulator=running.accumulator)
            case "load":
                game.restore(slot["game"])
                running.resume(slot["accumulator"])
        return None

    return [run(op) for op in with_numbers(case["ops"])]


@rule("play-script")
def play_script(case):
    try:
        script = decode(Script, case)
    except InputError:
        return FAILURE
    steps = [
        {"tick": step.tick, "ticks": step.ticks, "label": step.title}
        for step in script.ordered_steps
    ]
    return {"dt": script.dt, "totalTicks": script.total_ticks, "steps": steps}


@rule("play-digest")
def play_digest(case):
    rows = [
        Row(row["tick"], row["kind"], row["label"], with_numbers(row.get("values")))
        for row in case["timeline"]
    ]
    return {"text": timeline_text(rows), "digest": digest(rows)}


@rule("play-run")
def play_run(case):
    class Commands(System):
        name = "commands"

        def commands(self):
            return {
                name: lambda _given, command=command: command.get("reject")
                for name, command in case["commands"].items()
            }

    script = decode(Script, case["script"])
    state = state_of(case["world"], script.seed)
    actions = [Action(item["id"], repeat_ms=item.get("repeatMs", 0)) for item in case["actions"]]
    run = run_script(Game(state, [Commands(state)], actions), script)
    timeline = [row.to_json() for row in run.timeline]
    return {"ticks": run.ticks, "timeline": timeline, "passed": run.passed, "digest": run.digest}


@rule("settings")
def settings(_case):
    return Missing.SETTINGS
