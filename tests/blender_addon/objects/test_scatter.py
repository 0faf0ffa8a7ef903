"""Scatter by the engine's rule."""

import math

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene
from blender_addon.core.space import Space
from blender_addon.objects.instances import preview
from engine_runtime.geometry.polyline import nearest
from engine_runtime.instances.scatter import ScatterSettings
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.document import SceneDocument
from engine_runtime.records import decode
from tests.support.scenes.props import (
    add,
    block_counts,
    drawn_matrices,
    gather,
    imported,
    points,
    select,
)
from tests.support.surfaces import world_of

SQUARE = points((-30, -30), (30, -30), (30, 30), (-30, 30))


@pytest.fixture
def wood(level_scene):
    add("cone", "Fir", (200, 0, 0)).hide_render = True
    bpy.ops.fieldwalk.add_scatter(
        name="Wood", points=SQUARE, smooth=False, model="Fir", density=0.1, rule="ENGINE"
    )
    return bpy.context.object


def instances(scene):
    level = read_scene(scene).level
    return world_of(level).instances


def assert_preview_is_the_level(scene):
    preview.refresh(scene)
    placed, drawn = instances(scene), drawn_matrices()
    ours = Space.of(scene).locations(placed.positions)
    theirs = np.array([matrix[:3, 3] for _, matrix in drawn])
    assert len(ours) == len(theirs) > 0
    assert np.sort(ours, axis=0) == pytest.approx(np.sort(theirs, axis=0), abs=1e-3)
    assert sorted(placed.models) == sorted(name.lower() for name, _ in drawn)


def test_the_preview_draws_what_the_engine_places_and_follows_edits(level_scene, wood):
    add("ico_sphere", "Oak", (210, 0, 0)).hide_render = True
    bpy.data.objects["Oak"].hide_viewport = True
    select(wood)
    bpy.ops.fieldwalk.add_species(model="Oak", weight=3)
    assert_preview_is_the_level(level_scene)
    before = len(instances(level_scene))
    wood.data.splines[0].points[0].co.xy = (-60, -60)
    assert_preview_is_the_level(level_scene)
    assert len(instances(level_scene)) > before

    kept = block_counts()
    bpy.data.objects.remove(wood)
    preview.refresh(level_scene)
    assert not drawn_matrices()
    assert block_counts()["node_groups"] == kept["node_groups"] - 1


def test_scatter_keeps_off_roads_rivers_and_the_spawn(level_scene, wood):
    wood.fieldwalk_scatter.density, wood.fieldwalk_scatter.min_spacing = 3, 0
    bpy.ops.fieldwalk.add_road(
        preset="TRAIL", points=points((-40, 15), (0, 20), (5, -40)), smooth=False, width=3
    )
    bpy.ops.fieldwalk.add_road(
        preset="RIVER", points=points((20, -40), (20, 40)), smooth=False, width=6
    )
    level = read_scene(level_scene).level
    assert [path.kind for path in level.document.paths] == ["scatter"]

    def closest(line):
        return min(nearest(line, x, z).distance for x, _, z in instances(level_scene).positions)

    assert 2.5 <= closest([(-40, -15), (0, -20), (5, 40)]) < 3.2
    assert 4 <= closest([(20, 40), (20, -40)]) < 4.7
    assert 1.5 <= closest([(0, 0), (0, 0)]) < 3.5
    wood.fieldwalk_scatter.avoid_rivers = False
    assert closest([(20, 40), (20, -40)]) < 0.2


def test_every_setting_reaches_the_engine_in_metres(level_scene):
    level_scene.unit_settings.scale_length = 0.01
    add("cone", "Fir")
    bpy.ops.fieldwalk.add_scatter(rule="ENGINE")
    settings = bpy.context.object.fieldwalk_scatter
    assert set(read_scene(level_scene).level.document.paths[0].meta) == {"palette"}
    plain = {"density": 0.2, "jitter": 0.5, "seed": "é", "min_scale": 2, "max_scale": 3}
    plain |= {"min_yaw": -1, "max_yaw": 1, "align_to_normal": True, "auto_avoid": False}
    lengths = {
        "min_spacing": 2,
        "vertical_offset": -0.1,
        "min_height": -4,
        "max_height": 9,
        "edge_falloff": 3,
    }
    for name, value in (plain | {name: value * 100 for name, value in lengths.items()}).items():
        setattr(settings, name, value)
    settings.use_min_height = settings.use_max_height = True
    settings.max_slope = math.radians(45)
    loaded = read_scene(level_scene)
    wanted = ScatterSettings(**plain, **lengths, max_slope=1, species=(("fir", 1),))
    assert ScatterSettings.from_meta(loaded.level.document.paths[0].meta) == wanted
    assert imported(loaded).level == loaded.level


def test_a_collection_or_a_scaled_object_is_one_species(level_scene, wood):
    gather("Clump", add("cube", "Stone"), add("cone", "Moss", (0, 0, 2)))
    bpy.data.objects["Fir"].scale = (1, 1, 4)
    select(wood)
    bpy.ops.fieldwalk.add_species(model="Clump")
    models = read_scene(level_scene).level.models
    assert {key: config.dims.max_y for key, config in models.items()} == {"clump": 3, "fir": 4}


def test_scatter_survives_saving_and_importing(level_scene, wood, tmp_path):
    bpy.ops.fieldwalk.add_road(points=points((-40, 0), (0, 9), (40, 0)))
    bpy.ops.curve.primitive_bezier_circle_add(radius=15, location=(80, 0, 0))
    ring = bpy.context.object
    select(bpy.data.objects["Fir"], ring)
    bpy.ops.fieldwalk.add_scatter(rule="ENGINE")
    ring["biome"], ring["avoid"] = "bog", [{"x": 80, "z": 0, "radius": 5}]
    extra = ring.data.splines.new("POLY")
    extra.points.add(2)
    extra.points.foreach_set("co", [30, 0, 0, 1, 50, 0, 0, 1, 50, 20, 0, 1])
    loaded = read_scene(level_scene)
    assert len(loaded.level.document.paths) == 3
    assert imported(loaded).level == loaded.level
    assert bpy.data.objects["BézierCircle"].data.splines[0].type == "BEZIER"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert read_scene(open_blend(tmp_path / "a.blend")).level == loaded.level
    assert drawn_matrices()


def test_a_foreign_scatter_path_passes_through(empty_scene):
    corners = [{"x": x, "y": 0, "z": z} for x, z in ((0, 0), (math.pi, 0), (3, 9))]
    meta = {"density": "9", "item": "fern", "maxSlope": 0.123456789, "odd": [1, None]}
    paths = [
        {"id": key, "kind": "scatter", "points": corners, "meta": meta, "locked": True}
        for key in "za"
    ]
    document = decode(SceneDocument, {"paths": paths})
    assert imported(LoadedLevel(Level(document=document), LazyAssets())).level.document == document


@pytest.mark.parametrize(
    ("spoil", "severity", "words"),
    [
        (lambda wood: wood.data.splines.clear(), "error", "three points"),
        (
            lambda wood: setattr(wood.fieldwalk_scatter, "density", 1e6),
            "error",
            "Lower its density",
        ),
        (lambda wood: wood.fieldwalk_scatter.species.clear(), "warning", "no species"),
        (lambda _: bpy.data.objects["Fir"].data.clear_geometry(), "error", "no faces"),
    ],
)
def test_a_bad_scatter_is_named(level_scene, wood, spoil, severity, words):
    spoil(wood)
    problem = read_scene(level_scene).problems[0]
    assert (problem.place, problem.severity) == ("Wood", severity)
    assert words in str(problem)
    preview.refresh(level_scene)


def test_repeats_and_markers_models_are_previewed_too(level_scene):
    add("cube", "Lamp", (200, 0, 0)).hide_render = True
    bpy.ops.fieldwalk.add_repeat(model="Lamp", points=points((0, 0), (40, 10)))
    bpy.ops.fieldwalk.add_marker(kind="chest", model="Lamp", location=(5, 5, 9), on_ground=False)
    assert_preview_is_the_level(level_scene)
