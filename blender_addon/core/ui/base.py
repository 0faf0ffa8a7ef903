"""Base classes for the add-on's panels and operators."""

from typing import Any, ClassVar

import bpy

from blender_addon.core.scene import (
    DATA_VERSION,
    is_level,
    require_level,
    require_readable,
    role_of,
    world_matrix,
)
from blender_addon.core.space import Space
from blender_addon.core.watching import count_edit
from engine_runtime.errors import InputError, out_of_memory
from engine_runtime.records import Point3


class SidebarPanel(bpy.types.Panel):
    """A panel of the Fieldwalk tab, shown in a level. With `roles`, only for such an object."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Fieldwalk"
    roles: ClassVar[tuple[str, ...]] = ()
    needs_level: ClassVar[bool] = True  # False shows it in any scene.

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        scene = context.scene
        is_shown = (
            is_level(scene) if cls.needs_level else scene.fieldwalk.data_version <= DATA_VERSION
        )
        return is_shown and (not cls.roles or role_of(context.object) in cls.roles)

    def settings_layout(self) -> bpy.types.UILayout:
        """Labels on the left and values on the right, as in Blender's own panels."""
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout


class LevelOperator(bpy.types.Operator):
    """Write `run`, and raise InputError to report. `unavailable` says why the button is off."""

    bl_options = {"REGISTER", "UNDO"}
    needs_level = True  # False lets it work in any scene.

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if context.mode == "OBJECT" else "Switch to Object Mode"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        try:
            (require_level if cls.needs_level else require_readable)(context.scene)
            reason = cls.unavailable(context)
        except InputError as error:
            reason = f"{error.cause}. {error.cure}"
        cls.poll_message_set(reason)
        return not reason

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.run(context)
        except (InputError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except MemoryError:
            self.report({"ERROR"}, str(out_of_memory()))
            return {"CANCELLED"}
        return {"FINISHED"}


def viewports(screen: bpy.types.Screen) -> list[bpy.types.SpaceView3D]:
    return [area.spaces.active for area in screen.areas if area.type == "VIEW_3D"]


def eye_in(scene: bpy.types.Scene) -> Point3:
    """In engine space: of the first viewport that shows the scene, or else of its camera."""
    windows, space = (
        () if bpy.app.background else bpy.context.window_manager.windows,
        Space.of(scene),
    )
    for view in (it for own in windows if own.scene == scene for it in viewports(own.screen)):
        return space.point(view.region_3d.view_matrix.inverted_safe().translation)
    return space.point(world_matrix(scene.camera).translation if scene.camera else (0, 0, 0))


def redraw_viewports() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def setting_changed(_owner: Any = None, _context: Any = None) -> None:
    """The `update` of a property whose change Blender does not report."""
    count_edit()
    redraw_viewports()
