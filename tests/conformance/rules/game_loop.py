from types import SimpleNamespace

from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.combat import (
    CooldownGroup,
    DamageTable,
    Defence,
    HitZones,
    OnDeath,
    Slot,
)
from engine_runtime.level.gameplay.shots import ShotSpec
from engine_runtime.play.game_loop.damage import DamageRules, time_to_kill
from engine_runtime.play.game_loop.death import Deaths
from engine_runtime.play.game_loop.kit import GroupState, Kit, Resource, SlotState
from engine_runtime.play.game_loop.runs import RunLoop, RunState
from engine_runtime.play.game_loop.shot import Shot
from engine_runtime.records import decode, encode
from engine_runtime.rng import Rng
from tests.conformance.harness import rule
from tests.support.names import camel_keys, snake_keys


def with_ops(name, *, paths=False):
    """Register `build(case) -> perform(op)`; either may refuse."""

    def attempt(call, argument):
        try:
            return call(argument)
        except InputError as error:
            return {"error": True} | ({"path": error.place.removeprefix("$.")} if paths else {})

    def register(build):
        @rule(name)
        def adapter(case):
            perform = attempt(build, case)
            return [attempt(perform, op) for op in case["ops"]] if callable(perform) else perform

    return register


@with_ops("run-loop")
def run_loop(case):
    table = case["config"].get("changes", [])
    changes = [SimpleNamespace(**{"weight": 1, "after": 0} | change) for change in table]
    loop = RunLoop(case["config"]["seed"], changes)

    def offered(offer):
        run, change = offer
        return {"run": run, "changeId": change and change.id, "change": change and change.value}

    def perform(op):
        match op["op"]:
            case "offer":
                return offered(loop.offer())
            case "start":
                return offered(loop.start())
            case "carry":
                return loop.carry(op["amount"])
            case "present":
                return [{"id": pick.id, "change": pick.value} for pick in loop.present(op["count"])]
            case "choose":
                return loop.choose(op["id"])
            case "settle":
                result = loop.settle(op["outcome"], op.get("multiplier", 1))._asdict()
                totals = {"completed": loop.state.completed, "bestHaul": loop.state.best_haul}
                return result | totals | {"next": offered(loop.offer())}
            case "snapshot":
                return camel_keys(vars(loop.state))
            case "restore":
                return loop.restore(RunState(**snake_keys(op["state"])))

    return perform


@with_ops("ability-kit")
def ability_kit(case):
    resource = Resource(case["resource"]) if case.get("resource") is not None else None
    groups = decode(tuple[CooldownGroup, ...], case.get("groups", []))
    kit = Kit(decode(tuple[Slot, ...], case["slots"]), groups, resource)

    def view(op):
        known = op["slot"] in kit.slots
        return camel_keys(kit.view(op["slot"], op.get("available"))._asdict()) if known else None

    def perform(op):
        match op["op"]:
            case "cast" | "canCast":
                call = kit.cast if op["op"] == "cast" else kit.refusal
                reason = call(op["slot"], op.get("available"))
                return {"ok": not reason, "slot": view(op)} | ({"reason": reason} if reason else {})
            case "view":
                return view(op)
            case "tick":
                return kit.tick(op["dt"])
            case "resource":
                return resource and resource.amount
            case "retune":
                return kit.retune(op["slot"], op.get("cooldownMs"), op.get("resourceCost"))
            case "reset":
                return kit.reset(op.get("slot"))
            case "state":
                parts = {"slots": kit.slots.values(), "groups": kit.groups.values()}
                return {key: [camel_keys(vars(item)) for item in parts[key]] for key in parts}
            case "restore":
                slots = [SlotState(**snake_keys(item)) for item in op["state"]["slots"]]
                groups = [GroupState(**snake_keys(item)) for item in op["state"]["groups"]]
                return kit.restore(slots, groups)

    return perform


@with_ops("shot", paths=True)
def shots(case):
    shot = Shot(decode(ShotSpec, case["spec"]))

    def perform(op):
        match op["op"]:
            case "resolve":
                return resolved(shot)
            case "falloff":
                return shot.falloff(op["distance"])
            case "hit":
                scale = shot.hit(op["distance"], op["index"])
                return {"applies": scale is not None, "scale": scale or 0}
            case "arc":
                return camel_keys(shot.arc(op["origin"], op["direction"])._asdict())

    return perform


def resolved(shot):
    contact, body = shot.contact, shot.body
    flight = ("speed", "gravity", "drag", "radius", "homing", "fuse")
    return {
        "mode": "body" if body else "trace",
        "range": shot.range,
        "trace": None if body else {"range": shot.range},
        "body": body and {key: getattr(body, key) for key in flight} | {"lifetime": shot.lifetime},
        "contact": {
            "damage": contact.damage and {"statuses": []} | encode(contact.damage),
            "falloff": encode(contact.falloff),
            "penetration": {"count": shot.penetrations, "keepDamage": shot.keeps_damage},
            "splash": encode(contact.splash),
            "ricochet": contact.ricochet and encode(contact.ricochet) | {"count": shot.ricochets},
        },
    }


@with_ops("damage")
def damage(case):
    rules = DamageRules(decode(DamageTable, case["table"]), decode(HitZones, case["zones"]))
    rng = Rng.seeded(case["seed"])

    def hit(op, zone):
        target = decode(Defence, case["targets"].get(op["target"]))
        return rules.hit(target, op["type"], op["base"], zone)

    def perform(op):
        if op["op"] == "hit":
            result = hit(op, rules.roll_zone(op.get("zone"), rng))
            return result._asdict() | {"zone": result.zone._asdict()}
        each = hit(op, rules.zone(op.get("zone"), crit=op.get("crit", False))).damage
        return camel_keys(time_to_kill(each, op["hp"], op["intervalSeconds"])._asdict())

    return perform


@with_ops("death")
def death(case):
    def roll(table):
        return [SimpleNamespace(item=row.get("item"), row=row) for row in case["tables"][table]]

    rules, entities = decode(OnDeath, case["onDeath"] or {}), case["entities"]
    deaths = Deaths(entities, roll, Rng.seeded(case["seed"]))

    def perform(op):
        if op["op"] == "revive":
            return deaths.revive(op["id"])
        death = deaths.die(op["id"], op["reason"], entities.get(op["id"]), rules)
        if isinstance(death, str):
            return {"status": "rejected", "reason": death}
        return {
            "status": "resolved",
            "drops": [drop.row for drop in death.drops],
            "ranCommand": death.command and death.command.name,
            "spawned": [drop.row | {"position": position} for drop, position in death.spawned],
            "granted": [drop.row for drop in death.granted],
        }

    return perform
