import io
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from bake import Job, Options, Report, gltf
from blender_addon.background.baking import bake_each
from blender_addon.background.process import ChildProcess
from engine_runtime.errors import InputError
from engine_runtime.progress import finish
from tests.bake import shapes
from tests.support import child_tasks
from tests.support.outside import ROOT

pytestmark = pytest.mark.platform

FAST = Options(quality="fast")
START = (
    "import sys; sys.path.insert(0, sys.argv[1]); from tests.support.child_tasks import *;"
    "from blender_addon.background.process import *; child = ChildProcess()\n"
)


@pytest.fixture
def child():
    yield (child := ChildProcess())
    child.stop()


def is_running(pid):
    if sys.platform == "win32":
        listed = subprocess.run(["tasklist"], capture_output=True, text=True, check=True)
        return str(pid) in listed.stdout.split()
    if Path("/proc/self").exists():
        try:
            return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False
    return subprocess.run(["ps", "-p", str(pid)], capture_output=True, check=False).returncode == 0


def wait_for_end(pid):
    deadline = time.monotonic() + 60
    while is_running(pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_child_bakes_reports_progress_and_survives_a_bad_model(child, tmp_path):
    ball = shapes.save(tmp_path / "ball.glb", shapes.sphere())
    jobs = [Job(tmp_path / "gone.glb", tmp_path, FAST), Job(ball, tmp_path, FAST, stem="模型")]
    failures, fractions = [], []
    told = {"baked": failures.append, "progress": lambda _label, done: fractions.append(done)}
    finish(child.run("Starting", bake_each, jobs, told=told))
    assert "gone.glb" in str(failures[0])
    assert failures[1:] == [None]
    assert Report.load(tmp_path / "模型.lods.json").is_intact
    assert fractions == sorted(fractions)
    assert 0.5 < fractions[-1] < 1
    assert not {"bpy", "exporters"} & finish(child.run("", child_tasks.imported))


def test_the_child_borrows_blenders_image_codecs(child, tmp_path):
    from blender_addon.models.images.codecs import CODECS

    red_over_blue = np.repeat([[(255, 0, 0)] * 32, [(0, 0, 255)] * 32], 16, axis=0)
    model = shapes.textured(shapes.sphere(), shapes.picture(red_over_blue, "JPEG"), "image/jpeg")
    (tmp_path / "ball.glb").write_bytes(gltf.to_glb(model))
    job = Job(tmp_path / "ball.glb", tmp_path, Options(quality="fast", halve_textures=True))
    codecs = {"decode_image": CODECS.decode_image, "encode_image": CODECS.encode_image}
    finish(child.run("", bake_each, [job], told={"baked": print}, asked=codecs))
    image = Image.open(io.BytesIO(gltf.read(tmp_path / "ball.lod1.glb").image(0)))
    assert (image.format, image.size) == ("JPEG", (16, 16))
    assert np.argmax(image.getpixel((8, 2))) == 0
    assert np.argmax(CODECS.decode_image(model.image(0))[2, 8, :3]) == 0
    assert CODECS.decode_image(b"\xff\xd8\xff damaged") is None


def test_a_refusal_keeps_the_child_and_a_crash_replaces_it(child):
    with pytest.raises(InputError, match=r"Rock: It is odd\. Mend it"):
        finish(child.run("", child_tasks.refuse))
    first = child.pid
    with pytest.raises(InputError, match="stopped with code 1 ZeroDivisionError: a bug"):
        finish(child.run("", child_tasks.crash))
    assert child.pid == first
    assert finish(child.run("", child_tasks.imported))
    assert child.pid != first


def test_closing_the_steps_ends_a_busy_child(child):
    steps = child.run("", child_tasks.spin)
    pid = int(next(step.label for step in steps if step.label))
    assert is_running(pid)
    steps.close()
    wait_for_end(pid)


def test_a_busy_child_ends_when_its_parent_is_killed(tmp_path):
    script = START + (
        "steps = child.run('', spin)\n"
        "print(next(step.label for step in steps if step.label), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script, ROOT], env=environment, **pipes) as parent:
        pid = int(parent.stdout.readline())
        assert is_running(pid)
        assert list(tmp_path.iterdir())
        parent.kill()
    wait_for_end(pid)
    assert sys.platform == "win32" or not list(tmp_path.iterdir())


def test_the_child_ignores_pythons_variables_when_its_parent_does(tmp_path):
    script = START + "assert finish(child.run('', imported))"
    environment = os.environ | {"PYTHONHOME": str(tmp_path)}
    subprocess.run([sys.executable, "-I", "-c", script, ROOT], env=environment, check=True)
