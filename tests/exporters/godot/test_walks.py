"""The same keys, in play and in the real Godot."""

import math

import bpy
import numpy as np
import pytest

import fieldwalk
from blender_addon.blend_files import start_empty_file
from exporters.export import export_level
from exporters.godot import GODOT
from tests.support.godot import godot_project, walked_in_both
from tests.support.ground import new_plain_level
from tests.support.levels.mesh_courses import box, course, floor, ramp, spiral, stairs
from tests.support.levels.small_levels import cube
from tests.support.scenes.crossing import crossing, crossing_walks

pytestmark = pytest.mark.slow

GO, RUN = ["moveForward"], ["moveForward", "sprint"]
# Side by side along X: what is walked, the keys, and the height at which that ends.
COURSES = {
    "a ramp": (ramp(43), [(0, GO)] * 150, 3),
    "too steep a ramp": (ramp(47), [(0, GO)] * 120, 0),
    "bevelled stairs": (stairs(0.2, 0.3, 10, bevel=0.04), [(0, RUN)] * 60, 2),
    "high stairs, up and down": (stairs(0.38, 0.4, 5), [(0, GO)] * 100 + [(math.pi, GO)] * 110, 0),
    "too high a step": (box((-2, 0, 2), (2, 0.5, 20)), [(0, GO)] * 90, 0),
    "a jump uphill": (ramp(15), [(0, GO)] * 60 + [(0, [*GO, "jump"])] + [(0, GO)] * 190, 3),
    "a low ceiling": (box((-2, 2.2, -2), (2, 2.4, 2)), [(0, [])] * 5 + [(0, ["jump"])] * 40, 0),
    "a spiral": (
        spiral() + np.array([0.4, 0, -1]),
        [(math.pi / 2 + n * 3.5 / 60, GO) for n in range(-9, 150)],
        None,
    ),
}
WALKS = crossing_walks()


@pytest.fixture(scope="module")
def courses():
    parts = [it[0] + (8 * n, 0, 0) for n, it in enumerate(COURSES.values())]
    level = course(floor(90), *parts)
    level.assets.add("course.glb", cube)
    walks = [((8 * n, 0, 0), it[1]) for n, it in enumerate(COURSES.values())]
    with godot_project() as project:
        export_level(level, project, GODOT)
        return dict(zip(COURSES, walked_in_both(project, walks), strict=True))


@pytest.fixture(scope="module")
def crossed(tmp_path_factory):
    scene, blend = start_empty_file(), tmp_path_factory.mktemp("crossing") / "crossing.blend"
    new_plain_level()
    crossing(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    with godot_project() as project:
        fieldwalk.export_level(blend, project, target="godot")
        return dict(zip(WALKS, walked_in_both(project, list(WALKS.values())), strict=True))


def farthest_apart(ours, theirs):
    return np.linalg.norm(ours - theirs, axis=1).max()


@pytest.mark.parametrize("name", COURSES)
def test_a_course_is_walked_alike(courses, name):
    (ours, theirs), height = courses[name], COURSES[name][2]
    print(farthest_apart(ours, theirs), ours[-1], theirs[-1])
    assert farthest_apart(ours, theirs) < 0.5
    assert theirs[-1, 1] > 1 if height is None else theirs[-1, 1] == pytest.approx(height, abs=0.02)


@pytest.mark.parametrize("name", WALKS)
def test_a_walk_through_a_blend_stays_within_half_a_metre(crossed, name):
    assert farthest_apart(*crossed[name]) < 0.5


def test_those_walks_go_where_they_are_meant_to(crossed):
    indoors, swum, ducked, ridden = (crossed[it][1] for it in ("indoors", "swim", "crouch", "lift"))
    over_the_river = indoors[np.abs(indoors[:, 0] - 46) < 2, 1]
    assert over_the_river.min() > swum[:, 1].min() + 0.5
    assert indoors[indoors[:, 0].argmin(), 1] == pytest.approx(2.4, abs=0.02)
    assert swum[-1, 0] < 40 and ducked[-1, 0] < -61 and ridden[:, 1].max() > 3
