import math
import random

import numpy as np
import pytest

from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import nearest
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import missing_models
from engine_runtime.instances.scatter import scatter_document
from engine_runtime.instances.scatter.candidates import candidates
from engine_runtime.instances.scatter.corridors import corridor_discs
from engine_runtime.instances.scatter.masks import Mask, greatest_influence
from engine_runtime.instances.scatter.settings import KEYS
from engine_runtime.level import Level
from engine_runtime.level.document import SceneDocument
from engine_runtime.level.placements import Placements
from engine_runtime.records import decode
from engine_runtime.rng import Rng, roll
from tests.support.surfaces import world_of

ODD = [None, True, "", "x", -1, 0, 1e-300, 1e308, -1e308, 0.3, 40, [], {}, [1], [{}], [{"item": 3}]]


def field(width, depth, **meta):
    corners = [
        {"x": x * width, "y": 0, "z": z * depth} for x, z in ((0, 0), (1, 0), (1, 1), (0, 1))
    ]
    return {"paths": [{"id": "é🌲", "kind": "scatter", "points": corners, "meta": meta}]}


def one_at_a_time(seed, width, depth, count, spacing, jitter):
    """The rule as it is written."""
    draw, accepted = Rng.seeded(seed), np.empty((0, 2))
    columns = max(1, math.ceil(math.sqrt(count * (width / depth))))
    rows = max(1, math.ceil(count / columns))
    for number in range(columns * rows + 30 * count):
        if number < columns * rows:
            x, z = (
                (place + 0.5) * cell + jitter * (draw() - 0.5) * cell
                for place, cell in (
                    (number % columns, width / columns),
                    (number // columns, depth / rows),
                )
            )
        else:
            x, z = draw() * width, draw() * depth
        is_free = spacing <= 0 or (((accepted - (x, z)) ** 2).sum(axis=1) >= spacing**2).all()
        if is_free and 0 <= x <= width and 0 <= z <= depth and len(accepted) < count:
            accepted = np.vstack([accepted, (x, z)])
    return accepted


@pytest.mark.parametrize(
    "case",
    [(60, 40, 900, 1.5, 1), (9, 300, 700, 12, 0.3), (50, 50, 300, 0, 4), (30, 30, 225, 2, 0)],
)
def test_batches_give_what_trying_one_point_at_a_time_does(case):
    width, depth, *rest = case
    assert np.array_equal(
        candidates("a:b", (0, 0, width, depth), *rest), one_at_a_time("a:b", *case)
    )


def test_rolls_are_those_of_the_text_hash_for_any_number_of_digits():
    found = scatter_document(
        decode(SceneDocument, field(110, 100, density=1, minSpacing=0, minYaw=0, maxYaw=1)), None
    )
    for number in (0, 9, 10, 999, 1000, 10_999):
        assert found.yaws[number] == roll(f"é🌲::yaw:{number}")


def test_corridor_discs_cover_a_winding_line_and_little_more():
    rng = np.random.default_rng(5)
    line = np.cumsum(rng.uniform(-6, 9, (12, 2)), axis=0)
    masks = list(map(Mask.of_disc, corridor_discs(line, 3)))
    points = rng.uniform(line.min(axis=0) - 9, line.max(axis=0) + 9, (4000, 2))
    distances = np.array([nearest(line.tolist(), x, z).distance for x, z in points])
    influence = greatest_influence(masks, *points.T)
    assert (influence[distances <= 3] == 1).all()
    assert (influence[distances > 5.5] == 0).all()


def test_instances_without_a_model_are_left_out_and_reported():
    palette = [{"item": "fir"}, {"item": "ghost"}]
    data = {"models": {"fir": {"url": "fir.glb"}}, "document": field(40, 40, palette=palette)}
    level = decode(Level, data)
    assert set(world_of(level).instances.models) == {"fir"}
    assert ['"ghost"' in problem.cause for problem in missing_models(level)] == [True]


@pytest.mark.parametrize("size", [(1e4, 1e4), (1e13, 1e-12), (1e308, 1e308)])
def test_a_scatter_that_would_hang_is_refused(size):
    with pytest.raises(InputError, match="Lower its density"):
        scatter_document(decode(SceneDocument, field(*size)), None)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_fuzzed_settings_place_something_or_are_refused_clearly():
    rng, ground = random.Random(1), Ground.of(Level())
    for _ in range(300):
        meta = {key: rng.choice(ODD) for key in rng.sample([*KEYS.values(), "palette", "item"], 4)}
        meta["avoid"] = [{key: rng.choice(ODD) for key in ("x", "z", "radius", "feather")}]
        try:
            found = scatter_document(decode(SceneDocument, field(6, 5, **meta)), ground)
        except InputError as error:
            assert "density" in error.cure
        else:
            assert ((found.positions[:, ::2] >= 0) & (found.positions[:, ::2] <= (6, 5))).all()


def test_fuzzed_placements_are_read_or_refused_by_path():
    rng = random.Random(2)
    for _ in range(200):
        rows = [{"id": key, "model": "m", "position": [0, 1, 2]} for key in "xy"]
        rows[1][rng.choice(["id", "model", "position", "basis", "other"])] = rng.choice(ODD)
        try:
            assert len(Placements.from_rows(rows, "$")) == 2
        except InputError as error:
            assert error.place.startswith("$[1].")
