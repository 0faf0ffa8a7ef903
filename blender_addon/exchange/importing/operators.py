"""The Import operator and its menu entry."""

from pathlib import Path

import bpy
from bpy.props import StringProperty

from blender_addon.exchange.problems.findings import show_problems
from blender_addon.models.files.cache import meshoptimizer_path
from engine_runtime.errors import InputError
from engine_runtime.storage import load_level
from exporters.checks import tally
from exporters.options import Tools

from .scenes import import_level


class FIELDWALK_OT_import_level(bpy.types.Operator):
    """Import a level folder, a jgengine environment or an editor.scene.json as editable objects"""

    bl_idname = "fieldwalk.import_level"
    bl_label = "Import Level"
    bl_options = {"UNDO"}

    filepath: StringProperty(
        name="File Path",
        description="A level folder, its level.json, or one of jgengine's JSON files",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        source = Path(bpy.path.abspath(self.filepath))
        try:
            tools = Tools(library=meshoptimizer_path())
            imported = import_level(load_level(source), context.scene, tools)
        except (InputError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        message = f"Imported {source.name} as the scene {imported.scene.name}"
        if imported.problems:
            show_problems(imported.scene.session_uid, imported.problems, "from the import")
            self.report({"WARNING"}, f"{message}, with {tally(imported.problems)}. See Problems")
        else:
            self.report({"INFO"}, message)
        return {"FINISHED"}


def draw_menu_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(FIELDWALK_OT_import_level.bl_idname, text="Fieldwalk Level (.json)")
