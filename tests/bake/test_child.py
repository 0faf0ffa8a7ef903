import time

from bake import BakeError, BakeProcess, Job, Options, Report
from tests.bake import shapes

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
    assert isinstance(error, BakeError)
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
