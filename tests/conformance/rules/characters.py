import json
from dataclasses import asdict

from engine_runtime.level.gameplay.characters import Animation, ClipData, UpdateBand
from engine_runtime.level.models import CharacterLod
from engine_runtime.lod.character_tiers import CharacterTiers, resolve_policy
from engine_runtime.lod.scheduler import Scheduler, band_index
from engine_runtime.play.animation.animator import Animator
from engine_runtime.play.animation.graph import Graph
from engine_runtime.play.animation.locomotion import locomotion_graph
from engine_runtime.play.animation.validate import graph_faults
from engine_runtime.records import decode, encode
from engine_runtime.rng import Rng
from tests.conformance.harness import Missing, rule


@rule("anim-graph")
def anim_graph(case):
    graph = Graph(case["graph"], decode(dict[str, ClipData | float], case["clips"]))
    seed = case.get("seed")
    animator = Animator(graph, None if seed is None else Rng.seeded(seed))
    results, saved = [], None
    for op in case["ops"]:
        match op["op"]:
            case "trigger":
                animator.trigger(op["name"])
            case "save":
                saved = json.dumps(animator.snapshot())
            case "load":
                animator.restore(json.loads(saved))
            case "advance":
                animator.advance(op["dt"], op.get("params") or {})
        results.append(advanced(animator) if op["op"] == "advance" else None)
    return results


def advanced(animator):
    result = {
        "clips": [
            [player.layer.id, item.clip.name, item.weight * player.layer.weight, item.time]
            for player in animator.layers
            for item in player.pose()
        ],
        "events": animator.events,
        "states": [player.state.name for player in animator.layers],
    }
    if any(animator.root_delta):
        result["rootDelta"] = animator.root_delta
    return result | ({"rootMotion": True} if animator.root_motion else {})


@rule("anim-validate")
def anim_validate(case):
    faults = graph_faults(case["graph"])
    return {"valid": not faults, "paths": [fault.place for fault in faults]}


@rule("locomotion-graph")
def locomotion(case):
    return locomotion_graph(decode(Animation, case))


@rule("lod-bands")
def lod_bands(case):
    if case["op"] == "index":
        bands = decode(tuple[UpdateBand, ...], case["bands"])
        return {"indices": [band_index(bands, distance) for distance in case["distances"]]}
    config = case["config"]
    scheduler = Scheduler(
        decode(tuple[UpdateBand, ...], config["bands"]),
        config.get("beyondInterval"),
        stagger=config.get("stagger") is not False,
    )
    if any(call == "clear" for call, *_ in case["ops"]):
        return Missing.FORGETTING
    calls = {
        "step": scheduler.step,
        "remove": scheduler.remove,
        "bandIndex": scheduler.band_index,
        "size": lambda: Missing.FORGETTING,
    }
    return {"results": [calls[call](*rest) for call, *rest in case["ops"]]}


@rule("character-lod")
def character_lod(case):
    tiers = CharacterTiers(resolve_policy(case["lod"] and decode(CharacterLod, case["lod"])))
    return {
        "policy": encode(CharacterLod(**asdict(tiers.policy))),
        "tiers": [[tiers.tier(*entry) for entry in frame] for frame in case["frames"]],
    }
