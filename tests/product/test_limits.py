"""Input far beyond real use is refused by name, in 2 GB of memory and a few seconds of CPU."""

import json
import os
import re
import struct
import subprocess
import sys
from functools import partial

import pytest

from tests.support.levels.everything import everything, everything_s_files
from tests.support.levels.small_levels import picture, valley
from tests.support.outside import run_fieldwalk

resource = pytest.importorskip("resource")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap"),
]

HUGE = 10**9
SQUARE = [{"x": x, "y": 0, "z": z} for x, z in ((0, 0), (9e4, 0), (9e4, 9e4))]
SCULPT = {"bounds": {"minX": 0, "minZ": 0, "maxX": 9, "maxZ": 9}, "cellSize": 1, "offsets": []}
ACCESSOR = {"componentType": 5126, "count": HUGE, "type": "VEC3", "min": [0] * 3, "max": [1] * 3}
MODEL = {
    "asset": {"version": "2.0"},
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [ACCESSOR],
}


def with_graph(states):
    layer = {"id": "a", "entry": "s0", "transitions": []}
    layer["states"] = {f"s{n}": {"kind": "clip", "clip": "c"} for n in range(states)}
    rigs = {"crate": {"animation": {"graph": {"layers": [layer]}}}}
    cast = [{"id": "folk", "model": "crate", "position": [0, 0, 0], "count": HUGE}]
    return valley() | {"characters": {"rigs": rigs, "cast": cast}}


def many(record):
    return [record | {"id": f"n{number}"} for number in range(20_000)]


LEVELS = {
    "nesting": lambda: "[" * 10**7,
    "containers": lambda: '{"markers": [' + "{}," * (4 * 10**6) + "{}]}",
    "numbers": lambda: '{"roads": [{"path": [' + "0," * (2 * 10**7) + "0]}]}",
    "faulty markers": lambda: '{"markers": [' + "{}," * (2 * 10**6) + "{}]}",
    "segments": lambda: {"terrain": {"segments": HUGE}},
    "octaves": lambda: {"terrain": {"octaves": HUGE}},
    "sculpt": lambda: {"terrain": {}, "sculpt": SCULPT | {"cols": HUGE, "rows": HUGE}},
    "document sculpt": lambda: {"markers": [], "terrain": SCULPT | {"cols": HUGE, "rows": HUGE}},
    "road": lambda: {"terrain": {}, "roads": [{"path": [[0, 0], [HUGE, 0]]}]},
    "scatter": lambda: {"paths": [{"id": "a", "kind": "scatter", "points": SQUARE}]},
    "graph and crowd": lambda: with_graph(50_000),
    "layers": lambda: valley() | {"groundLayers": {"layers": many({"look": {}})}},
    "lamps": lambda: (
        {"format": "fieldwalk-level", "version": 2}
        | {"lighting": {"lamps": many({"type": "point", "position": [0] * 3})}}
    ),
    "holes": lambda: {
        "terrain": {},
        "holes": [{"shape": "circle", "center": [0, 0], "radius": 1}] * 50_000,
    },
    "tunnel": lambda: {
        "terrain": {},
        "bores": [{"points": [[0, 0, 0], [HUGE, 0, 0]], "width": 3, "height": 3}],
    },
}


def cap(gigabytes=2):
    resource.setrlimit(resource.RLIMIT_AS, (gigabytes * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # Stops a run that would never end.


def refusal(*arguments):
    result = run_fieldwalk(
        *arguments, preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    assert result.returncode == 2, result.stdout + result.stderr
    return result.stderr


def written(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_beyond_the_limits(tmp_path, name):
    source = written(tmp_path / "big.json", LEVELS[name]())
    said = refusal("export", source, "-o", tmp_path / "out")
    assert "big.json" in said and "memory" not in said
    assert not (tmp_path / "out").exists()
    source.unlink()


def wide_png(side):
    content = picture()
    return content[:16] + struct.pack(">II", side, side) + content[24:]


FILES = {
    "ramp.tris": b"FWTRIS01" + struct.pack("<II", HUGE, HUGE),
    "meadow.inst": b"FWINST01" + struct.pack("<II", 1, 100_001) + bytes(48 * 100_001),
    "paint.png": wide_png(16_000),
    "sky.png": wide_png(60_000),
    "hull.tris": 10**11,  # Bytes, none of which takes room on the disk.
}


@pytest.mark.parametrize("name", FILES)
def test_a_level_s_file_beyond_the_limits(tmp_path, name):
    written(tmp_path / "level.json", everything())
    for url, content in (everything_s_files() | {name: FILES[name]}).items():
        with (tmp_path / url).open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    said = refusal("export", tmp_path, "-o", tmp_path / "out")
    assert name in said and re.search("limit|1 to", said), said
    (tmp_path / name).unlink()


def test_heights_beyond_the_limits(tmp_path):
    (tmp_path / "a.heights").write_bytes(b"FWHGTS01" + struct.pack("<II", 50_001, 50_001))
    sculpt = SCULPT | {"cols": 50_000, "rows": 50_000, "url": "a.heights"}
    level = valley() | {"version": 2, "environment": {"terrain": {}, "sculpt": sculpt}}
    said = refusal("export", written(tmp_path / "level.json", level), "-o", tmp_path / "out")
    assert "sculpt" in said and "memory" not in said


def test_heightmaps_beyond_the_limits(tmp_path):
    """Blender itself needs more address space."""
    tags = b"".join(struct.pack("<HHII", tag, 4, 1, 60_000) for tag in (256, 257))
    (tmp_path / "wide.tif").write_bytes(b"II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4))
    (tmp_path / "wide.png").write_bytes(wide_png(60_000))
    with (tmp_path / "wide.r16").open("wb") as file:
        file.truncate(2 * 60_000**2)
    code = """
import bpy, fieldwalk, sys
fieldwalk.enable_addon()
for path in sys.argv[1:]:
    try:
        bpy.ops.fieldwalk.open_heightmap(filepath=path)
    except RuntimeError as error:
        print("refused:", error)
"""
    command = [sys.executable, "-c", code, *(paths := list(tmp_path.iterdir()))]
    said = subprocess.run(
        command, preexec_fn=partial(cap, 4), capture_output=True, text=True
    ).stdout
    assert len(re.findall("refused: .*too large", said)) == 3, said
    for path in paths:
        path.unlink()


def test_a_script_beyond_the_limits(tmp_path):
    script = written(tmp_path / "long.json", {"seed": 1, "ticks": HUGE})
    level = written(tmp_path / "level.json", {"terrain": {}})
    assert "long.json" in refusal("play", level, "--script", script)


def test_a_model_beyond_the_limits(tmp_path):
    assert "big.gltf" in refusal(
        "lod", written(tmp_path / "big.gltf", MODEL), "-o", tmp_path / "out"
    )
