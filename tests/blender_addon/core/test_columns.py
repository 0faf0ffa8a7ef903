import re
from pathlib import Path

import bpy
import numpy as np
import pytest

import blender_addon
from blender_addon.core.columns import column, set_column


class Watched:
    """A real collection, which notes the format letter of each buffer that it is handed."""

    def __init__(self, items):
        self.items, self.letters = items, []

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __getattr__(self, method):
        def call(name, buffer):
            self.letters.append(memoryview(buffer).format)
            getattr(self.items, method)(name, buffer)

        return call


@pytest.mark.parametrize("kind", [np.int32, np.int64, np.float64])
def test_a_buffer_has_the_letter_of_the_propertys_c_type(empty_scene, kind):
    mesh = bpy.data.meshes.new("Quad")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2), (0, 2, 3)])
    for items, name, width, letter, values in [
        (mesh.polygons, "loop_start", 1, "I", [0, 3]),
        (mesh.polygons, "material_index", 1, "I", [2, 1]),
        (mesh.polygons, "use_smooth", 1, "?", [1, 0]),
        (mesh.attributes[".corner_vert"].data, "value", 1, "i", [1, 2, 0, 2, 3, 0]),
        (mesh.vertices, "co", 3, "f", list(range(12))),
    ]:
        watched = Watched(items)
        set_column(watched, name, np.array(values, kind))
        found = column(watched, name, width, kind)
        assert (found.ravel().tolist(), found.dtype) == (values, kind)
        assert watched.letters == [letter] * 2


def test_only_the_helper_hands_blender_a_buffer_for_a_collection():
    root = Path(blender_addon.__file__).parent
    callers = {
        path.relative_to(root).as_posix()
        for path in root.rglob("*.py")
        if re.search(r"(?<!pixels)\.foreach_[gs]et\(", path.read_text(encoding="utf-8"))
    }
    assert callers - {"models/files/glb.py", "models/meshes/from_gltf.py"} == {"core/columns.py"}
