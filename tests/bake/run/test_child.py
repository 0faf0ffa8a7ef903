import io
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from bake import BakeProcess, Job, Options, Report, gltf
from engine_runtime.errors import InputError
from tests.bake import shapes
from tests.support.outside import ROOT

pytestmark = pytest.mark.platform

FAST = Options(quality="fast")


def test_child_bakes_reports_progress_and_survives_a_bad_model(tmp_path):
    ball = shapes.save(tmp_path / "ball.glb", shapes.sphere())
    jobs = [Job(tmp_path / "gone.glb", tmp_path, FAST), Job(ball, tmp_path, FAST, stem="模型")]
    process = BakeProcess(jobs)
    fractions = []
    while not process.poll():
        fractions.append(process.fraction)
        time.sleep(0.02)
    error, report = process.results
    assert isinstance(error, InputError)
    assert "gone.glb" in str(error)
    assert report == Report.load(tmp_path / "模型.lods.json")
    assert fractions == sorted(fractions)
    assert process.label != "Starting"


def test_cancel_leaves_nothing_behind(tmp_path):
    ball = shapes.save(tmp_path / "ball.glb", shapes.sphere())
    process = BakeProcess([Job(ball, tmp_path / "out", Options(quality="best"))])
    process.cancel()
    assert process.poll()
    assert "cancelled" in str(process.results[0])
    assert not list(tmp_path.glob("out/*"))


def test_the_child_borrows_blenders_image_codecs(tmp_path):
    from blender_addon.models.images.codecs import CODECS

    red_over_blue = np.repeat([[(255, 0, 0)] * 32, [(0, 0, 255)] * 32], 16, axis=0)
    model = shapes.textured(shapes.sphere(), shapes.picture(red_over_blue, "JPEG"), "image/jpeg")
    (tmp_path / "ball.glb").write_bytes(gltf.to_glb(model))
    job = Job(tmp_path / "ball.glb", tmp_path, Options(quality="fast", halve_textures=True))
    (report,) = BakeProcess([job], CODECS).wait()
    image = Image.open(io.BytesIO(gltf.read(tmp_path / report.levels[1].file).image(0)))
    assert (image.format, image.size) == ("JPEG", (16, 16))
    assert np.argmax(image.getpixel((8, 2))) == 0
    assert np.argmax(CODECS.decode_image(model.image(0))[2, 8, :3]) == 0
    assert CODECS.decode_image(b"\xff\xd8\xff damaged") is None


def test_the_child_ignores_pythons_variables_when_its_parent_does(tmp_path):
    ball = shapes.save(tmp_path / "ball.glb", shapes.sphere(16, 8))
    script = (
        "import sys; sys.path.insert(0, sys.argv[2]); from pathlib import Path; from bake import *;"
        "ball = Path(sys.argv[1]); BakeProcess([Job(ball, ball.parent, Options(quality='fast'))])"
        ".wait()"
    )
    environment = os.environ | {"PYTHONHOME": str(tmp_path)}
    subprocess.run([sys.executable, "-I", "-c", script, ball, ROOT], env=environment, check=True)
    assert (tmp_path / "ball.lod1.glb").exists()
