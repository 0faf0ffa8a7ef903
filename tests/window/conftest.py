from pathlib import Path

import pytest

from tests.window.harness import run_scenario
from tools.build import build_extension
from tools.programs import find_program


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    return build_extension(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def job():
    """A folder that both the test and Blender see."""
    with find_program("blender").job_folder() as folder:
        yield folder


@pytest.fixture
def in_blender(job, extension_zip):
    def run(name, archive=extension_zip, **options):
        scenario = Path(__file__).parent / "scenarios" / f"{name}.py"
        run_scenario(find_program("blender"), job, archive, scenario, **options)

    return run
