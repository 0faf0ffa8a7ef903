import json
from urllib.parse import quote

import pytest
from PIL import Image

from bake.gltf import read
from engine_runtime.level.assets import FolderAssets


@pytest.mark.parametrize("mark", "\u202f\u3000\xa0\u200d\u200f")
def test_a_name_may_hold_the_spaces_and_joiners_of_any_script(tmp_path, mark):
    name = f"Shot 9.41{mark}AM.png"
    Image.new("RGB", (2, 2)).save(tmp_path / name)
    model = {"asset": {"version": "2.0"}, "images": [{"uri": quote(name)}]}
    (tmp_path / "a.gltf").write_text(json.dumps(model))
    assert read(tmp_path / "a.gltf").resources == (name,)
    assert FolderAssets(tmp_path).read(name) == (tmp_path / name).read_bytes()
