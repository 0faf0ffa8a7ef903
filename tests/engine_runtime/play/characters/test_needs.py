import pytest

from engine_runtime.level.gameplay.needs import Choosing, Mind, Term
from engine_runtime.play.characters.agent import Agent, Offer, overridden, response
from engine_runtime.records import decode
from tests.support.levels.crowds import BENCH, HUNGER, INN, ann, crowd_game, members
from tests.support.levels.gameplay import wait

BOTH = [Offer("eat", "inn"), Offer("rest", "bench")]


def agent(choosing=None, **mind):
    return Agent(overridden(decode(Mind, HUNGER | mind), None), Choosing(**choosing or {}))


def choice(who, hunger, offers=BOTH, dt=0.0, draw=None):
    who.pass_time(dt, 0)
    who.levels["hunger"] = hunger
    who.choose(offers, draw)
    return who.option


def town(*cast, **settings):
    settings = {"mind": HUNGER, "places": [INN, BENCH]} | settings
    return crowd_game(*(cast or [ann(behaviour="needs")]), **settings)


@pytest.mark.parametrize(
    ("term", "fraction", "wanted"),
    [
        ({}, 0.25, 0.75),
        ({"invert": True}, 0.25, 0.25),
        ({"from": 0.2, "to": 0.6}, 0.3, 0.75),
        ({"from": 0.2, "to": 0.6}, 0.9, 0),
        ({"curve": "quadratic"}, 0.5, 0.25),
        ({"curve": "quadratic", "exponent": 3}, 0.5, 0.125),
        ({"curve": "threshold", "at": 0.3, "value": 4}, 0.3, 4),
        ({"curve": "threshold", "at": 0.3}, 0.31, 0),
        ({"curve": "logistic"}, 0.5, 0.5),
    ],
)
def test_a_response_curve_gives_its_value(term, fraction, wanted):
    assert response(decode(Term, term | {"need": "n"}), fraction) == pytest.approx(wanted)


@pytest.mark.parametrize("curve", ["logistic", "exponential"])
def test_smooth_curves_fall_from_one_to_zero(curve):
    values = [response(Term(need="n", curve=curve), step / 10) for step in range(11)]
    assert (values[0], values[-1]) == (1, 0)
    assert values == sorted(set(values), reverse=True)


def test_an_option_is_held_for_its_time_and_within_its_margin():
    who = agent({"min_hold_seconds": 5})
    assert choice(who, 100) == "rest"
    assert choice(who, 10, dt=4) == "rest"
    assert choice(who, 56, dt=2) == "rest"
    assert choice(who, 54) == "eat"
    assert choice(who, 0, BOTH[1:]) == "rest"


def test_cost_and_jitter_change_the_pick_and_the_first_best_wins():
    assert choice(agent(), 50, [Offer("eat", "inn", 0.2), BOTH[1]]) == "rest"
    assert choice(agent({"cost_weight": 0.1}), 50, [Offer("eat", "inn", 0.2), BOTH[1]]) == "eat"
    assert choice(agent({"jitter": 0.1}), 50, draw=iter([0, 0.9]).__next__) == "rest"
    assert choice(agent(), 60) == "eat"
    assert choice(agent(), 60, BOTH[::-1]) == "rest"


def test_an_interrupt_forces_its_option_or_takes_any_better_one():
    patient = {"min_hold_seconds": 99}
    forced = agent(patient, interrupts=[{"need": "hunger", "at": 80, "option": "eat"}])
    assert [choice(forced, level) for level in (90, 80)] == ["rest", "eat"]
    urgent = agent(patient, interrupts=[{"need": "hunger", "at": 70}])
    assert [choice(urgent, level) for level in (90, 65, 59)] == ["rest", "rest", "eat"]
    full = agent(patient, interrupts=[{"need": "hunger", "at": 95, "when": "above"}])
    assert [choice(full, level) for level in (10, 94, 95)] == ["eat", "eat", "rest"]


def test_a_vanished_target_gives_the_fallback_else_the_new_pick_else_nothing():
    others = [Offer("eat", "stall"), BOTH[1]]
    for fallback, offers, target in (("rest", others, "bench"), (None, others, "stall")):
        who = agent(fallback=fallback)
        choice(who, 0)
        choice(who, 0, offers)
        assert who.target == target
    assert choice(who, 0, []) is None


def test_it_rests_gets_hungry_eats_its_fill_and_goes_back():
    game, story = town(), [None]
    for _ in range(60):
        wait(game, 1)
        if (place := game.read("character:ann:place")) not in (None, story[-1]):
            story.append(place)
    assert story[1:] == ["bench", "inn", "bench"]
    assert game.read("character:ann:need:hunger") > 60
    assert game.read("visitors:bench") == 1


def test_a_full_or_closed_or_distant_place_is_not_offered():
    def targets(inn, **mind):
        starving = {"needs": [{"id": "hunger", "start": 0}]} | mind
        game = town(ann(behaviour="needs", count=3, mind=starving), places=[INN | inn, BENCH])
        wait(game, 1)
        return sorted(member.place.id for member in members(game))

    assert targets({}) == ["inn"] * 3
    assert targets({"capacity": 1}) == ["bench", "bench", "inn"]
    assert targets({"opens": 20, "closes": 2}) == ["bench"] * 3
    assert targets({}, reach=9) == ["bench"] * 3


def test_a_schedule_repeats_daily_and_refills_once_at_each_stop():
    schedule = [
        {"hour": 18, "place": "bench"},
        {"hour": 6, "place": "inn", "refills": {"coins": 5}},
    ]
    mind = {"needs": [{"id": "coins", "start": 0, "rate": 0}]}
    worker = ann(behaviour="needs", schedule=schedule, speed=4)
    game, seen = town(worker, mind=mind, day={"seconds": 24, "startHour": 6}), []
    for _ in range(4):
        wait(game, 11)
        seen.append((game.read("character:ann:place"), game.read("character:ann:need:coins")))
        wait(game, 1)
    assert seen == [("inn", 5), ("bench", 5), ("inn", 10), ("bench", 10)]


def test_a_far_character_follows_only_its_schedule():
    starving = {"needs": [{"id": "hunger", "start": 0}]}
    worker = ann(behaviour="needs", mind=starving, schedule=[{"hour": 0, "place": "bench"}])
    for reach, activity in ((100, "eat"), (1, "schedule")):
        bands = [{"maxDistance": reach, "interval": 0}]
        game = town(worker, scheduling={"bands": bands, "beyondInterval": 0.5})
        wait(game, 2)
        assert game.read("character:ann:activity") == activity


def test_mood_is_a_weighted_mean_that_sources_shift_and_its_tier_sets_the_pace():
    needs = [{"id": "a", "start": 20, "rate": 0}, {"id": "b", "start": 60, "rate": 0}]
    mind = {"needs": needs, "moodWeights": {"a": 3}}
    tiers = [{"id": "glad", "at": 0.5, "pace": 2}, {"id": "glum", "at": 0, "pace": 0.5}]
    walker = ann(behaviour="needs", position=[-50, 0, 0], schedule=[{"hour": 0, "place": "inn"}])
    game = town(walker, mind=mind, moodTiers=tiers)

    def state():
        wait(game, 2)
        return [game.read(f"character:ann:{name}") for name in ("mood", "moodTier", "speed")]

    assert state() == [0.3, "glum", 0.65]
    game.command("character.mood", {"id": "ann", "amount": 0.4, "seconds": 2.5})
    assert state() == [0.7, "glad", 2.6]
    assert state() == [0.3, "glum", 0.65]


def test_saved_state_for_a_member_that_is_not_there_waits():
    game = town()
    saved = game.snapshot()
    agents = saved["systems"]["characters"]["agents"]
    assert agents["version"] == 1
    agents["members"]["late"] = agents["members"]["ann"]
    game.restore(saved)
    assert game.snapshot() == saved
