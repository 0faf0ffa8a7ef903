import numpy as np
import pytest
from PIL import Image

from bake.gltf import read

pytestmark = pytest.mark.window


def test_an_installed_blender_reads_heightmaps_and_tiles(in_blender, job):
    ramp = np.tile(np.arange(33) * 10 - 100, (33, 1))
    Image.fromarray(ramp.astype(np.int32)).save(job / "dem.tif", compression="tiff_lzw")
    (job / "hills.raw").write_bytes(((ramp + 100) * 200).astype(">u2").tobytes())
    Image.new("RGB", (8, 8), "red").save(job / "wall.1001.tga")
    in_blender("inputs")
    assert [image["mimeType"] for image in read(job / "crate.glb").items("images")] == ["image/png"]
