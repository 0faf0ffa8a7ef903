import os
import signal
import subprocess
import sys
import time

import pytest

from tests.bake import shapes
from tests.support.levels.small_levels import write_source
from tests.support.outside import ROOT

pytestmark = pytest.mark.platform

# Runs the program, and calls `act` at the first audited event whose text matches.
_PROGRAM = """
import os, re, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
moment, act = sys.argv.pop(1), sys.argv.pop(1)

def press(*_):
    signal.raise_signal(signal.SIGINT)

def in_bare_except():
    try:
        press()
    except:
        pass

def in_finalizer():
    type("Dying", (), {"__del__": press})()

def in_handler():
    import bpy
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(press))

def in_native_code():
    import hashlib, threading
    threading.Timer(0.1, press).start()
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)

def watch(event, arguments):
    global moment
    if moment and event in ("import", "os.rename") and re.search(moment, str(arguments[0])):
        moment = None
        globals()[act]()

sys.addaudithook(watch)
from fieldwalk.__main__ import main
main()
"""


@pytest.mark.parametrize(
    ("moment", "act", "command"),
    [
        ("^click$", "press", "export"),
        ("^numpy._core._multiarray_umath$", "press", "export"),
        ("^numpy$", "in_bare_except", "export"),
        ("^numpy$", "in_finalizer", "export"),
        ("^numpy$", "in_native_code", "export"),
        (r"\.part$", "press", "export"),
        ("^blender_addon.exchange.importing.saving$", "in_handler", "import"),
        (r"\.tmp$", "press", "import"),
    ],
)
def test_ctrl_c_stops_quietly_and_leaves_nothing(tmp_path, moment, act, command):
    source, temporary = write_source(tmp_path / "source"), tmp_path / "temporary"
    temporary.mkdir()
    output = tmp_path / ("level.blend" if command == "import" else "level")
    done = subprocess.run(
        [sys.executable, "-c", _PROGRAM, moment, act, command, source, "-o", output],
        env=os.environ | {"TMPDIR": str(temporary)},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout) == (130, "")
    assert done.stderr.endswith("Interrupted.\n")
    assert "Traceback" not in done.stderr
    assert sorted(tmp_path.iterdir()) == [source, temporary]
    assert not any(temporary.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_reaches_no_worker_that_is_still_starting(tmp_path):
    import psutil

    for number in range(2):
        shapes.save(tmp_path / f"ball{number}.glb", shapes.sphere())
    command = [sys.executable, "-c", _PROGRAM, "", "", "lod", tmp_path, "-o", tmp_path / "out"]
    with subprocess.Popen(
        [*command, "-j", "2"], stderr=subprocess.PIPE, text=True, cwd=ROOT, process_group=0
    ) as process:
        while len(psutil.Process(process.pid).children()) < 2:  # One tracks semaphores.
            assert process.poll() is None
            time.sleep(0.005)
        time.sleep(0.03)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.read().strip() == "Interrupted."
    assert process.returncode == 130
