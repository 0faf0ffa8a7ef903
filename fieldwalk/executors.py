"""Where a folder of models is baked: on this machine's cores, or on a Dask cluster."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bake.both_cores import lend_threads
from engine_runtime.errors import InputError
from engine_runtime.files import discard_unfinished

from .interrupts import uninterrupted

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MOST_ON_WINDOWS = 61  # What one of its processes can wait for.


def tune_process() -> None:
    """Suit this process to baking. Call it before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads only burn time here.
    lend_threads(ThreadPoolExecutor)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # glibc hands each large array back to the kernel, which must then clear the next one.
        for threshold in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            mallopt(threshold, 2**28)
        mallopt(_M_ARENA_MAX, 1)  # So that a second thread uses that memory again too.


@contextmanager
def local_pool(workers: int, jobs: int, folders: Collection[Path] = ()) -> Iterator[Executor]:
    """`folders` are those that the jobs write to."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    class Pool(ProcessPoolExecutor):
        def submit(self, *call: Any, **keywords: Any) -> Future[Any]:
            with uninterrupted():  # It starts a worker, which cannot yet ignore Ctrl+C itself.
                return super().submit(*call, **keywords)

    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    count = min(workers, jobs, _MOST_ON_WINDOWS if sys.platform == "win32" else workers)
    with Pool(count, context, _start_worker) as pool:
        try:
            yield pool
        except BaseException:  # Ctrl+C should not wait for the models in hand.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
                worker.join()
                for folder in folders:
                    discard_unfinished(folder, worker.pid)
            raise


def _start_worker() -> None:
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def dask_cluster(address: str, _jobs: int) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        cure = "Run 'pip install fieldwalk[dask]'"
        raise InputError("--scheduler", "Dask is not installed", cure) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        cure = "Give the address that 'dask scheduler' prints, such as tcp://127.0.0.1:8786"
        raise InputError(address, f"No Dask scheduler answers there ({error})", cure) from None
    with client:
        yield client.get_executor(pure=False)
