"""Real models, baked once at `fast`."""

import numpy as np
import pytest

from bake import LodTarget, Options, bake_file, gltf
from fieldwalk.codecs import installed_codecs
from tests.bake.inspecting import (
    corner_values,
    distances,
    lods,
    posed,
    primitives,
    rms,
    world_corners,
)
from tests.support.outside import MODELS, public_model, run_node, validator_errors

pytestmark = pytest.mark.slow

NAMES = sorted(path.relative_to(MODELS).as_posix() for path in MODELS.rglob("*.gl*")) or [
    "fish.glb"
]
KEPT = (
    "asset",
    "scenes",
    "materials",
    "textures",
    "samplers",
    "extras",
    "extensions",
    "extensionsUsed",
)


@pytest.fixture(scope="module")
def bake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")

    def run(name, **options):
        out = folder / "-".join(options)
        options = Options((LodTarget(ratio=0.5), LodTarget(ratio=0.1)), "fast", **options)
        return bake_file(public_model(name), out, options, codecs=installed_codecs()), out

    return run


def clip_data(document):
    samplers = [sampler for clip in document.items("animations") for sampler in clip["samplers"]]
    return [document.raw(s[key]).tobytes() for s in samplers for key in ("input", "output")]


@pytest.mark.parametrize("name", NAMES)
def test_the_count_is_reached_and_all_else_survives(bake, name):
    report, folder = bake(name)
    source = gltf.read(public_model(name), codecs=installed_codecs())
    for entry in report.levels[1:]:
        wanted = entry.target.ratio * gltf.triangle_count(source)
        assert 0.95 * wanted <= entry.triangles <= 1.03 * wanted or (wanted < 20 and entry.missed)
    lod = gltf.read(folder / report.levels[1].file)
    for key in KEPT:
        assert (lod.json.get(key) or None) == (source.json.get(key) or None), key
    assert lod.json["nodes"] == source.json["nodes"]
    assert clip_data(lod) == clip_data(source)
    assert all(lod.image(n) == source.image(n) for n in range(len(source.items("images"))))
    for before, after in zip(primitives(source), primitives(lod), strict=True):
        assert list(before["attributes"]) == list(after["attributes"])
        assert list(map(list, before.get("targets", ()))) == list(
            map(list, after.get("targets", ()))
        )
        assert before.get("extras") == after.get("extras")
        if before.get("mode", 4) < 4:
            assert after["mode"] == before["mode"]
            positions = (
                d.raw(p["attributes"]["POSITION"]) for d, p in ((source, before), (lod, after))
            )
            assert np.array_equal(*positions)
    assert (
        "extensionsRequired" not in lod.json
        or "KHR_mesh_quantization" not in lod.json["extensionsRequired"]
    )


def test_the_validator_finds_no_new_error(bake):
    files = [out / lod.file for report, out in map(bake, NAMES) for lod in report.levels]
    found = {
        (file.rpartition(".lod")[2], e["code"])
        for file, errors in validator_errors(*files).items()
        for e in errors
    }
    assert found <= {("0.glb", "ACCESSOR_NON_CLAMPED")}  # Two sources' own colours exceed 1.


@pytest.mark.parametrize(
    ("name", "clip"), [("alien.glb", 0), ("orc_meshopt.glb", 1), ("fox.glb", 2)]
)
def test_skinned_lods_deform_well_in_mid_clip(bake, name, clip):
    report, folder = bake(name)
    full, _, coarse = lods(folder, report)
    moving = [world_corners(posed(lod, clip)) for lod in (full, coarse)]
    assert rms(moving[0], world_corners(full)) > 2 * report.levels[2].rms_error
    assert rms(*moving) < 1.5 * report.levels[2].rms_error


def test_the_ships_flags_stay(bake):
    report, folder = bake("ship_draco.gltf")
    full, half, _ = map(world_corners, lods(folder, report))
    tops = [
        corners[corners[..., 1].max(axis=1) > 0.85 * report.bounds[1][1]]
        for corners in (full, half)
    ]
    assert distances(*tops).max() < 0.1


@pytest.mark.parametrize("name", ["fish.glb", "fox.glb"])
def test_three_js_decodes_compressed_lods(bake, name):
    (plain, plain_folder), (packed, folder) = bake(name), bake(name, compress=True)
    file, expected = folder / packed.levels[1].file, gltf.read(plain_folder / plain.levels[1].file)
    assert packed.levels[1].bytes < 0.85 * plain.levels[1].bytes
    assert not validator_errors(file)
    (decoded,) = run_node("decode_meshes.mjs", file)
    size = np.ptp(plain.bounds, axis=0).max()
    names = {
        "POSITION": "position",
        "NORMAL": "normal",
        "TEXCOORD_0": "uv",
        "TANGENT": "tangent",
        "WEIGHTS_0": "skinWeight",
    }
    for ours in names.keys() & primitives(expected)[0]["attributes"].keys():
        wanted = corner_values(expected, ours)
        # The index codec may start a triangle at any of its corners.
        got = np.sort(np.reshape(decoded[names[ours]], wanted.shape), axis=1)
        tolerance = {"POSITION": size / 2**15, "TEXCOORD_0": 2**-14}.get(ours, 0.025)
        assert np.abs(got - np.sort(wanted, axis=1)).max() <= tolerance
