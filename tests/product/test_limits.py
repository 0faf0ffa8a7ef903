"""Input far beyond real use is refused by name, in 2 GB of memory and a few seconds of CPU."""

import json
import os
import sys

import pytest

from tests.support.levels.small_levels import valley
from tests.support.outside import run_fieldwalk

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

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
}


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # Stops a run that would never end.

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
    assert "big.json" in refusal("export", source, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    source.unlink()


def test_a_script_beyond_the_limits(tmp_path):
    script = written(tmp_path / "long.json", {"seed": 1, "ticks": HUGE})
    level = written(tmp_path / "level.json", {"terrain": {}})
    assert "long.json" in refusal("play", level, "--script", script)


def test_a_model_beyond_the_limits(tmp_path):
    assert "big.gltf" in refusal(
        "lod", written(tmp_path / "big.gltf", MODEL), "-o", tmp_path / "out"
    )
