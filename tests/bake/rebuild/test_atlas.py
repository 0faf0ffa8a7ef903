import bpy
import numpy as np
import pytest

import bake
from bake import Options, gltf
from bake.geometry.arrays import unit
from bake.rebuild.atlas import BLOCK, PADDING, lay_out
from bake.rebuild.shape import Shape, bare
from bake.source.materials import COLOUR, EMISSION, METAL, NORMAL, ROUGHNESS
from blender_addon.core.space import blender_directions
from blender_addon.models.meshes.from_gltf import build_mesh
from engine_runtime.errors import InputError
from tests.bake import shapes
from tests.bake.inspecting import (
    border_points,
    corner_values,
    posed,
    primitives,
    rms,
    world_corners,
)
from tests.bake.pictures import at_middle, resemblance
from tests.support.outside import public_model, validator_errors

pytestmark = pytest.mark.slow


def globe():
    """Three materials: rough red in front, blue metal behind, and a green glow on top."""
    ball = shapes.sphere(32, 16)
    middles = ball["POSITION"][ball["triangles"]].mean(axis=1)
    kinds = np.where(middles[:, 1] > 0.7, 2, (middles[:, 2] < 0) * 1)
    materials = [
        {"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0, 0, 1], "metallicFactor": 0}},
        {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0.5, 1], "roughnessFactor": 0.25}},
        {
            "emissiveFactor": [0, 1, 0],
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}},
        },
    ]
    parts = (ball | {"triangles": ball["triangles"][kinds == kind]} for kind in range(3))
    model = shapes.document(
        *parts, materials=materials, nodes=[{"name": "Globe", "extras": {"a": 1}}]
    )
    model.use_extension("KHR_materials_emissive_strength")
    return model


def test_a_far_lod_is_one_draw_that_keeps_every_channel(baked, tmp_path, quality):
    plain = baked(globe(), 0.04, quality=quality)[1][1]
    report, (full, lod) = baked(globe(), 0.04, atlas=True, quality=quality)
    entry = report.levels[1]
    assert (report.levels[0].draws, entry.draws, entry.missed) == (3, 1, None)
    assert len(lod.json["materials"]) == 1
    assert lod.json["nodes"][0] == {"name": "Globe", "extras": {"a": 1}}
    assert not validator_errors(tmp_path / entry.file)
    front, back, top = (at_middle(lod, full, eye) for eye in ((0, 0, 1), (0, 0, -1), (0, 1, 0)))
    assert (*front[COLOUR], front[ROUGHNESS], front[METAL]) == pytest.approx(
        (0.8, 0, 0, 1, 0), abs=0.04
    )
    assert (*back[COLOUR], back[ROUGHNESS], back[METAL]) == pytest.approx(
        (0, 0, 0.5, 0.25, 1), abs=0.04
    )
    assert top[EMISSION] == pytest.approx((0, 3, 0), abs=0.1)
    for eye in unit(np.random.default_rng(0).normal(size=(4, 3))):
        assert at_middle(lod, full, eye)[NORMAL] @ eye > 0.99
    assert resemblance(lod, full).error_at(64) < 0.9 * resemblance(plain, full).error_at(64)


def test_a_near_lod_stays_plain_and_a_smaller_one_on_screen_has_a_smaller_atlas(baked):
    report, lods = baked(shapes.sphere(96, 48), 0.6, 0.03, 0.003, atlas=True)
    assert report.levels[1].atlas is None
    assert lods[1].json["nodes"] == lods[0].json["nodes"]
    fine, coarse = (np.prod([int(n) for n in lod.atlas.split("x")]) for lod in report.levels[2:])
    assert fine > coarse


def test_a_model_of_one_colour_gets_an_atlas_only_far_off_and_no_colour_image(baked):
    paint = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.2, 0.1, 1]}}
    ball = shapes.document(shapes.sphere(24, 12), materials=[paint])
    report, lods = baked(ball, 0.5, 0.08, atlas=True)
    assert [bool(it.atlas) for it in report.levels] == [False, False, True]
    base = lods[2].json["materials"][0]["pbrMetallicRoughness"]
    assert "baseColorTexture" not in base
    assert base["baseColorFactor"] == pytest.approx([0.6, 0.2, 0.1, 1], abs=0.005)


def two_balls():
    model = shapes.document(shapes.sphere(24, 12), nodes=[{"name": "Body"}, {"name": "Lid.1"}])
    model.json["nodes"][1] |= {
        "translation": [0, 1.6, 0],
        "rotation": [0, 0.6, 0, 0.8],
        "scale": [-0.7, 0.7, 0.7],
    }
    return model


def test_instances_are_joined_unless_they_are_named(baked):
    joined = baked(two_balls(), 0.06, atlas=True)[0].levels[1]
    report, (full, lod) = baked(two_balls(), 0.06, atlas=True, keep=("Lid*", "Typo"))
    assert (joined.draws, report.levels[1].draws) == (1, 2)
    assert "'Typo': no node has that name" in report.notes[0]
    assert resemblance(lod, full).error_at(64) < 1.3 * joined.errors_by_size[1][1]
    del lod.json["nodes"][1]["mesh"]
    assert world_corners(lod)[..., 1].max() < 1.2
    with pytest.raises(InputError, match="Add --atlas"):
        Options(keep=("Lid",))


def test_what_a_clip_moves_stays_separate_and_still_moves(baked, tmp_path):
    model = two_balls()
    times = model.add_accessor(np.array([0, 1], np.float32), bounded=True)
    places = model.add_accessor(np.array([(0, 1.6, 0), (5, 0, 0)], np.float32))
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    model.add(
        "animations", {"samplers": [{"input": times, "output": places}], "channels": [channel]}
    )
    report, (full, lod) = baked(model, 0.06, atlas=True)
    assert (report.levels[1].draws, len(lod.json["materials"])) == (2, 1)
    assert rms(*(world_corners(posed(it, 0)) for it in (full, lod))) < 0.08
    assert not validator_errors(tmp_path / report.levels[1].file)


@pytest.mark.parametrize(("name", "clip"), [("fox.glb", 2), ("orc_meshopt.glb", 1)])
def test_a_skinned_lod_is_one_draw_and_deforms_well_in_mid_clip(baked, tmp_path, name, clip):
    report, (full, lod) = baked(
        gltf.read(public_model(name)), bake.LodTarget(triangles=200), atlas=True
    )
    assert (report.levels[1].draws, bool(report.levels[1].atlas)) == (1, True)
    assert [it["joints"] for it in lod.json["skins"]] == [it["joints"] for it in full.json["skins"]]
    at_rest, moving = (
        rms(*(world_corners(pose(it)) for it in (full, lod)))
        for pose in (lambda it: it, lambda it: posed(it, clip))
    )
    assert rms(world_corners(posed(full, clip)), world_corners(full)) > 2 * at_rest
    assert moving < 1.5 * at_rest  # As for plain lods.
    assert not validator_errors(tmp_path / report.levels[1].file)


def test_a_prop_that_hangs_from_a_joint_follows_it_in_the_same_draw(baked):
    model = gltf.read(public_model("knight.glb"))
    model.json["animations"] = model.json["animations"][:1]
    report, (full, lod) = baked(model, 0.04, atlas=True)
    assert report.levels[1].draws == 1
    at_rest, moving = (
        rms(*map(world_corners, pair)) for pair in ((full, lod), (posed(full, 0), posed(lod, 0)))
    )
    assert moving < 1.3 * at_rest


def test_a_morph_target_carries_over(baked, tmp_path):
    ball = shapes.sphere(32, 16)
    model = shapes.document(ball)
    stretch = model.add_attribute("POSITION", (ball["POSITION"] * (0, 1, 0)).astype(np.float32))
    primitives(model)[0]["targets"] = [{"POSITION": stretch}]
    report, lods = baked(model, 0.05, atlas=True)
    assert report.levels[1].atlas
    assert rms(*(world_corners(lod, morph=1) for lod in lods)) < 0.12
    assert not validator_errors(tmp_path / report.levels[1].file)


def test_a_rebuilt_sheet_keeps_its_locked_borders_and_its_one_side(baked):
    checks = np.indices((16, 16)).sum(axis=0) % 2 * 1.0
    hills = shapes.hills(15) | {"COLOR_0": np.repeat(checks.reshape(-1, 1), 3, axis=1)}
    report, lods = baked(hills, 0.2, atlas=True, lock_borders=True)
    assert report.levels[1].atlas
    assert not lods[1].json["materials"][0].get("doubleSided")
    assert border_points(world_corners(lods[1])) == border_points(world_corners(lods[0]))


def test_lines_and_unlit_materials_carry_over(baked):
    unlit = {"extensions": {"KHR_materials_unlit": {}}}
    ball = shapes.sphere()
    ball["COLOR_0"] = (np.sin(6 * ball["POSITION"]) > 0) * 1.0
    model = shapes.document(ball, shapes.hills(2), materials=[unlit, {}])
    primitives(model)[1]["mode"] = 0
    model.use_extension("KHR_materials_unlit")
    report, (_, lod) = baked(model, 0.05, atlas=True)
    points, rebuilt = sorted(primitives(lod), key=lambda it: it.get("mode", 4))
    assert (report.levels[1].draws, points["mode"]) == (2, 0)
    assert lod.json["materials"][rebuilt["material"]]["extensions"] == unlit["extensions"]


def test_a_model_with_material_variants_is_left_plain_with_a_note(baked):
    model = globe()
    model.use_extension("KHR_materials_variants")
    report, _ = baked(model, 0.04, atlas=True)
    assert report.levels[1].atlas is None
    assert "material variants" in report.notes[0]


def test_charts_neither_overlap_nor_come_near_each_other():
    ramp = shapes.grid(
        60, 2, lambda u, v: ((1 + v) * np.cos(14 * u), 0.8 * u, (1 + v) * np.sin(14 * u))
    )
    both = (ramp, shapes.icosphere(80))
    meshes = (
        bare(it["POSITION"], it["triangles"], np.zeros(len(it["POSITION"]), int)) for it in both
    )
    sheets = lay_out([Shape("", mesh) for mesh in meshes], 20)
    assert sum(sheet.chart_at >= 0 for sheet in sheets).max() == 1
    for sheet in sheets:
        assert not (np.append(sheet.corners, sheet.cells) % BLOCK).any()
        inside = sheet.uvs - sheet.corners[sheet.charts.chart_of, None]
        assert (inside >= PADDING - 1e-3).all()
        assert (inside <= sheet.cells[sheet.charts.chart_of, None] - PADDING + 1e-3).all()
        (ax, ay), (bx, by) = ((sheet.uvs[:, k] - sheet.uvs[:, 0]).T for k in (1, 2))
        covered = len(sheet.drawn(np.pad(sheet.uvs, ((0, 0), (0, 0), (0, 1)))))
        assert covered == pytest.approx(np.abs(ax * by - ay * bx).sum() / 2, rel=0.05)


def test_tangents_are_those_that_blender_works_out(baked):
    _, (_, lod) = baked(globe(), 0.05, atlas=True)
    mesh = build_mesh("Lod", lod, {})
    mesh.calc_tangents()
    found = np.array([(*loop.tangent, loop.bitangent_sign) for loop in mesh.loops])
    bpy.data.meshes.remove(mesh)
    ours = corner_values(lod, "TANGENT").reshape(-1, 4)
    assert np.sum(blender_directions(ours[:, :3]) * found[:, :3], axis=1).min() > 0.99
    assert np.array_equal(ours[:, 3], found[:, 3])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", shapes.DEGENERATE)
def test_degenerate_meshes_bake_to_something(baked, name):
    shape = dict(
        zip(("POSITION", "triangles"), map(np.array, shapes.DEGENERATE[name]), strict=True)
    )
    report, _ = baked(shape, 0.1, atlas=True)
    assert all(lod.triangles > 0 for lod in report.levels)


GHOST = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}}
LINE = dict(
    zip(("POSITION", "triangles"), map(np.array, shapes.DEGENERATE["one line"]), strict=True)
)
UNSEEN = {
    "clear": (shapes.sphere(8, 4), GHOST),
    "flat": (LINE, {}),
    "tiny": (shapes.box((1, 0, 0), 1e-6), {}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", UNSEEN)
def test_a_kept_part_that_no_picture_shows_does_no_harm(baked, tmp_path, name):
    model, (shape, material) = shapes.document(shapes.sphere(16, 8)), UNSEEN[name]
    added = model.absorb(shapes.document(shape, materials=[material], nodes=[{"name": "Part"}]))
    model.json["scenes"][0]["nodes"].append(added["nodes"])
    report, _ = baked(model, 0.12, atlas=True, keep=("Part",))
    assert report.levels[1].missed is None
    assert not validator_errors(tmp_path / report.levels[1].file)
