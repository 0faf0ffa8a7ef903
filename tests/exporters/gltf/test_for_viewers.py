"""What a viewer or a game needs of level.glb: a camera, batches that can be culled, collision."""

import numpy as np
import pytest

from bake.gltf import read
from engine_runtime.world import World
from exporters.export import export_level
from exporters.options import GltfOptions
from tests.support.browser import view_in_browser
from tests.support.levels.everything import everything, everything_s_files
from tests.support.levels.small_levels import loaded, valley, world_triangles
from tests.support.outside import validator_errors


def collision_of(folder):
    document = read(folder / "level.glb")
    assert [it["name"] for it in document.items("scenes")] == ["Valley", "Collision"]
    document.json["scene"] = 1
    return document


@pytest.mark.parametrize("compress", [False, True])
def test_the_collision_scene_has_play_s_triangles(tmp_path, compress):
    source = loaded(everything(ground=False, layers=False), everything_s_files())
    options = GltfOptions(collision=True, instancing=True, compress=compress)
    document = collision_of(export_level(source, tmp_path, options=options).folder)
    groups = World(source.level, source.assets).solid_groups
    for model in {it.model for it in groups}:
        wanted = [
            (it.mesh.corners() @ basis.T + position).mean(axis=(0, 1))
            for it in groups
            if it.model == model
            for position, basis in zip(it.positions, it.bases, strict=True)
        ]
        document.json["meshes"] = [
            mesh | ({} if "shape" in mesh.get("extras", ()) else {"name": "drawn"})
            for mesh in document.items("meshes")
        ]
        found = [it.mean(axis=(0, 1)) for it in world_triangles(document, model)]
        assert np.allclose(np.sort(found, axis=0), np.sort(wanted, axis=0), atol=1e-4)
    shapes = {
        it["name"]: it["extras"]["shape"] for it in document.items("meshes") if "extras" in it
    }
    assert shapes == {"crate": "convex", "door": "convex", "rock": "mesh", "tree": "mesh"}
    extras = [document.json["nodes"][it]["extras"] for it in document.json["scenes"][1]["nodes"]]
    assert {"id": "ground"} in extras
    assert {"id": "lift", "model": "door", "mover": "lift"} in extras
    assert not validator_errors(tmp_path / "level.glb")


def test_a_level_of_boxes_has_those(tmp_path):
    source = loaded()
    export_level(source, tmp_path, options=GltfOptions(collision=True))
    found = [
        [*it.min(axis=(0, 1)), *it.max(axis=(0, 1))]
        for it in world_triangles(collision_of(tmp_path), "box")
    ]
    assert np.allclose(found, [it[2:] for it in World(source.level, source.assets).solids])
    assert len(found) == 2


def test_a_browser_draws_from_the_spawn_and_culls_what_is_behind(tmp_path):
    data = valley()
    data["environment"] = {}
    data["document"]["paths"] = []
    data["lighting"] = {"sky": {"horizon": "#0000ff", "strength": 0.1}, "colorManagement": {}}
    data["lighting"]["lamps"] = [
        {"id": "red", "type": "point", "position": [0, 2, 4], "color": "#ff0000", "strength": 200}
    ]
    data["placements"] = [
        {"id": f"{x} {z}", "model": "crate", "position": [x, 0, z]}
        for x in (1, 3)
        for z in (8, -100, -200, -300)
    ]
    export_level(loaded(data), tmp_path, options=GltfOptions(instancing=True, compress=True))
    seen = view_in_browser(tmp_path)
    assert (seen["eye"], seen["lamps"]) == (pytest.approx([0, 1.7, 0]), 1)
    assert (seen["calls"], seen["triangles"]) == (1, 24)
    crate, sky = (seen["picture"].getpixel((x, 200)) for x in (280, 360))
    assert crate[0] > 60 + max(crate[1:]) and sky[2] > 60 + max(sky[:2])
