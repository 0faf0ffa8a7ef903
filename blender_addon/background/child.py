"""The child's side: runs the tasks that a `ChildProcess` sends, until that process ends."""

import os
import shutil
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from engine_runtime.errors import InputError, out_of_memory

from .messages import BELL, TO_CHILD, TO_PARENT, Messages

_WATCH_SECONDS = 0.5


def serve(scratch: Path, parent: int) -> None:
    orders, news = Messages(scratch, TO_CHILD), Messages(scratch, TO_PARENT)

    def end() -> NoReturn:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    def receive() -> Any:
        return orders.take() if os.read(0, 1) else end()

    def tell(name: str, *arguments: Any) -> None:
        news.put((name, arguments))
        with (scratch / BELL).open("ab") as bell:
            bell.write(b".")

    def ask(name: str, *arguments: Any) -> Any:
        tell(name, *arguments)
        return receive()

    def run(task: Any, arguments: Any, told: list[str], asked: list[str]) -> None:
        lent = {name: partial(ask if name in asked else tell, name) for name in told + asked}
        try:
            outcome = task(*arguments, **lent)
        except (InputError, OSError) as error:
            outcome = error
        except MemoryError:
            outcome = out_of_memory()
        tell("end", outcome)

    if sys.platform != "win32":  # There the parent has the system see to it.
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or end())
        signal.setitimer(signal.ITIMER_REAL, _WATCH_SECONDS, _WATCH_SECONDS)
    while True:
        run(*receive())
