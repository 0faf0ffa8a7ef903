import math
from dataclasses import replace

import numpy as np

from engine_runtime.level.document import DocumentPath, SceneDocument, Xyz
from engine_runtime.level.environment import Bounds
from engine_runtime.level.models import Centre, Dims
from engine_runtime.lod.detail import CULLED, Detail
from engine_runtime.lod.triangle_counts import Node, attribute_triangles
from engine_runtime.lod.variants import UNSEEN, VariantRule
from tests.support.levels.play_levels import TREE, grove


def detail_of(level, draw_distance=100):
    return Detail(level, level.placements, draw_distance)


def looks(detail):
    rows = np.concatenate([batch.rows for batch in detail.batches])
    return np.concatenate([batch.looks for batch in detail.batches])[np.argsort(rows)]


def test_skipping_batches_gives_what_the_rule_gives_for_every_instance_every_frame():
    chance = np.random.default_rng(1)
    level = grove(chance.uniform(-200, 200, (6000, 3)) * (1, 0.05, 1)).level
    detail, rule = detail_of(level), VariantRule(TREE.variants)
    wanted, eye, shown = np.full(6000, UNSEEN, dtype=np.int32), np.zeros(3), None
    for frame in range(300):
        eye = eye + chance.normal(0.1, 0.2, 3) * (100 if frame % 70 == 69 else 1) * (1, 0, 1)
        before = [batch.looks.copy() for batch in detail.batches]
        changed = detail.update(tuple(eye))
        distances = np.linalg.norm(level.placements.positions - eye, axis=1)
        wanted, shown = rule.lods(wanted, distances), looks(detail)
        assert np.array_equal(shown[shown != CULLED], wanted[shown != CULLED])
        assert (shown[distances < 94] != CULLED).all() and (shown[distances > 106] == CULLED).all()
        assert changed == [i for i, b in enumerate(detail.batches) if (b.looks != before[i]).any()]
    assert detail.counts.sum(axis=0).tolist() == np.bincount(shown[shown != CULLED]).tolist()
    assert detail.update(tuple(eye)) == []


def test_scatter_waits_for_half_a_metre_and_props_do_not():
    level = grove([(0, 0, 23.1), (0, 0, 23.1)]).level
    wood = DocumentPath(id="wood", kind="scatter", points=(Xyz(x=0, y=0, z=0),) * 3)
    level = replace(
        level,
        placements=replace(level.placements, ids=("prop", "wood/0")),
        document=SceneDocument(paths=(wood,)),
    )
    detail, seen = detail_of(level), []
    for z in 4, 0.2, 0, -0.4:
        detail.update((0, 0, z))
        seen.append(looks(detail).tolist())
    assert seen == [[0, 0], [0, 0], [1, 0], [1, 1]]


def test_a_large_model_is_drawn_while_its_near_side_is_in_range():
    dims = Dims(footprint=Bounds(w=120, d=120), center=Centre(x=0, z=0), min_y=0, max_y=10)
    detail = detail_of(grove([(0, 0, 150)], models={"tree": replace(TREE, dims=dims)}).level)
    detail.update((0, 0, 0))
    assert looks(detail).tolist() == [2]
    detail.draw_distance = 50
    detail.update((0, 0, 0))
    assert looks(detail).tolist() == [CULLED]


def test_lods_out_of_order_are_reported_and_the_model_is_still_drawn():
    variants = replace(TREE.variants, levels=TREE.variants.levels[::-1])
    detail = detail_of(grove(models={"tree": replace(TREE, variants=variants)}).level, math.inf)
    detail.update((0, 0, 0))
    assert [problem.place for problem in detail.problems] == ["tree"]
    assert attribute_triangles(Node(children=list(detail.drawn(lambda _: 24)))).triangles == 24
