import numpy as np
import pytest

from engine_runtime.authoring.checks import check_courses
from engine_runtime.authoring.compiler import Compiler
from engine_runtime.authoring.plan import GroundPlan
from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.polyline import nearest
from engine_runtime.level import Level
from engine_runtime.level.document import DocumentPath, SceneDocument, Xyz
from engine_runtime.level.environment import Bounds, Environment, Road, Terrain
from tests.support.levels.landscapes import course
from tests.support.surfaces import road_surfaces, terrain_surface


def layers(surface, x, z):
    """Whether each point is over each triangle, and at what height. Walls are left out."""
    a, b, c = np.moveaxis(surface.positions[surface.triangles], 1, 0)
    up = np.cross(b - a, c - a)[:, 1]
    assert up.min() > -1e-3, "a triangle faces down"
    a, b, c, up = (part[up > 1e-3] for part in (a, b, c, up))

    def weight(start, end):
        dx, dz = x[:, None] - start[:, 0], z[:, None] - start[:, 2]
        return ((end[:, 2] - start[:, 2]) * dx - (end[:, 0] - start[:, 0]) * dz) / up

    wa, wb, wc = weight(b, c), weight(c, a), weight(a, b)
    over = (wa >= 0) & (wb >= 0) & (wc >= 0)
    return over, np.where(over, wa * a[:, 1] + wb * b[:, 1] + wc * c[:, 1], -np.inf)


def points_on(paths, half, count, reach=30):
    x, z = np.random.default_rng(1).uniform(-reach, reach, (2, count))
    near = [any(nearest(path, *at, half) for path in paths) for at in zip(x, z, strict=True)]
    return x[near], z[near]


def test_the_ground_never_shows_through_a_road_on_a_coarse_grid():
    terrain = Terrain(
        bounds=Bounds(w=80, d=80), cell_size=4, height=3, frequency=0.15, seed="bumps"
    )
    paths = [((-36, -3), (36, 5)), ((-12, -36), (-8, 36)), ((20, -36), (9, 36))]
    courses = tuple(course(path, id=f"road-{n}", width=3) for n, path in enumerate(paths))
    landscape = Compiler().compile(GroundPlan(terrain=terrain, courses=courses))
    roads, markings = road_surfaces(Level(environment=landscape.environment))

    x, z = points_on(paths, 1.45, 5000)
    over, heights = layers(roads, x, z)
    assert (over.sum(axis=1) >= 1).mean() > 0.998 and over.sum(axis=1).max() == 1
    drawn = over.any(axis=1)
    under = layers(terrain_surface(landscape.environment), x, z)[1].max(axis=1)
    assert (heights.max(axis=1) - under)[drawn].min() > 0.07
    x, y, z = markings.positions.T
    assert (y - layers(roads, x, z)[1].max(axis=1)).min() > 0.04
    assert not any(
        nearest(paths[0], *at, 1) and nearest(paths[1], *at, 1) for at in zip(x, z, strict=True)
    )
    coarse = [found.id for found in check_courses(landscape) if "too coarse" in found.cause]
    assert coarse == ["road-0", "road-1", "road-2"]


def test_a_hairpin_has_no_flipped_or_overlapping_triangle():
    turn = [(2 * np.sin(angle), -2 * np.cos(angle)) for angle in np.linspace(0, np.pi, 9)]
    path = ((-40, -2), *turn, (-40, 2))
    roads = road_surfaces(Level(environment=Environment(roads=(Road(path=path),))))[0]
    over, _ = layers(roads, *points_on([path], 6.4, 4000, reach=12))
    assert (over.sum(axis=1) == 1).mean() > 0.998 and over.sum(axis=1).max() == 1


def test_a_junction_takes_the_widest_roads_colour_and_opens_the_kerbs():
    wide = Road(path=((-30, 0), (30, 0)), width=10, color="#202020")
    narrow = Road(path=((0, -30), (0, 30)), width=6, color="#804020")
    roads = road_surfaces(Level(environment=Environment(roads=(narrow, wide))))[0]

    def colour_at(x, z):
        corners = roads.positions[roads.triangles]
        up = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1]
        (over,) = layers(roads, np.array([x]), np.array([z]))[0]
        return tuple(roads.colors[roads.triangles[up > 1e-3][over][0, 0]])

    assert colour_at(0.1, 0.2) == colour_at(2.8, 0.3) == hex_to_linear("#202020")
    assert colour_at(0.1, 4.7) == colour_at(0.1, 6.3) == hex_to_linear("#804020")
    assert colour_at(12.1, 4.7) == pytest.approx(np.multiply(hex_to_linear("#202020"), 0.55))
    assert colour_at(4.1, 6.3) == hex_to_linear("#a7adb8")
    assert np.abs(roads.positions[:, ::2]).max() == pytest.approx(30)


def test_a_documents_ordinary_path_is_drawn_and_a_scatter_polygon_is_not():
    points = tuple(Xyz(x=x, y=0, z=z) for x, z in ((0, 0), (20, 0), (20, 20)))
    paths = (
        DocumentPath(
            id="a", kind="route", points=points, color="#ff0000", meta={"color": "#00ff00"}
        ),
        DocumentPath(id="b", kind="scatter", points=points, width=30),
    )
    (drawn,) = road_surfaces(Level(document=SceneDocument(paths=paths)))
    assert drawn.positions.max(axis=0) == pytest.approx((22, 0.06, 20), abs=0.01)
    assert drawn.colors.max(axis=0).tolist() == [0, 1, 0]
