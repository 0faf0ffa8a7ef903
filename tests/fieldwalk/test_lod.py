import json
import re
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser

import psutil
import pytest

from tests.bake import shapes
from tests.support.outside import run_fieldwalk

FAST = ("--quality", "fast")


@pytest.fixture
def models(tmp_path):
    folder = tmp_path / "models"
    folder.mkdir()
    for number in range(3):
        shapes.save(folder / f"ball{number}.glb", shapes.sphere(16 + number, 8))
    return folder


def lod(*arguments):
    result = run_fieldwalk("lod", *arguments, "--json")
    return result, json.loads(result.stdout)


def test_one_bad_file_is_reported_and_the_rest_finish(models, tmp_path):
    (models / "empty.glb").touch()
    result, document = lod(models, "-o", tmp_path / "out", "-j", 2, "--triangles", "100,40", *FAST)
    assert result.returncode == 2
    assert re.search(r"empty\.glb: The file is empty\. Export", result.stderr)
    assert [model["levels"][2]["triangles"] for model in document["models"]] == [40] * 3
    assert len(list((tmp_path / "out").iterdir())) == 3 * 4


def test_a_cached_run_loads_neither_numpy_nor_blender(models, tmp_path):
    arguments = ["lod", models / "ball0.glb", "-o", tmp_path / "out", *FAST]
    command = [sys.executable, "-X", "importtime", "-m", "fieldwalk", *arguments]
    first, again = (
        subprocess.run(command, capture_output=True, text=True, check=True) for _ in "12"
    )
    assert " numpy\n" in first.stderr
    assert " bpy\n" not in first.stderr
    assert " numpy\n" not in again.stderr
    assert "up to date" in again.stdout
    assert "up to date" not in run_fieldwalk(*arguments, "--force").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_an_interrupted_run_resumes(models, tmp_path):
    out = tmp_path / "out"
    arguments = [models, "-o", out, "-j", "2", "--ratios", "0.2"]
    command = [sys.executable, "-m", "fieldwalk", "lod", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("1 of 3")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    finished = len(list(out.glob("*.lods.json")))
    result, document = lod(*arguments)
    assert result.returncode == 0
    assert sum(model["cached"] for model in document["models"]) == finished >= 1
    assert len(list(out.iterdir())) == 3 * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ratios", "50,25"], "50 is out of range. Give a share"),
        (["--ratios", "0.1,0.5"], "out of order"),
        (["--ratios", "0,5;0,25"], "not a list such as 0.5,0.25,0.1"),
        (["--ratios", "0.5", "--errors", "1"], "only one of"),
    ],
)
def test_bad_usage_exits_2(models, tmp_path, arguments, message):
    result = run_fieldwalk("lod", models, "-o", tmp_path / "out", *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_report_is_one_page_in_which_names_are_text(models, tmp_path):
    source = (models / "ball0.glb").rename(models / "a&lt'b 模.glb")
    lod(source, "-o", tmp_path, "--report", "--protect", "<script>", "--ratios", "0.5", *FAST)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "a&lt'b 模.lods.html").read_text("utf-8"))
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert len(set(sources)) == 6
    assert all(source.startswith("data:image/png") for source in sources)
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert {"a&lt'b 模.glb", "112 (50.0%)"} <= set(texts)


def test_a_dask_cluster_finishes_though_a_worker_is_lost(models, tmp_path):
    from distributed import LocalCluster

    out = tmp_path / "out"
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        arguments = [models, "-o", out, "--ratios", "0.2", "--scheduler", cluster.scheduler_address]
        command = [sys.executable, "-m", "fieldwalk", "lod", *arguments, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            workers = cluster.scheduler.workers
            while not (busy := [state.name for state in workers.values() if state.processing]):
                assert process.poll() is None
                time.sleep(0.02)
            psutil.Process(cluster.workers[busy[0]].pid).kill()
            document = json.loads(process.communicate(timeout=120)[0])
        assert any("remove-worker" in str(event) for event in cluster.scheduler.get_events("all"))
    assert process.returncode == 0
    assert len(document["models"]) == len(list(out.glob("*.lod1.glb"))) == 3


def test_auto_and_atlas_from_the_command_line(models, tmp_path):
    arguments = [models / "ball0.glb", "-o", tmp_path, *FAST]
    result = run_fieldwalk("lod", *arguments, "--auto", "--atlas", "--keep", "Door")
    assert "atlas on" in result.stdout
    assert "Use a hysteresis of" in result.stdout
    assert "no node has that name" in result.stdout
    assert "only one of" in run_fieldwalk("lod", *arguments, "--auto", "--ratios", "0.5").stderr
    assert "take no value" in run_fieldwalk("lod", *arguments, "--atlas", "512").stderr
    assert "Add --atlas" in run_fieldwalk("lod", *arguments, "--keep", "Door").stderr
