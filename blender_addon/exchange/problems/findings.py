"""The problems that the panel shows. They live on the window manager, so no file holds them."""

from collections.abc import Sequence

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty

from blender_addon.core.display.previews import owner_of
from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.watching import Edit
from engine_runtime.errors import Problem
from exporters.checks import tally

MAX_SHOWN = 500
ICONS = {"error": "CANCEL", "warning": "ERROR"}


class FindingProperties(bpy.types.PropertyGroup):
    severity: StringProperty()
    place: StringProperty()
    cause: StringProperty()
    cure: StringProperty()
    subject: StringProperty()
    others: StringProperty()  # A line for each.


class FindingsProperties(bpy.types.PropertyGroup):
    rows: CollectionProperty(type=FindingProperties)
    active: IntProperty(name="Problem")
    summary: StringProperty()
    scene_uid: IntProperty()
    is_outdated: BoolProperty()


def findings_of(scene: bpy.types.Scene) -> FindingsProperties | None:
    findings = bpy.context.window_manager.fieldwalk_problems
    return findings if findings.summary and findings.scene_uid == scene.session_uid else None


def show_problems(scene_uid: int, problems: Sequence[Problem], origin: str) -> None:
    forget()
    findings = bpy.context.window_manager.fieldwalk_problems
    for problem in sorted(problems, key=lambda problem: problem.severity)[:MAX_SHOWN]:
        row = findings.rows.add()
        texts = {name: getattr(problem, name) for name in FindingProperties.__annotations__}
        texts |= {"name": f"{problem.place}: {problem.cause}", "others": "\n".join(problem.others)}
        for name, text in texts.items():
            setattr(row, name, text.encode(errors="replace").decode())
    findings.summary, findings.scene_uid = f"{tally(problems)} {origin}", scene_uid
    redraw_viewports()


def list_problems_of_play(scene: bpy.types.Scene, problems: Sequence[Problem]) -> str:
    """Gives a line for the status bar."""
    show_problems(scene.session_uid, problems, "in play")
    return f"Export > Problems lists {tally(problems)}"


def dismiss(index: int) -> None:
    """One that has been cured. Only another check can say what is left."""
    findings = bpy.context.window_manager.fieldwalk_problems
    findings.rows.remove(index)
    findings.active = max(0, min(index, len(findings.rows) - 1))
    findings.summary, findings.is_outdated = (
        f"{len(findings.rows) or 'None'} left in the list",
        True,
    )
    redraw_viewports()


def forget() -> None:
    for manager in bpy.data.window_managers:
        findings = manager.fieldwalk_problems
        findings.rows.clear()
        findings.active, findings.summary, findings.is_outdated = 0, "", False


def note_edits(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    findings = findings_of(scene)
    if findings and not findings.is_outdated:
        # A scatter's preview also changes when the view moves, or a bake ends.
        objects = (edit for edit in edits if edit.kind == "OBJECT" and not owner_of(edit.block))
        findings.is_outdated = any(edit.is_moved or edit.is_reshaped for edit in objects)
