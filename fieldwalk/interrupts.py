"""Ctrl+C ends the program at any moment, quietly. Imports little, since it comes before all else.

KeyboardInterrupt is raised as usual, so that work in hand is tidied. But Blender prints and drops
what its callbacks raise, and native code may not come back for long. Then the process just ends,
which every file that we write is made to survive.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

EXIT_CODE = 130
_TIDYING_SECONDS = 2.0


class Interruptible:
    """Wraps the whole of a program's run, once."""

    def __init__(self) -> None:
        self.last_acts: list[Callable[[], object]] = []  # Done however the run ends.
        self._stderr: int | None = None  # The real one, once interrupted.
        self._is_over = False
        self._ending = threading.Lock()

    def __enter__(self) -> "Interruptible":
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # Else it is ignored.
            reading, writing = os.pipe()
            os.set_blocking(writing, False)
            signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
            threading.Thread(target=self._watch, args=(reading,), daemon=True).start()
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_error: object) -> None:
        self._is_over = True
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._finish(is_interrupted=self._stderr is not None)
        if self._stderr is not None:
            sys.exit(EXIT_CODE)

    def _interrupt(self, *_signal: object) -> None:
        if self._stderr is not None or self._is_over:
            return
        self._stderr = os.dup(2)
        _silence()
        sys.excepthook = sys.unraisablehook = self._dropped

        class Interrupt(KeyboardInterrupt):
            __del__ = self._dropped

        raise Interrupt

    def _dropped(self, *_error: object) -> None:
        if not self._is_over:
            self._end_now()

    def _watch(self, signals: int) -> None:
        while os.read(signals, 1)[0] != signal.SIGINT:
            pass
        time.sleep(_TIDYING_SECONDS)
        self._end_now()

    def _end_now(self) -> None:
        self._finish(is_interrupted=True)
        os._exit(EXIT_CODE)

    def _finish(self, *, is_interrupted: bool) -> None:
        if not self._ending.acquire(blocking=False):
            return
        for act in self.last_acts:
            act()
        if is_interrupted:
            stderr = 2 if self._stderr is None else self._stderr
            has_bar = os.isatty(stderr) and "rich.progress" in sys.modules  # It hides the cursor.
            with suppress(OSError):
                os.write(stderr, b"\x1b[?25h" * has_bar + b"\nInterrupted.\n")
            _silence()  # A command puts standard output back, and Blender has last words.


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl+C waits for this short block, and never reaches a process that is started in it."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    pressed: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _frame: pressed.append(number))
    _shut_out(True)
    try:
        yield
    finally:
        _shut_out(False)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            handler(signal.SIGINT, None)


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


def _shut_out(is_shut: bool) -> None:
    """In the way that a child inherits."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, is_shut)
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK if is_shut else signal.SIG_UNBLOCK, {signal.SIGINT})
