from dataclasses import replace

import bpy
import pytest

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from engine_runtime.level import LoadedLevel
from tests.support.ground import as_points


def reimported(loaded):
    scene = start_empty_file()
    assert restore_scene(scene, loaded) == []
    return read_scene(scene).level


def test_a_route_is_not_a_path_that_the_engine_would_draw(level_scene):
    bpy.ops.fieldwalk.add_route(cyclic=True)
    level = read_scene(level_scene).level
    (route,) = level.routes
    assert route.closed and len(route.points) > 20 and not level.document.paths


def test_a_route_is_in_metres(level_scene):
    level_scene.unit_settings.scale_length = 0.01
    bpy.ops.fieldwalk.add_route(points=as_points([(0, 0), (300, 400)]))
    (route,) = read_scene(level_scene).level.routes
    assert (route.points[-1][::2], route.width) == ((3, -4), 4)


@pytest.mark.parametrize("authoring", [True, False])
def test_routes_survive_an_import(level_scene, authoring):
    bpy.ops.fieldwalk.add_route(name="Ring", width=7)
    bpy.ops.curve.primitive_nurbs_path_add(radius=20)
    bpy.ops.fieldwalk.use_as_route()
    second = bpy.context.object.data.splines.new("POLY")
    second.points.add(1)
    second.points[1].co = (0, 9, 0, 1)
    loaded = read_scene(level_scene)
    routes = tuple(replace(route, extra={"note": route.id}) for route in loaded.level.routes)
    level = replace(
        loaded.level, routes=routes, authoring=loaded.level.authoring if authoring else {}
    )
    assert [route.id for route in routes] == ["nurbspath", "nurbspath/1", "ring"]
    assert reimported(LoadedLevel(level, loaded.assets)).routes == routes
    assert bpy.data.objects["Ring"].data.splines[0].type == ("BEZIER" if authoring else "POLY")


def test_a_route_of_one_point_is_a_named_problem(level_scene):
    bpy.ops.fieldwalk.add_route(name="Dot", points=as_points([(1, 2)]))
    bpy.ops.fieldwalk.add_route()
    loaded = read_scene(level_scene)
    assert [problem.place for problem in loaded.problems] == ["Dot"]
    assert len(loaded.level.routes) == 1
