"""The tasks that bake. They are apart from the others so that their child loads no exporter."""

from collections.abc import Callable, Sequence
from typing import Any

from bake import Codecs, Job
from bake.report import Rung
from bake.run.one_model import bake_one
from engine_runtime.errors import InputError
from engine_runtime.progress import Progress, part_of


def bake_each(
    jobs: Sequence[Job],
    *,
    progress: Progress,
    baked: Callable[[InputError | None], None],
    **codecs: Any,
) -> None:
    """Calls `baked` after each job, with its error if it failed. A bad model stops no other."""
    for done, job in enumerate(jobs):
        try:
            bake_one(
                job, Codecs(**codecs), part_of(progress, done / len(jobs), (done + 1) / len(jobs))
            )
            baked(None)
        except InputError as error:
            baked(error)


def survey_each(
    jobs: Sequence[Job], *, progress: Progress, found: Callable[[list[Rung]], None], **codecs: Any
) -> None:
    from bake.run.pipeline import survey  # Loads NumPy.

    for done, job in enumerate(jobs):
        found(
            survey(
                job, Codecs(**codecs), part_of(progress, done / len(jobs), (done + 1) / len(jobs))
            )
        )
