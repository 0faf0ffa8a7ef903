"""Two pieces of work at once. NumPy and meshoptimizer let go of Python's lock while they run."""

from collections.abc import Callable


def both[A, B](first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    """The thread has ended by the time that this returns. `first` runs in the caller's."""
    from concurrent.futures import ThreadPoolExecutor  # A cached run starts without it.

    with ThreadPoolExecutor(1) as helper:
        later = helper.submit(second)
        return first(), later.result()
