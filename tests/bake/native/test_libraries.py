import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bake.native import meshopt
from bake.native.locate import VARIABLE, Library, find_library, installed_libraries
from engine_runtime.errors import InputError
from tests.bake import shapes
from tests.bake.inspecting import border_points, corner_values


def installed(origin):
    for library in installed_libraries():
        if library.origin == origin:
            return library.path
    return pytest.skip(f"{origin} meshoptimizer is not installed")


@pytest.mark.platform
def test_blenders_copy_is_found_and_loaded(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    assert find_library().origin == "Blender's"
    assert meshopt.load().can_update


@pytest.mark.skipif(sys.platform == "win32", reason="needs a C compiler")
def test_a_library_whose_simplifier_takes_no_options_is_refused(tmp_path):
    (tmp_path / "old.c").write_text(
        "void meshopt_decodeFilterExp(void) {}\n"
        "long meshopt_simplify(void *to, void *from, long indices, void *points, long count,"
        " long stride, long target, float limit, float *error) { if (error) *error = 0; return 0; }"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "old.so", "old.c"], cwd=tmp_path, check=True)
    with pytest.raises(InputError, match=r"older than meshoptimizer 0\.18"):
        meshopt.load(str(tmp_path / "old.so"))


def test_an_argument_outranks_the_variable_which_outranks_blender_s_library(monkeypatch):
    older = installed("the PyPI package's")
    monkeypatch.delenv(VARIABLE, raising=False)
    assert find_library().origin == "Blender's"
    monkeypatch.setenv(VARIABLE, older)
    assert find_library().path == older
    assert find_library(installed("Blender's")).path == installed("Blender's")


@pytest.mark.parametrize(
    "name", ["lib/libmeshoptimizer.so", "lib/libmeshoptimizer.dylib", "meshoptimizer.dll"]
)
def test_the_applications_copy_is_found_from_its_python(tmp_path, monkeypatch, name):
    for folder in ("lib", "5.2/scripts"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / name).touch()
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "5.2/python/bin/python"))
    monkeypatch.setattr(sys, "path", [])
    assert Path(find_library().path) == tmp_path.resolve() / name


def test_a_wrong_library_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"gone\.so: .*not there"):
        meshopt.load(str(tmp_path / "gone.so"))
    with pytest.raises(InputError, match=r"test_libraries\.py: It cannot be loaded"):
        meshopt.load(__file__)


@pytest.mark.parametrize("origin", ["the PyPI package's", "the system's"])
def test_older_libraries_still_reach_the_count_and_are_named(baked, origin, quality, monkeypatch):
    path, options = installed(origin), {"quality": quality}
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.setattr("bake.native.locate.installed_libraries", lambda: [Library(path, origin)])
    report, _ = baked(shapes.faceted(shapes.icosphere(200)), 0.5, 0.1, compress=True, **options)
    assert [lod.missed for lod in report.levels] == [None] * 3
    assert f"{Path(path).name} ({origin})" in report.library
    assert ("without vertex update" in report.library) != meshopt.load().can_update
    _, lods = baked(shapes.hills(12), 0.3, lock_borders=True, **options)
    before, after = (border_points(corner_values(lod, "POSITION")) for lod in lods)
    assert before == after


@pytest.mark.parametrize("index", [-1, 3])
def test_loose_indices_never_reach_native_code(index):
    with pytest.raises(ValueError, match="beyond the vertices"):
        meshopt.load().simplify(np.eye(3), np.array([(0, 1, index)]), 1)
