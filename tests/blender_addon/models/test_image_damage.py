import io

import numpy as np
import pytest
from PIL import Image

from blender_addon.models.images.damage import image_damage

WAYS = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}]
NOISE = np.random.default_rng(1).integers(0, 256, (512, 512, 3), np.uint8)


def jpeg(pixels, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(np.uint8(pixels)).convert(mode).save(file, "JPEG", **options)
    return file.getvalue()


def overwritten(content, block):
    at = len(content) // 2
    return content[:at] + block + content[at + len(block) :]


@pytest.mark.parametrize("options", WAYS)
def test_valid_jpegs_pass_though_they_hold_runs_of_zeros(options):
    y, x = np.indices((512, 512))
    island = np.where(((x < 64) & (y < 64))[..., None], NOISE, 0)
    half = np.where((y < 256)[..., None], NOISE, 128)
    dots = 128 - 100 * ((x % 8 == 0) & (y % 8 == 0))
    for pixels in (NOISE, island, half, dots, 0 * x, 255 - x // 2, (x + y) % 2 * 255, x % 8 * 32):
        for mode in ("RGB", "L", "CMYK"):
            for quality in (5, 75, 100):
                assert image_damage(jpeg(pixels, mode, quality=quality, **options)) is None
    assert bytes(256) in jpeg(0 * x, optimize=True)


def test_padding_a_thumbnail_and_a_trailer_are_no_damage():
    content = jpeg(NOISE, comment=jpeg(NOISE[:8, :8]) + bytes(600))
    assert image_damage(content[:-2] + bytes(600) + b"\xff\xff\xd9" + NOISE.tobytes()) is None


@pytest.mark.parametrize("options", WAYS)
def test_an_overwritten_block_is_noticed(options):
    content = overwritten(jpeg(NOISE, **options), NOISE.tobytes()[:4096])
    assert image_damage(content)[0] == "cut off or damaged"


@pytest.mark.parametrize("options", [it for it in WAYS if "progressive" not in it])
def test_a_zeroed_block_is_noticed(options):
    assert image_damage(overwritten(jpeg(NOISE, **options), bytes(512)))[0] == "cut off or damaged"


def test_a_lost_restart_marker_is_noticed():
    assert image_damage(jpeg(NOISE, restart_marker_rows=1).replace(b"\xff\xd3", b"ab", 1))
