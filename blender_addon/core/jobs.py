"""Long work as a generator of steps, run from a timer with progress and Esc, or to its end."""

import math
import time
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy

from engine_runtime.errors import InputError, out_of_memory
from engine_runtime.progress import PAUSE_SECONDS, JobStep, Steps, finish

from .ui.base import LevelOperator, redraw_sidebars, redraw_viewports

_SLICE_SECONDS = 0.05
_SHOWN_SECONDS = 0.5  # Showing each step would take time from the work.


@dataclass
class _RunningJob:
    operator: type
    steps: Steps[Any]
    step: JobStep


class JobOperator(LevelOperator):
    """Write `steps`, which returns a report's type and text. Only one job runs at a time.

    Blender stays usable between steps, so keep no reference to its data across a `yield`.
    """

    bl_options: set[str] = set()  # So that Adjust Last Operation keeps the user's own.
    running: ClassVar[_RunningJob | None] = None

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "Wait for the work in progress, or press Esc" if JobOperator.running else ""

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        kind, message = finish(self.steps(context))
        self.report({kind}, message)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.adopt(context.scene)
        self._job = _RunningJob(type(self), self.steps(bpy.context), JobStep("Starting", 0))
        JobOperator.running = self._job
        self._shown, self._shown_at = "", -math.inf
        redraw_viewports()
        manager = context.window_manager
        self._timer = manager.event_timer_add(PAUSE_SECONDS, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if JobOperator.running is not self._job or (event.type, event.value) == ("ESC", "PRESS"):
            self.report({"WARNING"}, f"{self.bl_label} was cancelled")
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        else:
            try:
                self._advance(context)
                return {"PASS_THROUGH"}
            except StopIteration as end:
                self.report({end.value[0]}, end.value[1])
            except (InputError, OSError) as error:
                self.report({"ERROR"}, str(error))
            except MemoryError:
                self.report({"ERROR"}, str(out_of_memory()))
            except BaseException:
                self.cancel(context)
                raise
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: bpy.types.Context) -> None:
        if JobOperator.running is self._job:
            stop_job()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        redraw_viewports()

    def _advance(self, context: bpy.types.Context) -> None:
        job, deadline = self._job, time.monotonic() + _SLICE_SECONDS
        job.step = next(job.steps)
        while not job.step.is_waiting and time.monotonic() < deadline:
            job.step = next(job.steps)
        text = f"{job.step.label}: {job.step.fraction:.0%}. Esc cancels"
        if text != self._shown and deadline - self._shown_at > _SHOWN_SECONDS:
            self._shown, self._shown_at = text, time.monotonic()
            context.workspace.status_text_set(text)
            redraw_sidebars()


def stop_job() -> None:
    job, JobOperator.running = JobOperator.running, None
    if job:
        job.steps.close()


def draw_job_button(layout: bpy.types.UILayout, operator: type[JobOperator], **look: str) -> Any:
    """The operator's button, whose arguments it gives. While it runs, its progress and None."""
    row, job = layout.row(), JobOperator.running
    row.scale_y = 1.3
    if job and job.operator is operator:
        row.progress(factor=job.step.fraction, text=job.step.label)
        return None
    return row.operator(operator.bl_idname, **look)
