"""The built zip, against the rules of Blender's extension platform."""

import ast
import base64
import csv
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from bake.run import jobs
from tests.support.outside import ROOT
from tools.build import build_extension, packager
from tools.nesting import ADDON, NESTED_PACKAGES, with_relative_imports

OURS = {ADDON, *NESTED_PACKAGES, "fieldwalk"}
THREADS = {"threading", "_thread", "queue", "concurrent", "multiprocessing", "asyncio"}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build_extension(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def folder(archive):
    shutil.unpack_archive(archive, folder := archive.parent / "repository" / "fieldwalk")
    return folder


@pytest.fixture(scope="module")
def manifest(folder):
    return tomllib.loads((folder / "blender_manifest.toml").read_text("utf-8"))


@pytest.fixture(scope="module")
def nodes(folder):
    trees = {file: ast.parse(file.read_bytes()) for file in folder.rglob("*.py")}
    assert len(trees) > 300
    return [(file, node) for file, tree in trees.items() for node in ast.walk(tree)]


def test_blenders_validator_accepts_it_with_the_platforms_tags(archive):
    tags = packager().parents[3] / "modules/_bpy_internal/extensions/tags.py"
    subprocess.run(
        [sys.executable, packager(), "validate", "--valid-tags", tags, archive], check=True
    )


def test_the_manifest_asks_for_files_alone_and_is_terse(manifest):
    assert list(manifest["permissions"]) == ["files"]
    for text in manifest["tagline"], manifest["permissions"]["files"]:
        assert len(text) <= 64
        assert text[-1].isalnum()
    assert "blender" not in manifest["name"].lower()


def test_its_wheels_are_pinned_pure_and_unmodified(folder, manifest):
    pinned = (ROOT / "constraints.txt").read_text("utf-8").lower().replace("-", "_").split()
    wheels = sorted(folder.rglob("*.whl"))
    assert wheels == [folder / name for name in manifest["wheels"]] != []
    for path in wheels:
        name, version, *_, platform = path.stem.lower().split("-")
        assert (f"{name}=={version}" in pinned, platform) == (True, "any")
        with zipfile.ZipFile(path) as wheel:
            files = {name for name in wheel.namelist() if not name.endswith("/")}
            assert not OURS & {name.partition("/")[0] for name in files}
            (record,) = (name for name in files if name.endswith(".dist-info/RECORD"))
            listed = {
                row[0]: row[1] for row in csv.reader(io.StringIO(wheel.read(record).decode()))
            }
            for name in files - {record}:
                digest = base64.urlsafe_b64encode(hashlib.sha256(wheel.read(name)).digest())
                assert listed[name] == f"sha256={digest.decode().rstrip('=')}"


def test_it_imports_no_threads_no_network_and_itself_only_relatively(nodes):
    for file, node in nodes:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and not node.level:
            names = [node.module]
        packages = {name.partition(".")[0] for name in names}
        assert not packages & (OURS | THREADS | {"socket", "http", "requests"}), file


def test_it_only_reads_the_search_path_and_the_loaded_modules(folder):
    reading = re.compile(
        r"in sys\.path if|\*sys\.path,"
        r"|not in sys\.modules:|sys\.modules\.items\(\)|vars\(sys\.modules\["
    )
    for file in folder.rglob("*.py"):
        text = reading.sub("", file.read_text("utf-8"))
        assert not re.search(r"sys\.(path|modules)|from sys import|addsitedir", text), file


def test_the_child_runs_under_the_extensions_name_and_shares_the_commands_bakes(folder, tmp_path):
    (tmp_path / "bl_ext").mkdir()
    (tmp_path / "bl_ext" / "shop.py").write_text(f"__path__ = [{str(folder.parent)!r}]", "utf-8")
    script = (
        "import sys; sys.path.insert(0, sys.argv[1])\n"
        "from bl_ext.shop.fieldwalk.background import exporting, process\n"
        "from bl_ext.shop.fieldwalk.bake.run.jobs import _code_digest\n"
        "from bl_ext.shop.fieldwalk.engine_runtime.storage import load_level\n"
        "del sys.path[0]; source, folder = map(process.Path, sys.argv[2:])\n"
        "given = load_level(source), 'godot', '', folder, exporting.GltfOptions()\n"
        "process.finish(process.ChildProcess().run('', exporting.export, *given))\n"
        "print(*_code_digest())"
    )
    level = ROOT / "tests/product/version-1/level"
    command = [sys.executable, "-P", "-c", script, tmp_path, level, tmp_path / "level"]
    assert os.fsdecode(subprocess.check_output(command)).split() == jobs._code_digest()
    assert (tmp_path / "level" / "level.tscn").exists()


@pytest.mark.parametrize(
    ("folders", "old", "new"),
    [
        ("", "from blender_addon.core import x", "from .core import x"),
        ("", "from bake import x", "from .bake import x"),
        ("play/hud", "from blender_addon import x", "from ... import x"),
        ("play/hud", "from blender_addon.play.eye import x", "from ..eye import x"),
        ("play/hud", "from engine_runtime.play import x", "from ...engine_runtime.play import x"),
        ("bake/run", "from bake import x", "from .. import x"),
        ("bake/run", "from bake.run.jobs import x", "from .jobs import x"),
        ("bake", "if x:\r\n  from bake.a import (\r\n b)", "if x:\r\n  from .a import (\r\n b)"),
        ("bake", "from bakery import x  # from bake import x", None),
        ("play", "from .bake import x", None),
        ("play", '"""\nfrom bake import x\n"""', None),
    ],
)
def test_nesting_rewrites_our_own_imports_and_nothing_else(folders, old, new):
    parts = tuple(filter(None, folders.split("/")))
    assert with_relative_imports(old.encode(), parts, "x.py").decode() == (new or old)


def test_nesting_refuses_an_import_that_has_no_relative_form():
    with pytest.raises(ValueError, match=r"play/x\.py:2: write `from"):
        with_relative_imports(b"import os\nimport bake.gltf", ("play",), "x.py")
