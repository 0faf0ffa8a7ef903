import os
import sys

import pytest


def pytest_configure():
    """For this process, and the hundreds that the tests start."""
    # Containers often forbid bytecode, and then each start compiles the whole project.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # OpenBLAS's idle threads spin, on cores that other tests need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """The slowest files first, so that no core idles at the end."""
    items.sort(key=lambda item: item.path.parent.name != "product")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keep bakes out of the developer's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIELDWALK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_scene():
    """A new, empty file in real Blender, with the add-on registered."""
    from blender_addon.blend_files import start_empty_file

    return start_empty_file()


@pytest.fixture
def level_scene(empty_scene):
    """What New Level gives, on plain ground."""
    from tests.support.ground import new_plain_level

    new_plain_level()
    return empty_scene


@pytest.fixture
def box_level(level_scene):
    """A level that collides by boxes."""
    level_scene.fieldwalk_collision.kind = "BOXES"
    return level_scene
