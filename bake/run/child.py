"""Bakes in another Python process, which never imports bpy, so that Blender stays responsive."""

import importlib.util
import itertools
import json
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from bake.codecs import Codecs
from bake.options import Options
from bake.report import Report
from engine_runtime.errors import InputError
from engine_runtime.files import discard_unfinished

from .jobs import Job
from .one_model import bake_one

# The child takes the parent's search path, which holds the extension's wheels and NumPy.
_START = (
    "import importlib, json, sys; order = json.loads(open(sys.argv[1], 'rb').read()); "
    "sys.path[:] = order['path']; "
    "importlib.import_module(order['module']).serve(order)"
)


class BakeProcess:
    """Starts at once. Call `poll` from a timer until it returns True, then read `results`.

    `results[i]` is the `Report` or the `InputError` of `jobs[i]`; a bad model stops no other.
    The child ends by itself if this process does. When it needs one of `codecs`, `poll` calls
    that here, so a codec may use what only this process has.
    """

    def __init__(self, jobs: Sequence[Job], codecs: Codecs | None = None) -> None:
        self.jobs, self._codecs = tuple(jobs), codecs or Codecs()
        self.results: list[Report | InputError] = []
        self.label = "Starting"  # What the child is doing to `jobs[len(results)]`.
        self.fraction = 0.0  # Of all the jobs.
        self._finished = False
        self._scratch = tempfile.TemporaryDirectory(prefix="fieldwalk-", ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        self._events, self._log, self._read = scratch / "events", scratch / "log", 0
        self._events.touch()
        numpy = importlib.util.find_spec("numpy")
        homes = [Path(numpy.origin).parents[1]] if numpy and numpy.origin else []
        # Only Blender can import `bl_ext.<repository>`. To the child, that is a plain folder.
        module = __name__.split(".", 2)[2] if __name__.startswith("bl_ext.") else __name__
        order = {
            "module": module,
            "path": [*map(str, [Path(__file__).parents[module.count(".")], *sys.path, *homes])],
            "codecs": [name for name, codec in vars(self._codecs).items() if codec],
            "events": str(self._events),
            "jobs": [
                [str(job.source), str(job.folder), job.options.to_json(), job.stem, job.owns_folder]
                for job in jobs
            ],
        }
        (scratch / "order").write_text(json.dumps(order), "utf-8")
        # Blender ignores PYTHONHOME and its kin, which may name another Python.
        isolation = "-I" if sys.flags.ignore_environment else "-P"
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [sys.executable, isolation, "-c", _START, str(scratch / "order")],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            self._scratch.cleanup()
            cause = f"Python cannot be started ({error.strerror})"
            raise InputError(sys.executable, cause, "Check the installation") from None

    def poll(self) -> bool:
        """Update `label`, `fraction` and `results` without waiting. True once all is over."""
        if self._finished:
            return True
        code = self._process.poll()
        self._take_events()
        if code is not None:
            last_words = self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            self._finish(f"The baker stopped with code {code} {last_words}".strip())
        return self._finished

    def wait(self) -> list[Report | InputError]:
        try:
            while not self.poll():
                time.sleep(0.02)
        finally:
            self.cancel()
        return self.results

    def cancel(self) -> None:
        """Stop now. Finished models stay, and no half-written file does. Safe to call again."""
        if not self._finished:
            self._process.kill()
            self._process.wait()
            self._take_events()
            self._finish("The bake was cancelled")

    def _take_events(self) -> None:
        with self._events.open("rb") as file:
            file.seek(self._read)
            *lines, _unfinished = file.read().split(b"\n")
        for line in lines:
            self._read += len(line) + 1
            kind, content = json.loads(line)
            if kind == "progress":
                self.label, done = content
                self.fraction = (len(self.results) + done) / len(self.jobs)
            elif kind == "call":
                self._answer(Path(content))
            else:
                result = Report.from_json(content) if kind == "report" else InputError(*content)
                self.results.append(result)

    def _answer(self, question: Path) -> None:
        name, arguments = pickle.loads(question.read_bytes())
        question.write_bytes(pickle.dumps(getattr(self._codecs, name)(*arguments)))
        question.with_suffix(".answered").touch()

    def _finish(self, cause: str) -> None:
        for job in self.jobs[len(self.results) :]:
            discard_unfinished(job.folder, self._process.pid)
            self.results.append(InputError(str(job.source), cause, "Bake it again"))
        if self._process.stdin:
            self._process.stdin.close()
        self._scratch.cleanup()
        self._finished, self.fraction = True, 1.0


def serve(order: dict[str, Any]) -> None:
    """The child's side."""

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    def tell(kind: str, content: Any) -> None:
        with Path(order["events"]).open("a", encoding="utf-8") as file:
            file.write(json.dumps([kind, content]) + "\n")

    def ask(name: str, *arguments: Any) -> Any:
        # A marker is never used again: Windows cannot delete it until the parent has closed it.
        question = Path(order["events"]).with_name(f"call-{next(calls)}")
        question.write_bytes(pickle.dumps((name, arguments)))
        tell("call", str(question))
        while not question.with_suffix(".answered").exists():
            time.sleep(0.01)
        answer = pickle.loads(question.read_bytes())
        with suppress(OSError):
            question.unlink()
        return answer

    calls = itertools.count()
    codecs = Codecs(**{name: partial(ask, name) for name in order["codecs"]})
    from . import pipeline  # noqa: F401  On Windows, loading NumPy hangs while stdin is being read.

    threading.Thread(target=end_with_parent, daemon=True).start()
    for source, folder, options, *rest in order["jobs"]:
        try:
            job = Job(Path(source), Path(folder), Options.from_json(options), *rest)
            report = bake_one(job, codecs, lambda label, done: tell("progress", [label, done]))
            tell("report", report.to_json())
        except InputError as error:
            tell("error", error.args)
