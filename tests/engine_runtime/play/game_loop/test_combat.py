import math

import pytest

from engine_runtime.play.game_loop.system import GameLoopSystem
from tests.support.levels.gameplay import boxes, events, play, start, through_json, wait

TRACE = {"kind": "trace"}
LOB = {"kind": "body", "speed": 12, "gravity": 1, "radius": 0.1}


def target(name, z, x=0, **settings):
    return {"id": name, "position": [x, 0, z], "health": 100} | settings


def weapon(delivery=TRACE, *, slot=None, base=40, type="", **contact):
    shot = {"delivery": delivery, "contact": {"damage": {"type": type, "base": base}} | contact}
    return {"id": "Gun", "cooldownMs": 0, "shot": shot} | (slot or {})


def arena(ability, *targets, parts=None, seed="test", **loop):
    loop |= {"abilities": ability if isinstance(ability, list) else [ability]}
    return start(seed, gameLoop=loop | {"targets": list(targets)}, **parts or {})


def shoot(game, seconds=0.1, **aim):
    game.state.aim(**aim)
    game.tick(["fire"])
    wait(game, seconds)
    return [
        game.read(f"target:{name}:health") for name in game.system(GameLoopSystem).arena.targets
    ]


def test_a_trace_stops_at_the_first_target_a_wall_or_its_range():
    row = target("a", 10), target("b", 20)
    assert shoot(arena(weapon(), *row)) == [60, 100]
    assert shoot(arena(weapon(), *row, parts=boxes(((-1, 0, 5), (1, 3, 6))))) == [100, 100]
    assert shoot(arena(weapon(TRACE | {"range": 9}), *row)) == [100, 100]


def test_a_hill_stops_a_shot():
    hill = {"terrain": {"flatten": [{"center": [0, 15], "radius": 3, "height": 4}]}}
    assert shoot(arena(weapon(), target("a", 30), parts={"environment": hill})) == [100]


def test_a_shot_pierces_as_many_as_allowed_and_weakens_with_distance():
    row = target("a", 10.45), target("b", 20.45), target("c", 30.45)
    falloff = {"start": 10, "end": 30, "endScale": 0}
    assert shoot(arena(weapon(penetration={"count": 1}, falloff=falloff), *row)) == [60, 80, 100]
    spent = {"count": 2, "keepDamage": False}
    assert shoot(arena(weapon(penetration=spent), *row)) == [60, 100, 100]


@pytest.mark.parametrize(("angle", "health"), [(20, 80), (5, 100)])
def test_a_shot_glances_off_a_wall(angle, health):
    gun = weapon(ricochet={"count": 1, "angleDeg": angle})
    game = arena(gun, target("a", 20), parts=boxes(((2, 0, 0), (3, 5, 30))))
    assert shoot(game, heading=math.atan2(2, 10)) == [health]


def test_armour_resistance_and_zones():
    types = [{"id": "fire", "vs": {"wood": 2}}, {"id": "acid", "bypassArmor": True}]
    zones = [{"id": "body"}, {"id": "head", "multiplier": 1.5, "above": 0.8}]
    rules = {"damage": {"types": types}, "zones": {"zones": zones, "defaultZone": "body"}}
    crate = target("a", 10, defence={"resistance": "wood", "armor": 300})
    assert shoot(arena(weapon(type="fire"), crate, **rules), pitch=-0.1) == [80]
    assert shoot(arena(weapon(type="acid"), crate, **rules), pitch=-0.1) == [60]
    assert shoot(arena(weapon(type="acid"), crate, **rules)) == [40]
    rules["zones"]["critChance"] = 1
    assert shoot(arena(weapon(type="acid"), crate, **rules)) == [20]


@pytest.mark.parametrize("drag", [0, 0.5])
def test_a_throw_lands_where_its_arc_is_drawn(drag):
    game = arena(weapon(LOB | {"drag": drag}, splash={"radius": 1}))
    game.state.aim(0.3, 0.5)
    loop = game.system(GameLoopSystem)
    _, arc = loop.abilities.arc()
    shoot(game, 3)
    assert math.dist(loop.arena.flashes[-1].point, arc[-1]) < 0.2
    by_rule = loop.abilities.ballistics.shots["Gun"].arc((0, 1.7, 0), game.state.eye.forward)
    assert (math.dist(by_rule.landing, arc[-1]) < 0.05) == (drag == 0)


def test_splash_fades_spares_the_sheltered_and_hurts_the_thrower():
    around = target("near", 2, 2.45), target("far", 2, 9), target("sheltered", 2, -2.45)
    parts = boxes(((-1.5, 0, 0), (-1, 4, 4)))
    aim = {"pitch": -math.atan2(1.7, 2)}
    game = arena(weapon(splash={"radius": 4}), *around, parts=parts)
    assert shoot(game, **aim) == pytest.approx([80, 100, 100], abs=0.1)
    assert game.read("health") == pytest.approx(77, abs=0.2)
    even = weapon(splash={"radius": 4, "falloff": "none", "damageScale": 2})
    assert shoot(arena(even, *around), **aim) == [20, 100, 20]


def test_a_fused_shot_bounces_rests_and_then_goes_off():
    game = arena(weapon(LOB | {"fuse": 3}, splash={"radius": 8}), target("a", 9, 2))
    assert shoot(game, 2.8) == [100]
    assert game.system(GameLoopSystem).abilities.ballistics.flights[0].resting
    wait(game, 0.3)
    assert game.read("target:a:health") < 80 and game.read("shots") == 0


@pytest.mark.parametrize(
    ("settings", "health"),
    [({}, 100), ({"homing": 2}, 60), ({"radius": 3}, 60), ({"homing": 2, "lifetime": 0.5}, 100)],
)
def test_homing_radius_and_lifetime(settings, health):
    game = arena(weapon({"kind": "body", "radius": 0.1} | settings), target("a", 15, 3))
    assert shoot(game, 2) == [health]


def test_charges_groups_and_energy_ration_a_script():
    abilities = [
        weapon(base=1, slot={"cooldownMs": 1000, "chargesMax": 2, "groups": ["hands"]}),
        {"id": "Dash", "action": "ability1", "cooldownMs": 0, "dash": 5, "resourceCost": 70}
        | {"groups": ["hands"]},
    ]
    game = arena(abilities, target("a", 30), groups=[{"id": "hands", "cooldownMs": 100}])
    fires = [{"tick": tick, "action": "fire"} for tick in (0, 10, 20, 65)]
    dashes = [{"tick": tick, "action": "use", "actionId": "ability1"} for tick in (2, 30, 50)]
    expect = [
        {"id": "hits", "read": "target:a:health", "test": {"op": "==", "value": 97}},
        {"id": "dashed", "read": "z", "test": {"op": "==", "value": 5}},
        {"id": "spent", "read": "ability:Gun:charges", "test": {"op": "==", "value": 0}},
    ]
    run = play(game, steps=fires + dashes, expect=expect)
    assert run.passed, run.failures
    refusals = [row.values["reason"] for row in run.timeline if "reason" in row.values]
    assert refusals == ["group-cooldown", "cooldown", "no-resource"]


@pytest.mark.parametrize(("cast", "health"), [("instant", 99), ("channel", 96)])
def test_a_channelled_ability_repeats_while_held(cast, health):
    game = arena(weapon(base=1, slot={"cooldownMs": 260, "castType": cast}), target("a", 9))
    wait(game, 1, "fire")
    assert game.read("target:a:health") == health


def test_changes_alter_combat():
    effects = {"damageDealt": 2, "damageTaken": 0.5, "targetHealth": 3, "cooldown": 2, "cost": 3}
    gun = weapon(splash={"radius": 9, "falloff": "none"}, slot={"cooldownMs": 500})
    mend = {"id": "Mend", "action": "ability2", "cooldownMs": 0, "heal": 7, "resourceCost": 10}
    game = arena([gun, mend], target("a", 5), changes=[{"id": "Hard", "value": effects}])
    game.command("run.bank")
    assert not game.command("fire") and game.command("run.choose", {"id": "Hard"})
    assert shoot(game, 0) == [220] and game.read("ability:Gun:cooldown") == 1
    game.command("ability.cast", {"id": "Mend"})
    assert (game.read("health"), game.read("energy")) == (67, 70)


LOOT = [{"id": "chest", "drops": [{"item": "Gem", "count": 2}, {"worth": 5}, {"chance": 0}]}]


def test_loot_is_granted_or_lies_about():
    granted = arena(weapon(base=100), target("a", 6, onDeath={"drops": "chest"}), loot=LOOT)
    shoot(granted)
    assert (granted.read("haul"), granted.read("item:Gem")) == (25, 2)
    death = {"drops": "chest", "dropMode": "world"}
    dropped = arena(weapon(base=100), target("a", 6, onDeath=death), loot=LOOT)
    shoot(dropped)
    assert (dropped.read("haul"), dropped.read("loot")) == (5, 1)
    wait(dropped, 3, "moveForward")
    assert (dropped.read("haul"), dropped.read("item:Gem"), dropped.read("loot")) == (25, 2, 0)


def test_a_mine_dies_by_itself_and_kills_by_the_environment():
    def dropping(reason):
        return {"dropMode": "world", "drops": [{"table": "chest", "when": {"reason": reason}}]}

    blast = {"damage": {"type": "", "base": 500}, "radius": 4, "triggerRadius": 5}
    banks = {"command": {"name": "run.bank", "when": {"reason": "self"}}}
    others = target("b", 10, 1, onDeath=dropping("any")), target("c", 10, -1)
    others[1]["onDeath"] = dropping("player_kill")
    game = arena(
        [], target("a", 10, blast=blast, onDeath=banks), *others, loot=LOOT, changes=[{"id": "x"}]
    )
    wait(game, 2, "moveForward")
    assert (game.read("targets"), game.read("loot"), game.read("completed")) == (0, 1, 1)


def test_a_kill_can_refill_one_ability_and_a_script_can_cast_for_free():
    slow = {"cooldownMs": 9000, "resourceCost": 30}
    abilities = [weapon(base=100, slot=slow), slow | {"id": "Other", "action": "ability1"}]
    refill = {"command": {"name": "ability.refill", "args": {"id": "Gun"}}}
    game = arena(abilities, target("a", 5, onDeath=refill))
    game.command("ability.cast", {"id": "Other", "free": True})
    game.command("fire")
    charges = [game.read(f"ability:{name}:charges") for name in ("Gun", "Other")]
    assert (charges, game.read("energy")) == ([1, 0], 70)


def test_a_long_chain_of_barrels_goes_off():
    blast = {"damage": {"type": "", "base": 900}, "radius": 2}
    barrels = [target(f"b{n}", 10 + n, blast=blast) for n in range(400)]
    game = arena(weapon(base=100), *barrels)
    assert not any(shoot(game, 0)) and len(events(game, "entity.died")) == 400


def test_targets_block_the_way_and_come_back():
    game = arena(weapon(base=100), target("a", 3, respawnSeconds=1))
    wait(game, 2, "moveForward")
    assert game.read("z") < 2.5 and shoot(game, 0.9) == [0]
    wait(game, 0.2)
    assert game.read("target:a:alive") and game.read("target:a:health") == 100


def test_a_snapshot_with_a_shot_in_the_air_restores_exactly():
    def new(seed):
        gun = weapon(LOB, base=900, splash={"radius": 6}, slot={"cooldownMs": 900, "chargesMax": 2})
        death = {"drops": "chest", "dropMode": "world"}
        row = [target(name, 15, x, onDeath=death) for name, x in (("a", 0), ("b", 12))]
        return arena(gun, *row, loot=LOOT, seed=seed)

    game, other = new("one"), new("another")
    shoot(game, 2, pitch=0.5)
    shoot(game, 0.3, heading=0.7)
    assert (game.read("shots"), game.read("loot")) == (1, 1)
    other.restore(through_json(game.snapshot()))
    for each in (game, other):
        wait(each, 2)
    assert game.read("loot") == 2 and game.snapshot() == other.snapshot()
