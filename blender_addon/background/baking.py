"""The task that bakes. It is apart from the others so that its child loads no exporter."""

from collections.abc import Callable, Sequence
from typing import Any

from bake import Codecs, Job
from bake.run.one_model import bake_one
from engine_runtime.errors import InputError
from engine_runtime.progress import Progress


def bake_each(
    jobs: Sequence[Job],
    *,
    progress: Progress,
    baked: Callable[[InputError | None], None],
    **codecs: Any,
) -> None:
    """Calls `baked` after each job, with its error if it failed. A bad model stops no other."""

    def report(label: str, fraction: float) -> None:
        progress(label, (done + fraction) / len(jobs))

    for done, job in enumerate(jobs):  # noqa: B007
        try:
            bake_one(job, Codecs(**codecs), report)
            baked(None)
        except InputError as error:
            baked(error)
