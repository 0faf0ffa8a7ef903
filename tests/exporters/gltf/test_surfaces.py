import numpy as np

from bake.gltf import read_bytes, triangles_of
from engine_runtime.geometry.surface import Surface
from exporters.gltf.surfaces import surfaces_glb
from tests.support.outside import validator_errors

CORNERS = np.array([[0, 0, 0], [0, 0, 1], [1, 0.1, 0]], float)
TRIANGLE = np.array([[0, 1, 2]], np.int32)


def test_surfaces_become_named_meshes_that_the_validator_accepts(tmp_path):
    shaded = Surface(
        "Vallée",
        CORNERS,
        TRIANGLE,
        colors=CORNERS * 2,
        normals=CORNERS,
        uvs=CORNERS[:, :2],
    )
    water = Surface("Water", CORNERS, TRIANGLE, base_color=(0, 0, 1, 0.5), roughness=0.1)
    content = surfaces_glb([shaded, Surface("Nothing", CORNERS[:0], TRIANGLE[:0]), water])
    (tmp_path / "some.glb").write_bytes(content)
    (tmp_path / "none.glb").write_bytes(surfaces_glb([]))
    assert validator_errors(tmp_path / "some.glb", tmp_path / "none.glb") == {}

    document = read_bytes(content)
    assert [node["name"] for node in document.items("nodes")] == ["Vallée", "Water"]
    assert [item["alphaMode"] for item in document.items("materials")] == ["OPAQUE", "BLEND"]
    primitive = document.items("meshes")[1]["primitives"][0]
    assert np.allclose(document.floats(primitive["attributes"]["POSITION"]), CORNERS)
    assert np.array_equal(triangles_of(document, primitive), TRIANGLE)
