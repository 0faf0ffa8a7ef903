import json
import random

import pytest

from engine_runtime.errors import InputError
from engine_runtime.storage import load_level
from exporters.checks import check_level
from exporters.export import ExportRefused, export_level
from exporters.image_size import image_size
from exporters.options import GltfOptions
from exporters.registry import TARGETS
from tests.support.damage import mutated
from tests.support.levels.small_levels import (
    cube,
    files,
    loaded,
    picture,
    silence,
    valley,
    write_source,
)
from tests.support.outside import validator_errors

PROP = {"id": "crate", "kind": "prop", "catalogId": "crate", "position": {"x": 9, "y": 0, "z": 9}}


def with_value(path, value, data=None):
    data = held = data or valley()
    *keys, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in keys:
        held = held[key] if isinstance(held, list) else held.setdefault(key, {})
    held[last] = value
    return data


@pytest.mark.parametrize(
    ("path", "value", "subject", "words"),
    [
        ("placements.0.model", "elm", "oak", 'Old Oak: The level has no model "elm"'),
        ("audio.zones.0.sound", "rain", "hill", 'Hill: The level has no sound "rain"'),
        ("audio.footsteps.sand", ["step"], "", '$.audio.footsteps.sand: The level has no sound "'),
        ("audio.triggers", [{"volume": "door", "sound": "wind"}], "", 'no volume "door"'),
        ("document.markers.1", PROP, "crate", 'Crate: The id "crate" is used twice'),
        ("document.paths.0.id", "gate", "gate", '$.document.paths[0].id: The id "gate" is used'),
        ("models.tree.variants.levels.1.maxDistance", 5, "oak", "Old Oak: The distances do not"),
        ("models.tree.variants.levels", [{"url": "tree0.glb"}], "oak", "fewer than two levels"),
        ("audio.sounds.wind.url", "gone.wav", "wind", "gone.wav: The level holds no such file"),
        ("placements.0.position", [1e300, 0, 0], "oak", "Old Oak: Its transform is too large"),
        ("environment.terrain.height", 1e300, "", "$.environment.terrain.height: A number"),
    ],
)
def test_an_error_names_its_object_and_stops_the_export(tmp_path, path, value, subject, words):
    level = loaded(with_value(path, value))
    (problem,) = check_level(level)
    assert (problem.severity, problem.subject) == ("error", subject)
    assert words in str(problem)
    with pytest.raises(ExportRefused) as refusal:
        export_level(level, tmp_path / "level")
    assert refusal.value.problems == (problem,)
    assert not (tmp_path / "level").exists()


@pytest.mark.parametrize(
    ("path", "value", "subject", "words"),
    [
        ("document.markers.0.kind", "poi", "", "There is no spawn"),
        ("document.markers.0.position.x", 40, "spawn", "beyond the terrain's edge"),
        ("document.paths.0.meta.item", "fern", "wood", 'no model "fern"'),
        ("budgets.instances", 5, "", "instances; the budget is 5."),
        ("budgets.megabytes", 0.001, "", "MB before compression; the budget is 0.001."),
        ("budgets.textureSize", 4, "oak", "Old Oak: Its texture Bark is 8 pixels across"),
        ("budgets.viewTriangles", 50, "", "triangles round x = "),
    ],
)
def test_a_warning_lets_the_export_go_on(tmp_path, path, value, subject, words):
    level = loaded(with_value(path, value))
    (problem,) = check_level(level)
    assert (problem.severity, problem.subject) == ("warning", subject)
    assert words in str(problem)
    assert export_level(level, tmp_path).warnings == (problem,)


@pytest.mark.parametrize(
    ("position", "is_inside"),
    [
        ((0, 0, 0), True),
        ((1.2, 0, 0), True),
        ((1.4, 0, 0), False),
        ((0, -1.7, 0), False),  # A step.
        ((0, 1.9, 0), False),  # A roof.
    ],
)
def test_a_spawn_inside_a_wall_is_reported(position, is_inside):
    data = with_value("placements.1.position", list(position), with_value("environment", {}))
    causes = [problem.cause for problem in check_level(loaded(data))]
    assert causes == ["The spawn is inside the collision box of Crate"] * is_inside


def test_the_view_budget_counts_each_instance_at_its_level():
    data = with_value("document.paths", [], with_value("environment", {}))
    places = [(0, 0), (5, 0), (30, 0), (1000, 0)]
    data["placements"] = [{"id": f"{x}", "model": "tree", "position": [x, 0, z]} for x, z in places]
    heaviest = 3 * 12 + 4  # From the middle of the three that stand together.
    assert not check_level(loaded(with_value("budgets.viewTriangles", heaviest, data)))
    (problem,) = check_level(loaded(with_value("budgets.viewTriangles", heaviest - 1, data)))
    assert f"draw {heaviest} triangles round x = 12, z = 0" in problem.cause


def test_the_model_budget_names_each_heavy_model():
    level = loaded(with_value("budgets.modelTriangles", 10), files() | {"crate.glb": cube(10)})
    assert [str(problem) for problem in check_level(level)] == [
        "Old Oak: Its model has 12 triangles; the budget is 10. Simplify the mesh."
    ]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("crate.glb", cube()[:-30], "cut off"),
        ("crate.glb", b"", "empty"),
        ("wind.wav", b"", "empty"),
        ("wind.wav", silence()[:-99], "cut off"),
        ("wind.wav", None, "missing"),
    ],
    ids=["cut model", "empty model", "empty sound", "cut sound", "missing sound"],
)
def test_a_bad_file_is_named(tmp_path, name, content, words):
    file = write_source(tmp_path) / name
    file.unlink() if content is None else file.write_bytes(content)
    (problem,) = check_level(load_level(tmp_path))
    assert problem.severity == "error"
    assert name in problem.cause
    assert words in problem.cause


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("PNG", {}),
        ("JPEG", {}),
        ("JPEG", {"progressive": True}),
        ("WEBP", {}),
        ("WEBP", {"lossless": True}),
        ("WEBP", {"xmp": b"<x/>"}),
    ],
)
def test_an_image_header_gives_its_size(kind, options):
    content = picture((300, 17), kind, **options)
    assert image_size(content) == (300, 17)
    assert all(len(image_size(content[:end])) == 2 for end in range(200))


@pytest.mark.filterwarnings("error")
def test_a_damaged_level_is_refused_clearly_or_exports_validly(tmp_path):
    cases, refused, exported = range(80), 0, []
    for seed in cases:
        chance, folder = random.Random(seed), tmp_path / f"out-{seed}"
        data = with_value("budgets", {"viewTriangles": 10, "megabytes": 1})
        source = write_source(tmp_path / "source", mutated(data, chance))
        target = chance.choice(list(TARGETS.values()))
        uses_options = target.takes_gltf_options and seed % 2
        options = GltfOptions(True, True, True, 0.1) if uses_options else None
        try:
            export_level(load_level(source), folder, target, options=options)
        except InputError as error:
            assert error.place and error.cause and error.cure, json.dumps(data)
            assert not folder.exists()
            refused += 1
        else:
            exported.append(folder / "level.glb")
            assert all(item.severity == "warning" for item in check_level(load_level(folder)))
    assert min(refused, len(exported)) > len(cases) / 10
    assert validator_errors(*exported) == {}
