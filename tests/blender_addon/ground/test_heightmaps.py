import struct
import zlib

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_addon.core.conversion import read_scene
from blender_addon.ground.current import current_ground
from engine_runtime.authoring.heightmaps.raw import RawLayout, read_raw

Y, X = np.mgrid[0:1:33j, 0:1:33j]
HILLS = np.round(900 * X + 300 * Y + 80 * np.sin(5 * X * Y) - 200)
SHARES = ((HILLS + 200) * 47.3).round()


@pytest.fixture
def terrain(level_scene):
    settings = level_scene.fieldwalk_terrain
    settings.width = settings.depth = 32
    settings.sculpt_cell_size = 1
    return settings


def opened(path, content=None, **options):
    if content is not None:
        path.write_bytes(content)
    bpy.ops.fieldwalk.open_heightmap(filepath=str(path), **options)
    return heights()


def heights():
    axis = np.arange(-16.0, 17)
    return current_ground(bpy.context.scene).heights(axis[None, :], axis[:, None])


def warnings():
    problems = read_scene(bpy.context.scene).problems
    return " ".join(str(it) for it in problems if it.place in bpy.data.images)


def tiff(values, predictor=1, tile=0, no_data="", size=None):
    """Deflated, in one strip or in tiles, and in the byte order of the values."""
    order, step = ">" if values.dtype.byteorder == ">" else "<", values.itemsize
    side, blocks = tile or len(values), []
    padded = np.pad(values, (0, -len(values) % side))
    for top in range(0, len(values), side):
        for left in range(0, len(values), side):
            block = np.ascontiguousarray(padded[top : top + side, left : left + side])
            if predictor == 3:
                planes = block.astype(f">f{step}").view("u1").reshape(side, side, step)
                block = planes.transpose(0, 2, 1).reshape(side, -1)
            if predictor > 1:
                block = np.diff(block, prepend=block[:, :1] * 0).astype(block.dtype)
            blocks.append(zlib.compress(block.tobytes()))
    lengths = list(map(len, blocks))
    offsets = np.cumsum([8, *lengths[:-1]])
    tags = {256: size or 33, 257: size or 33, 258: 8 * step, 259: 8, 262: 1, 277: 1, 317: predictor}
    tags |= {339: " uif".index(values.dtype.kind)}
    tags |= {322: side, 323: side, 324: offsets, 325: lengths} if tile else {273: 8, 279: lengths}
    body, entries = b"".join(blocks), []
    for number, value in [*sorted(tags.items()), *[(42113, no_data)] * bool(no_data)]:
        is_text = number == 42113
        data = f"{value}\0".encode() if is_text else np.array(value, f"{order}u4").tobytes()
        head = struct.pack(f"{order}HHI", number, 4 - 2 * is_text, len(data) // (4 - 3 * is_text))
        place = struct.pack(f"{order}I", 8 + len(body))
        entries.append(head + (data.ljust(4, b"\0") if len(data) <= 4 else place))
        body += data
    start = struct.pack(f"{order}2sHI", b"II" if order == "<" else b"MM", 42, 8 + len(body))
    return start + body + struct.pack(f"{order}H", len(entries)) + b"".join(entries) + bytes(4)


@pytest.mark.parametrize("tile", [0, 16])
@pytest.mark.parametrize(
    ("kind", "predictor"),
    [
        ("<i2", 1),
        (">i2", 2),
        ("<i4", 2),
        ("<f4", 3),
        (">f4", 1),
        ("<f8", 3),
        (">f8", 1),
        ("<i8", 2),
    ],
)
def test_a_signed_or_float_tiff_is_in_metres(terrain, tmp_path, kind, predictor, tile):
    found = opened(tmp_path / "dem.tif", tiff(HILLS.astype(kind), predictor, tile))
    assert found == pytest.approx(HILLS, abs=0.002) and not warnings()


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "big"])
def test_a_tiff_of_another_writer_is_read(terrain, tmp_path, compression):
    options = {"big_tiff": True} if compression == "big" else {"compression": compression}
    Image.fromarray(HILLS.astype(np.int32)).save(tmp_path / "dem.tif", **options)
    assert opened(tmp_path / "dem.tif") == pytest.approx(HILLS, abs=0.002)


@pytest.mark.parametrize(
    ("kind", "mark", "tag"),
    [
        ("i2", -32768, ""),
        ("i2", -9999, ""),
        ("i2", 7777, "7777"),
        ("i4", -(2**31), ""),
        ("f4", np.nan, "nan"),
        ("f4", 3e38, ""),
        ("f4", -3.4e38, ""),
        ("f4", -999.9, "-999.9"),
        ("f8", -1.7e308, "-1.7e308"),
    ],
)
def test_voids_are_filled_from_their_rims_and_counted(terrain, tmp_path, kind, mark, tag):
    values = HILLS.astype(kind)
    values[10:15, 20:26] = mark
    found = opened(tmp_path / "dem.tif", tiff(values, no_data=tag))
    assert found == pytest.approx(HILLS, abs=8) and "30 of its 1,089 samples" in warnings()
    assert found[:10] == pytest.approx(HILLS[:10], abs=0.002)


def test_a_raw_file_is_read_by_its_length_and_its_doubts_are_told(terrain, tmp_path):
    wanted = pytest.approx(SHARES / 65535 * 30, abs=0.002)
    assert opened(tmp_path / "a.R16", SHARES.astype("<u2").tobytes()) == wanted and not warnings()
    assert opened(tmp_path / "b.raw", SHARES.astype(">u2").tobytes()) == wanted
    assert "big-endian" in warnings()
    terrain.heightmap_byte_order, terrain.heightmap_flip = "BIG", True
    assert heights()[::-1] == wanted and not warnings()
    terrain.heightmap_flip = False
    for name, kind in (("c.r32", "<f4"), ("d.hgt", ">i2")):
        found = opened(tmp_path / name, HILLS.astype(kind).tobytes())
        assert found == pytest.approx(HILLS, abs=0.002) and not warnings()
    assert opened(tmp_path / "e.raw", SHARES[:20].astype("<u2").tobytes(), width=33)[0] == (
        pytest.approx(SHARES[0] / 65535 * 30, abs=0.002)
    )
    opened(tmp_path / "f.r16", SHARES[:8, :32].astype("<u2").tobytes())
    assert "rows of 32" in warnings()


@pytest.mark.parametrize("side", [33, 65, 100, 129])
def test_an_even_slope_raises_no_doubt_about_its_width(side):
    y, x = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]
    for ramp in (x * 0.7 + y * 0.3, x * 0.13 + y * 0.4, x, y):
        bytes_ = (ramp * 255).astype("u1")
        whole = (ramp * 65535).astype("<u2"), bytes_, bytes_.astype("<u2") * 257
        for rows in (*whole, (ramp * 100).astype("<f4")):
            layout = RawLayout(sample=rows.dtype.str[1:], order="<")
            assert read_raw(rows.tobytes(), ".raw", layout)[1] == []
    wide = np.add.outer(np.arange(side) * 70, np.arange(side * 4) * 30).astype("<u2")
    ((cause, _),) = read_raw(wide.tobytes(), ".r16", RawLayout(order="<"))[1]
    assert "looks like rows of" in cause


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.r16", bytes(2 * 33 * 20), "not a square.*Set Width"),
        ("a.r16", b"", "0 bytes"),
        ("a.raw", bytes(4 * 33 * 33), "could be 8-bit.*Set Samples"),
        ("a.raw", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.tif", tiff(HILLS.astype("f4"))[:-90], "cut off"),
        ("a.tif", tiff(HILLS.astype("f4") * np.nan), "no data at all"),
        ("a.tif", tiff(HILLS.astype("f4"), size=60_000), "too large"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"\0\1\0\0" * 3, "too large"),
    ],
    ids=range(8),
)
def test_a_heightmap_that_cannot_be_used_is_refused(terrain, tmp_path, name, content, words):
    with pytest.raises(RuntimeError, match=f"{name}.*{words}"):
        opened(tmp_path / name, content)
    assert terrain.shape == "NOISE" and not bpy.data.images


def test_a_signed_tiff_saved_earlier_keeps_its_heights(terrain, tmp_path):
    opened(tmp_path / "dem.tif", tiff(HILLS.astype("i2")))
    for name in ("heightmap_whole_metres", "heightmap_span"):
        terrain.property_unset(name)
    assert terrain.heightmap_high == 1
    terrain.heightmap_high = 30
    assert "open the file again" in warnings()
    terrain.heightmap_high = 32767
    assert heights() == pytest.approx(HILLS, abs=0.002) and not warnings()
    assert opened(tmp_path / "dem.tif") == pytest.approx(HILLS, abs=0.002)
