"""Starts a real Blender under Xvfb, with a clean profile, and takes its screenshots."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from bake.native.locate import find_library
from tests.support.outside import ROOT

SCREENSHOTS = ROOT / "out" / "screenshots"
TIMEOUT_SECONDS = 600


@contextmanager
def virtual_display(width, height):
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        f"{width}x{height}x24",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def run_scenario(
    blender,
    job,
    archive,
    scenario,
    *,
    size=(1280, 800),
    environment=None,
    audio="None",
    simulates_events=True,
):
    """Fails unless the scenario ends well and nothing in Blender printed a traceback."""
    shutil.copy(archive, job / "fieldwalk.zip")
    shutil.copy(scenario, job / "scenario.py")
    shutil.copy(Path(__file__).with_name("driver.py"), job)
    (job / "profile").mkdir(exist_ok=True)
    variables = os.environ | {
        "BLENDER_USER_RESOURCES": str(job / "profile"),
        "FIELDWALK_CACHE": str(job / "cache"),
        "FIELDWALK_JOB": str(job),
        "HOME": str(job),
        "MESA_SHADER_CACHE_DIR": str(job.parent / "fieldwalk-shaders"),
        "PYTHONUNBUFFERED": "1",
    }
    if blender.root:  # Debian's Blender has no meshoptimizer of its own.
        variables["FIELDWALK_MESHOPTIMIZER"] = shutil.copy(find_library().path, job)
    command = [
        *(*blender.command, "--factory-startup", "-setaudio", audio),
        *["--enable-event-simulate"] * simulates_events,  # Blender then ignores real ones.
        *("-p", "0", "0", *map(str, size), "--python", str(job / "driver.py")),
    ]
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    log = SCREENSHOTS / f"{scenario.stem}.log"
    with virtual_display(*size) as display, log.open("wb") as output:
        variables |= {"DISPLAY": display, "WAYLAND_DISPLAY": ""} | (environment or {})
        with subprocess.Popen(command, env=variables, stdout=output, stderr=output) as process:
            _serve_requests(process, job, display)

    printed = log.read_text(encoding="utf-8", errors="replace")
    outcome = job / "outcome.txt"
    result = outcome.read_text(encoding="utf-8") if outcome.exists() else "Blender stopped early"
    assert result == "passed", f"{result}\n{printed[-4000:]}"
    assert "Traceback (most recent" not in printed, printed[-4000:]


def _serve_requests(process, job, display):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        while process.poll() is None and time.monotonic() < deadline:
            for request in job.glob("*.request"):
                ImageGrab.grab(xdisplay=display).save(SCREENSHOTS / f"{request.stem}.png")
                request.unlink()
            if (request := job / "xdotool").exists():
                command = ["xdotool", *request.read_text(encoding="utf-8").split()]
                subprocess.run(command, env=os.environ | {"DISPLAY": display}, check=True)
                request.unlink()
            time.sleep(0.05)
    finally:
        process.kill()
