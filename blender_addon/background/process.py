"""Starts a child process, gives it tasks, and follows them without waiting."""

import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine_runtime.errors import InputError
from engine_runtime.progress import JobStep, Steps, finish

from .messages import BELL, TO_CHILD, TO_PARENT, Messages

type Lent = dict[str, Callable[..., Any]]


class ChildProcess:
    """Runs one task at a time, and keeps its memory between them. It ends when this process does.

    A task is a function of this folder. Its arguments and its result are pickled. With `blender`
    the child is a Blender and may run those of `rendering`: it is the program's path, or empty
    where bpy is a module of Python's.
    """

    def __init__(self, blender: str | None = None) -> None:
        self._blender = blender
        self._process: subprocess.Popen[bytes] | None = None
        self._must_finish = False
        self.pid = 0  # Of the latest process.

    def run[T](
        self,
        label: str,
        task: Callable[..., T],
        *arguments: Any,
        told: Lent | None = None,
        asked: Lent | None = None,
    ) -> Steps[T]:
        """Closing the steps kills the child. Raises the task's InputError or OSError.

        The task gets `progress`, `told` and `asked` as keyword arguments. When it calls one, a step
        calls it here, so it may use bpy. The task waits only for the answers of `asked`.
        """
        step, ended, asked = JobStep(label, 0, is_waiting=True), list[Any](), asked or {}

        def progress(label: str, fraction: float) -> None:
            nonlocal step
            step = JobStep(label, fraction, is_waiting=True)

        def follow() -> Steps[None]:
            while True:
                code = process.poll()
                for name, given in self._news():
                    answer = listeners[name](*given)
                    if name in asked:
                        self._send(answer)
                if ended:
                    return
                if code is not None:
                    raise self._stopped(code)
                yield step

        told = {"progress": progress} | (told or {})
        listeners, self._must_finish = told | asked | {"end": ended.append}, False
        try:
            process = self._start()
            self._send((task, arguments, list(told), list(asked)))
            yield from follow()
        except GeneratorExit:
            if self._must_finish:
                with suppress(InputError):
                    finish(follow())
            raise
        finally:
            if not ended:
                self.stop()
        if isinstance(ended[0], Exception):
            raise ended[0]
        return ended[0]

    def let_finish(self) -> None:
        """For `asked`: from here on, closing the steps waits for the task to end."""
        self._must_finish = True

    def stop(self) -> None:
        """Safe to call again. The next task starts another process."""
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()
            self._scratch.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is None:
            return self._process
        self.stop()
        self._scratch = tempfile.TemporaryDirectory(prefix="fieldwalk-", ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        self._orders, self._inbox = Messages(scratch, TO_CHILD), Messages(scratch, TO_PARENT)
        self._bell, self._log, self._heard = scratch / BELL, scratch / "log", 0
        self._bell.touch()
        command = _command(self._blender)
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [*command, str(__package__), scratch, str(os.getpid())],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    env=_environment(),
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            self._scratch.cleanup()
            cause = f"{'Blender' if self._blender else 'Python'} cannot be started"
            cause += f" ({error.strerror})"
            raise InputError(command[0], cause, "Check the installation") from None
        self.pid = self._process.pid
        if sys.platform == "win32":
            from .windows import end_with_this_process

            end_with_this_process(self.pid)
        return self._process

    def _send(self, message: object) -> None:
        try:
            self._orders.put(message)
        except OSError as error:
            cause = f"A temporary file cannot be written ({error.strerror})"
            raise InputError(tempfile.gettempdir(), cause, "Free some space") from None
        if self._process and self._process.stdin:
            with suppress(OSError):  # It has ended, as the next step will find.
                self._process.stdin.write(b".")

    def _news(self) -> list[Any]:
        with self._bell.open("rb") as bell:
            bell.seek(self._heard)
            count = len(bell.read())
        self._heard += count
        return [self._inbox.take() for _ in range(count)]

    def _stopped(self, code: int) -> InputError:
        printed = self._log.read_text("utf-8", "replace").strip()
        if printed:
            print(printed, file=sys.stderr)  # For a bug report.
        last_words = printed.rpartition("\n")[2]
        cause = f"The background process stopped with code {code} {last_words}".strip()
        return InputError("", cause, "Try again")


def _command(blender: str | None) -> list[str]:
    script = str(Path(__file__).with_name("start.py"))
    if blender:
        flags = ["--background", "--factory-startup", "--python-use-system-env", "-noaudio"]
        return [blender, *flags, "--python-exit-code", "1", "--python", script, "--"]
    flags = ["-P", *["-s"] * sys.flags.no_user_site, *["-Xutf8"] * sys.flags.utf8_mode]
    return [sys.executable, *flags, script]


def _environment() -> dict[str, str]:
    """With this process's search path, which holds the extension's wheels and NumPy."""
    # Blender ignores PYTHONHOME and its kin, which may name another Python.
    ignored = ("PYTHON",) if sys.flags.ignore_environment else ()
    variables = {name: text for name, text in os.environ.items() if not name.startswith(ignored)}
    numpy = importlib.util.find_spec("numpy")
    homes = [Path(numpy.origin).parents[1]] if numpy and numpy.origin else []
    folders = [Path(it).absolute() for it in map(str, [*sys.path, *homes])]
    # Blender adds this one itself. Found any sooner, its `bpy` would hide the real module.
    path = os.pathsep.join(str(it) for it in folders if not (it / "bpy/ops.py").is_file())
    return variables | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
