import pytest

from bake.report import LodReport

LEVEL = {"file": "a.glb", "triangles": 1, "bytes": 9, "sha256": "", "recipe": "source"}
LEVEL |= {"rms_error": 0, "max_error": 0.5, "switch_distance": 0.0}


@pytest.mark.parametrize("name", ["rms_error", "triangles", "file"])
def test_a_reports_lod_holds_only_values_of_the_right_kind(name):
    assert LodReport(**LEVEL).max_error == 0.5
    with pytest.raises(TypeError, match=name):
        LodReport(**LEVEL | {name: None})
