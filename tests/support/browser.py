"""Draws an export with three.js in the real Chromium, which reaches only our own server."""

import base64
import io
import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from tests.support.outside import NODE_TOOLS

_FLAGS = (
    *("--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run"),
    *(
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ),
)


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, folder, answers, *given):
        self._folder, self._answers = folder, answers
        super().__init__(*given)

    def translate_path(self, path):
        self.directory = str(self._folder if path.startswith("/level/") else NODE_TOOLS)
        return super().translate_path(path.removeprefix("/level"))

    def do_POST(self):
        self._answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def view_in_browser(folder):
    """The picture from level.glb's camera, and the counts of view.html. Fails at any error."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no Chromium")
    answers = queue.Queue()
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, folder, answers)) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever).start()
        command = [chromium, *_FLAGS, f"--user-data-dir={profile}"]
        command += ["--no-sandbox"] * (os.geteuid() == 0)  # It refuses root otherwise.
        command.append(f"http://127.0.0.1:{server.server_port}/view.html")
        with subprocess.Popen(
            command, stderr=subprocess.DEVNULL, start_new_session=True
        ) as browser:
            try:
                answer = answers.get(timeout=300)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
    assert answer["errors"] == []
    picture = Image.open(io.BytesIO(base64.b64decode(answer["picture"]))).convert("RGB")
    return answer | {"picture": picture}
