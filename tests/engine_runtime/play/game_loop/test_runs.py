import pytest

from engine_runtime.play.game_loop.system import GameLoopSystem
from tests.support.levels.gameplay import events, play, start, through_json, wait


def volume(name, z):
    return {"id": name, "kind": "trigger", "shape": "sphere", "radius": 1} | {
        "center": {"x": 0, "y": 1, "z": z}
    }


def course(game_seed="test", /, parts=None, **loop):
    """Ahead of the spawn lie two coins, then the volume "end"."""
    coins = [{"id": f"coin{z}", "position": [0, 0.5, z], "worth": z} for z in (3, 5)]
    document = {"volumes": [volume("end", 9)]}
    return start(game_seed, document=document, gameLoop={"pickups": coins} | loop, **parts or {})


BANK = [{"volume": "end", "multiplier": 1.5}]
CHANGES = [{"id": name} for name in ("Fog", "Rain", "Snow", "Wind")]


def under(effects, **loop):
    game = course(changes=[{"id": "Change", "value": effects}], choices=1, **loop)
    game.command("run.bank")
    wait(game, 0.1)
    assert game.read("change") == "Change"
    return game


def test_a_level_without_a_loop_has_no_system():
    assert start().system(GameLoopSystem) is None


def test_a_script_collects_banks_and_chooses():
    def equals(read, value, at=None):
        return {"id": read, "at": at, "read": read, "test": {"op": "==", "value": value}}

    def run():
        return play(
            course(banks=BANK, changes=CHANGES),
            steps=[
                {"tick": 0, "ticks": 150, "action": "move", "move": "forward"},
                {"tick": 160, "action": "use", "actionId": "choice2"},
            ],
            expect=[
                *(equals("haul", 8, 100), equals("pickups", 0, 100), equals("completed", 1, 155)),
                *(equals("banked", 12), equals("run", 2), equals("haul", 0), equals("pickups", 2)),
                {"id": "offer", "at": 155, "read": "offered"},
                {"id": "change", "read": "change"},
            ],
        )

    first, second = run(), run()
    assert first.passed, first.failures
    assert (first.digest, first.snapshot) == (second.digest, second.snapshot)
    values = {row.label: row.values["value"] for row in first.checks}
    assert values["offer"].split(", ")[1] == values["change"]


def test_the_offer_follows_the_seed_unless_the_loop_has_its_own():
    def offers(**loop):
        games = [course(seed, changes=CHANGES, **loop) for seed in "abcd"]
        return {game.command("run.bank") and game.read("offered") for game in games}

    assert len(offers()) > 1 and len(offers(seed="fixed")) == 1


def test_an_empty_handed_visit_to_the_bank_ends_nothing():
    game = course(banks=BANK, pickups=[])
    wait(game, 3, "moveForward")
    assert game.read("entered:end") == 1 and game.read("completed") == 0


def test_a_deadly_hazard_loses_the_haul_even_in_a_car():
    parked = {"traffic": {"cars": [{"id": "a", "position": [0, 0, 0]}]}}
    game = course(hazards=[{"volume": "end"}], parts=parked)
    game.command("car.enter")
    wait(game, 1.7, "moveForward")
    assert (game.read("lost"), game.read("banked"), game.read("run")) == (8, 0, 2)
    assert game.read("driving") is None and game.read("z") < 2


def test_a_hurting_hazard_wears_the_player_down_through_armour():
    hazard = {"volume": "end", "damage": {"type": "", "base": 80}}
    game = course(hazards=[hazard], player={"defence": {"armor": 100}})
    game.command("teleport", {"x": 0, "z": 9})
    wait(game, 0.9)
    assert game.read("health") == 60 and "Health" in [line.label for line in game.hud()]
    wait(game, 1.5)
    assert game.read("completed") == 1 and game.read("health") == 100
    assert events(game, "entity.died") == [{"id": "player", "kind": "player"}]


def test_changes_alter_walking():
    def reach(effects, *held):
        game, heights = under(effects), []
        for _ in range(90):
            game.tick(held)
            heights.append(game.read("y"))
        return game.read("z"), max(heights)

    assert reach({"walkSpeed": 2}, "moveForward")[0] > 1.99 * reach({}, "moveForward")[0]
    assert reach({"gravity": 0.5}, "jump")[1] == pytest.approx(2.1, abs=0.01)
    assert reach({"jump": 2}, "jump")[1] == pytest.approx(4.2, abs=0.01)


def test_changes_alter_the_takings_and_end_with_the_run():
    game = under({"pickupWorth": 2, "bank": 10, "walkSpeed": 2}, banks=BANK)
    wait(game, 1.25, "moveForward")
    assert game.read("banked") == 8 * 2 * 10 * 1.5
    assert any(line.label == "Run 2 banked" and line.value == "240" for line in game.hud())


def test_changes_alter_traffic():
    def travelled(effects, *held):
        route = {"id": "r", "points": [[50, 0, 0], [50, 0, 300]]}
        cars = [{"id": "a", "position": [50, 0, 0], "route": "r"}]
        game = under(effects, parts={"routes": [route], "traffic": {"cars": cars}})
        if held:
            game.command("car.enter", {"id": "a"})
        wait(game, 2 if held else 6, *held)
        return game.read("car:a:z")

    assert travelled({"trafficSpeed": 1.8}) > travelled({}) + 20
    turning = "moveForward", "moveLeft"
    assert travelled({"grip": 0.1}, *turning) > travelled({}, *turning) + 1


def test_things_can_belong_to_one_change():
    gem = {"id": "gem", "position": [0, 0, 3], "onlyIn": "Change"}
    things = {"pickups": [gem], "targets": [gem | {"position": [9, 0, 0]}]}
    things["hazards"] = [{"volume": "end", "onlyIn": "Change"}]
    plain, changed = course(changes=[{"id": "Change"}], **things), under({}, **things)
    assert (plain.read("targets"), changed.read("targets")) == (0, 1)
    for game in (plain, changed):
        wait(game, 2.6, "moveForward")
    assert (plain.read("haul"), plain.read("completed"), changed.read("lost")) == (0, 0, 10)


def test_a_pickup_under_raised_ground_can_still_be_collected():
    game = course(parts={"environment": {"terrain": {"baseHeight": 7}}})
    wait(game, 2, "moveForward")
    assert game.read("haul") == 8


def test_a_snapshot_restores_the_change_and_the_next_offer():
    changes = [change | {"value": {"walkSpeed": 1.3}} for change in CHANGES]
    game, other = (course(seed, banks=BANK, changes=changes) for seed in ("one", "another"))
    game.command("run.lose")
    game.command("choice1")
    wait(game, 0.6, "moveForward")
    other.restore(through_json(game.snapshot()))
    for each in (game, other):
        wait(each, 2, "moveForward")
    assert game.read("banked") == 12 and game.read("offered") == other.read("offered")
    assert game.snapshot() == other.snapshot()


def test_dangling_references_are_named_and_the_rest_plays():
    death = {"drops": "chest", "command": "dance"}
    shot = {"delivery": {"kind": "trace"}, "contact": {"damage": {"type": "ice", "base": 99}}}
    game = course(
        banks=[{"volume": "vault"}, BANK[0] | {"sound": "ching", "onlyIn": "Fog"}],
        targets=[{"id": "t", "position": [0, 0, 20], "model": "orc", "onDeath": death}],
        abilities=[{"id": "Gun", "cooldownMs": 0, "groups": ["hands"], "shot": shot}],
    )
    told = " ".join(map(str, game.state.problems))
    names = "vault", "ching", "Fog", "orc", "chest", "dance", "hands", "ice"
    assert [name for name in names if f'"{name}"' not in told] == []
    wait(game, 3, "moveForward", "fire")
    assert game.read("banked") == 12 and events(game, "entity.died")
