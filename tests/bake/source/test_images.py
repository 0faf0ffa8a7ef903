import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from engine_runtime.png import decode_png, encode_png
from fieldwalk.codecs import installed_codecs
from tests.bake import shapes

NOISE = np.random.default_rng(0).integers(0, 256, (37, 29, 4), np.uint8)


def opened(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def png(header, rows):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", *header), b"IDAT" + zlib.compress(rows), b"IEND")
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "L", "LA", "P", "1"])
def test_png_reads_what_pillow_writes(mode):
    file = io.BytesIO()
    Image.fromarray(NOISE).convert(mode).save(file, "PNG")
    assert np.array_equal(decode_png(file.getvalue()), opened(file.getvalue()))


@pytest.mark.parametrize(("depth", "interlaced"), [(8, 0), (16, 0), (8, 1)])
def test_png_undoes_every_filter_as_pillow_does(depth, interlaced):
    stream = np.random.default_rng(1).integers(0, 5, 4000, np.uint8)  # Any byte may be a filter.
    data = png((13, 17, depth, 6, 0, 0, interlaced), stream.tobytes())
    assert np.array_equal(decode_png(data), opened(data))


def test_png_writes_what_pillow_reads():
    for pixels in (NOISE, NOISE | np.array([0, 0, 0, 255], np.uint8)):
        assert np.array_equal(opened(encode_png(pixels)), pixels)


def test_damaged_png_gives_none_or_pixels():
    random, whole = np.random.default_rng(2), encode_png(NOISE[:6, :6])
    assert decode_png(whole[:60]) is None
    assert decode_png(png((2**20, 2**20, 8, 6, 0, 0, 0), b"")) is None
    for _ in range(400):
        data = bytearray(whole)
        data[random.integers(8, 60)] = random.integers(256)
        pixels = decode_png(bytes(data))
        assert pixels is None or pixels.shape[2] == 4


def test_textures_halve_at_each_lod_and_keep_their_brightness(baked):
    checks = np.indices((64, 64)).sum(axis=0) % 2 * 255
    _, lods = baked(
        shapes.textured(shapes.sphere(), shapes.picture(checks)), 0.5, 0.2, halve_textures=True
    )
    images = [opened(lod.image(0)) for lod in lods]
    assert [len(image) for image in images] == [64, 32, 16]
    assert np.abs(images[2][..., :3] - 186.0).max() <= 2  # Half the light, not half the number.


def test_halved_cut_outs_keep_their_coverage(baked):
    pixels = np.full((128, 128, 4), 200)
    pixels[..., 3] = 255 * (np.random.default_rng(0).random((128, 128)) < 0.25)
    model = shapes.textured(shapes.sphere(), shapes.picture(pixels), alphaMode="MASK")
    _, lods = baked(model, 0.5, 0.4, 0.3, halve_textures=True)
    assert np.mean(opened(lods[3].image(0))[..., 3] >= 128) == pytest.approx(0.25, abs=0.06)


def test_jpeg_needs_a_codec_and_stays_jpeg(baked):
    model = shapes.textured(shapes.sphere(), shapes.picture(NOISE[..., :3], "JPEG"), "image/jpeg")
    report, (full, lod) = baked(model, 0.5, halve_textures=True)
    assert lod.image(0) == full.image(0)
    assert "cannot be decoded" in report.notes[0]
    report, (_, lod) = baked(model, 0.5, halve_textures=True, codecs=installed_codecs())
    image = Image.open(io.BytesIO(lod.image(0)))
    assert (image.format, image.size, report.notes) == ("JPEG", (14, 18), ())
