"""The manual's commands and links. A small level stands in for the demo, which has its own test."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.outside import ROOT, run_fieldwalk

pytestmark = pytest.mark.slow

PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
SMALL = ROOT / "tests" / "product" / "version-2"


def shown(pattern):
    for page in PAGES:
        for found in re.findall(pattern, page.read_text("utf-8"), re.M | re.S):
            yield page, found


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """With what the manual's examples suppose the reader to have."""
    home, [model] = tmp_path_factory.mktemp("home"), SMALL.glob("level/models/rock-lod0-*")
    for name, source in {
        "out/demo/demo.blend": SMALL / "level.blend",
        "out/demo/walk.json": SMALL / "walk.json",
        "valley.blend": SMALL / "level.blend",
        "assets/rock.glb": model,
        "tree.glb": model,
        "benchmarks/terrain-large.json": ROOT / "benchmarks" / "terrain-large.json",
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, home / name)
    blocks = shown(r"^```json\n(.*?)^```")
    script = next(text for page, text in blocks if page.stem == "play-scripts")
    (home / "walk.json").write_text(script, encoding="utf-8")
    return home


@pytest.mark.parametrize("line", [line for _, line in shown(r"^(?:\$ |    )?fieldwalk ([^\n]*)")])
def test_a_documented_command_works(line, home):
    result = run_fieldwalk(*shlex.split(line, comments=True), cwd=home)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_documented_python_works(home):
    for page, code in shown(r"^```python\n(.*?)^```"):
        if page.stem == "commands":
            subprocess.run([sys.executable, "-c", code], cwd=home, check=True, capture_output=True)
    assert (home / "road.blend").exists()


def test_the_links_lead_to_pages_and_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}

    def is_broken(page, path, anchor):
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = shown(r"\]\(([^)#:]*)#?([^):]*)\)")
    assert [(page.name, link) for page, link in links if is_broken(page, *link)] == []
