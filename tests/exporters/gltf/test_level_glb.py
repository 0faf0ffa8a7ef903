import numpy as np
import pytest

from bake.gltf import bounds, read, read_bytes, triangle_count, walk
from engine_runtime.level import FolderAssets, Level, LoadedLevel
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.storage import load_level
from exporters.export import export_level
from exporters.gltf.flatten import flattened
from exporters.options import GltfOptions
from tests.support.levels.small_levels import (
    CORNERS,
    FACES,
    contents,
    cube,
    files,
    json_of,
    loaded,
    picture,
    valley,
    world_triangles,
)
from tests.support.outside import MODELS, public_model, run_node, validator_errors
from tests.support.surfaces import world_of

OPTIONS = {
    "plain": GltfOptions(),
    "compressed": GltfOptions(compress=True),
    "instanced": GltfOptions(instancing=True),
    "lods": GltfOptions(lods=True),
    "all": GltfOptions(compress=True, instancing=True, lods=True, terrain_error=0.05),
}


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    root = tmp_path_factory.mktemp("exports")
    for name, options in OPTIONS.items():
        export_level(loaded(), root / name, options=options)
    return root


def crates(bases, folder, options, model=None):
    data = valley()
    data["placements"] = [
        {
            "id": f"c{n}",
            "model": "crate",
            "position": [9 * n, 1, 2],
            "basis": basis.ravel().tolist(),
        }
        for n, basis in enumerate(bases)
    ]
    export_level(loaded(data, files() | {"crate.glb": model or cube()}), folder, options=options)
    drawn = world_triangles(read(folder / "level.glb"), "crate")
    return sorted(drawn, key=lambda triangles: triangles[..., 0].mean())


def test_the_validator_accepts_every_glb(exports):
    assert validator_errors(*exports.rglob("*.glb")) == {}


def test_three_js_draws_every_instance_whatever_the_options(exports):
    drawn = run_node("count_drawn.mjs", *(exports / name / "level.glb" for name in OPTIONS))
    level = loaded().level
    count = len(world_of(level).instances)
    assert count > 10
    assert [file["Props"] for file in drawn] == [12 * count] * len(OPTIONS)


def test_a_plain_export_requires_no_extension(exports):
    for file in (exports / "plain").rglob("*.glb"):
        assert "extensionsRequired" not in json_of(file)
    used = json_of(exports / "plain" / "level.glb")["extensionsUsed"]
    assert sorted(used) == ["KHR_lights_punctual", "KHR_materials_specular"]


def test_level_glb_holds_the_whole_level_and_stands_alone(exports):
    document = read_bytes((exports / "plain" / "level.glb").read_bytes())
    nodes = {document.json["nodes"][index].get("name"): (index, at) for index, at in walk(document)}
    assert nodes.keys() >= {"Terrain", "Roads", "Water", "Old Oak", "gate", "Hill"}
    assert any(name.startswith("wood/") for name in nodes)
    assert nodes["Old Oak"][1][:3, 3] == pytest.approx([5, 0, -10])
    assert -nodes["Sun"][1][:3, 2] == pytest.approx([0.48, -0.6, -0.64])
    chest, matrix = nodes["chest"]
    assert document.json["nodes"][chest]["extras"]["meta"] == {"gold": 12}
    assert matrix[:3, 2] == pytest.approx([np.sin(1.5), 0, np.cos(1.5)])


@pytest.mark.parametrize("name", OPTIONS)
def test_an_image_is_written_once(exports, name):
    holding = {
        path: count
        for path, content in contents(exports / name).items()
        if (count := content.count(picture()))
    }
    (texture,) = (exports / name / "textures").iterdir()
    assert holding == {f"textures/{texture.name}": 1, "level.glb": 1}
    assert len(json_of(exports / name / "level.glb")["images"]) == 1
    for url in load_level(exports / name).level.models["tree"].urls:
        assert read(exports / name / url).image(0) == picture()


def test_lower_lods_stand_where_their_node_does(exports):
    document = read(exports / "lods" / "level.glb")
    nodes, meshes = document.json["nodes"], document.json["meshes"]
    oak = next(node for node in nodes if node.get("name") == "Old Oak")
    lods = [oak, *(nodes[index] for index in oak["extensions"]["MSFT_lod"]["ids"])]
    corners = [document.raw(meshes[node["mesh"]]["primitives"][0]["indices"]) for node in lods]
    assert [len(indices) // 3 for indices in corners] == [12, 8, 4]
    assert [node["translation"] for node in lods] == [[5, 0, -10]] * 3
    near, far, last = oak["extras"]["MSFT_screencoverage"]
    assert (near / far, last) == (pytest.approx((50 / 20) ** 2, rel=1e-3), 0)


@pytest.mark.parametrize("name", ["plain", "instanced"])
def test_any_basis_puts_the_corners_where_the_level_says(tmp_path, name):
    random = np.random.default_rng(7)
    turns = np.linalg.qr(random.normal(size=(20, 3, 3)))[0] * random.choice([-1, 1], (20, 1, 1))
    half_turns = [np.diag(axes) for axes in ((1, -1, -1), (-1, 1, -1), (-1, -1, 1))]
    flat = [np.diag([1, 0, 1]), np.zeros((3, 3))]
    sheared = random.uniform(-1, 1, (20, 3, 3))
    bases = [*(turns * random.uniform(0.2, 2, (20, 1, 3))), *sheared, *half_turns, *flat]
    drawn = crates(bases, tmp_path, OPTIONS[name])
    for n, (basis, triangles) in enumerate(zip(bases, drawn, strict=True)):
        wanted = CORNERS[FACES] @ basis.T + [9 * n, 1, 2]
        assert np.abs(np.sort(triangles, axis=1) - np.sort(wanted, axis=1)).max() < 1e-4
    assert validator_errors(tmp_path / "level.glb") == {}


@pytest.mark.parametrize("name", ["plain", "instanced"])
@pytest.mark.parametrize("inside", [1, -1])
def test_a_mirrored_cube_faces_outward(tmp_path, name, inside):
    mirror, shear = np.diag([-1, 1, 1]), np.array([[1, 0.5, 0], [0, 1, 0], [0, 0, 1]])
    bases = [np.eye(3), np.eye(3), mirror, mirror, shear, shear @ mirror]
    drawn = crates(bases, tmp_path, OPTIONS[name], cube(scale=[inside, 1, 1]))
    assert len(drawn) == 6
    for triangles in drawn:
        a, b, c = triangles.transpose(1, 0, 2)
        outward = (a + b + c) / 3 - triangles.mean(axis=(0, 1))
        assert ((np.cross(b - a, c - a) * outward).sum(axis=1) > 0).all()


def test_a_model_config_moves_and_sizes_its_model(tmp_path):
    data = valley()
    data["models"]["crate"] |= {"targetHeight": 6, "y": 1}
    export_level(loaded(data, files() | {"crate.glb": cube(translation=[4, 4, 4])}), tmp_path)
    first = next(world_triangles(read(tmp_path / "level.glb"), "crate")).reshape(-1, 3)
    assert [*first.min(axis=0), *first.max(axis=0)] == pytest.approx([-11, 1, -11, -5, 7, -5])


def test_real_models_keep_their_shape_and_their_credit(tmp_path):
    names = ["fox.glb", "orc_meshopt.glb", "morph_stress.gltf", "oddities_模型 é.glb", "tree.glb"]
    for name in names:
        model = read(public_model(name))
        flat = flattened(model, name)
        flat.add("nodes", {"mesh": 0})
        assert triangle_count(flat) == triangle_count(model)
        if "morph" not in name and "oddities" not in name:  # `bounds` applies no morph weights.
            assert np.allclose(bounds(flat), bounds(model), atol=1e-4)
    count = len(names)
    bases = np.tile(np.eye(3), (count, 1, 1))
    placed = Placements(tuple(map(str, range(count))), tuple(names), np.zeros((count, 3)), bases)
    level = Level(models={name: Model(url=name) for name in names}, placements=placed)
    export_level(LoadedLevel(level, FolderAssets(MODELS)), tmp_path)
    assert validator_errors(tmp_path / "level.glb") == {}
    credit = json_of(MODELS / "fox.glb")["asset"]["copyright"]
    assert credit in json_of(tmp_path / "level.glb")["asset"]["copyright"]
