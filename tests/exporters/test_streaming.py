"""What keeps an export of a large level within memory, and the limit on textures."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner

from engine_runtime.errors import InputError, Problem
from engine_runtime.png import encode_png
from engine_runtime.spool import Content, Spool
from engine_runtime.storage import load_level
from exporters.checks.grouping import grouped
from exporters.export import export_level
from exporters.gltf import level as level_glb
from exporters.image_size import image_size
from exporters.options import GltfOptions, Tools
from exporters.registry import TARGETS
from fieldwalk.codecs import installed_codecs
from fieldwalk.commands import export as command
from tests.support.levels.small_levels import cube, json_of, loaded, picture, write_source
from tests.support.outside import validator_errors


def crates(images):
    names = [f"crate{number}" for number in range(len(images))]
    data = {
        "format": "fieldwalk-level",
        "version": 2,
        "models": {it: {"url": f"{it}.glb"} for it in names},
        "placements": [{"id": it, "model": it, "position": [0, 0, 0]} for it in names],
    }
    return loaded(
        data, {f"{it}.glb": cube(image=own) for it, own in zip(names, images, strict=True)}
    )


def noise(seed, side=512):
    pixels = np.random.default_rng(seed).integers(0, 256, (side, side, 4), np.uint8)
    return encode_png(pixels, quickly=True)


def test_a_spool_gives_back_what_it_was_given_holds_equal_bytes_once_and_can_be_shared():
    spool, first, second = Spool(is_shared=True), noise(1, 128), noise(2, 128)
    held = [spool.put(it) for it in (first, second, first, b"small")]
    assert spool.size == len(first) + len(second)
    whole = pickle.loads(pickle.dumps(Content(*held)))
    assert bytes(whole) == first + second + first + b"small"


def test_an_export_holds_only_a_few_textures_at_once(tmp_path):
    level = crates([noise(seed) for seed in range(40)])
    tracemalloc.start()
    export_level(level, tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (tmp_path / "level.glb").stat().st_size > 40 * 2**20
    assert peak < 12 * 2**20


def test_with_very_many_textures_level_glb_refers_to_them(tmp_path, monkeypatch):
    monkeypatch.setattr(level_glb, "MOST_EMBEDDED", 2**20)
    export_level(crates([noise(1), noise(2)]), tmp_path)
    images = json_of(tmp_path / "level.glb")["images"]
    assert sorted(tmp_path / it["uri"] for it in images) == sorted(tmp_path.glob("textures/*"))
    assert not validator_errors(tmp_path / "level.glb")


@pytest.mark.parametrize("target", TARGETS)
def test_textures_are_halved_until_they_are_within_the_limit(tmp_path, target):
    level = crates([picture((512, 128)), picture((200, 300), "JPEG"), picture((64, 64))])
    export = partial(
        export_level, level, tmp_path, TARGETS[target], options=GltfOptions(max_texture_size=128)
    )
    assert any("left over 128 pixels" in it.cause for it in export().warnings)  # It has no decoder.
    export(tools=Tools(installed_codecs()))
    sizes = sorted(image_size(it.read_bytes()) for it in tmp_path.glob("textures/*g"))
    assert sizes == [(50, 75), (64, 64), (128, 32)]
    assert len(load_level(tmp_path).level.models) == 3


def test_a_limit_that_is_too_small_is_refused():
    with pytest.raises(InputError, match="Give 16 or more"):
        GltfOptions(max_texture_size=0)


def test_only_over_three_with_one_cause_share_a_row():
    def steep(number):
        return Problem("warning", f"Road {number}", f"It rises {number + 20} %", "Level it")

    lone = Problem("warning", "Oak", 'Its texture "1.png" is missing', "Find it")
    assert grouped([*map(steep, range(3)), lone]) == [*map(steep, range(3)), lone]
    row, last = grouped([*map(steep, range(200)), lone])
    assert (len(row.others), last) == (199, lone)
    assert row.cause.endswith('"Road 1", "Road 2", "Road 3" and 196 more')


def test_running_out_of_memory_gives_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "export_source", lambda *_, **__: np.ones(2**58))
    result = CliRunner().invoke(command.command, [str(write_source(tmp_path)), "-o", "unused"])
    assert result.exit_code == 2
    assert "There is not enough memory. Close other programs" in result.output
