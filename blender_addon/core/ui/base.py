"""Base classes for the add-on's panels and operators."""

from typing import Any, ClassVar

import bpy

from blender_addon.core.feature import features
from blender_addon.core.scene import (
    DATA_VERSION,
    is_level,
    require_readable,
    role_of,
    world_matrix,
)
from blender_addon.core.space import Space
from blender_addon.core.watching import count_edit
from engine_runtime.errors import InputError, out_of_memory
from engine_runtime.records import Point3

BUILD, OPTIMISE, GAMEPLAY = "FIELDWALK_PT_build", "FIELDWALK_PT_optimise", "FIELDWALK_PT_gameplay"


class SidebarPanel(bpy.types.Panel):
    """A panel of the Fieldwalk tab. Its height must not depend on what is selected."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Fieldwalk"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.scene.fieldwalk.data_version <= DATA_VERSION

    def settings_layout(self) -> bpy.types.UILayout:
        """Labels on the left and values on the right, as in Blender's own panels."""
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout


class SelectionPanel(SidebarPanel):
    """Of the active object, if that has one of `roles`. It is below the rest, and so moves none."""

    bl_order = 100
    roles: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and (not cls.roles or role_of(context.object) in cls.roles)


class LevelOperator(bpy.types.Operator):
    """Write `run`, and raise InputError to report. `unavailable` says why the button is off."""

    bl_options = {"REGISTER", "UNDO"}
    makes_level = True  # Of a plain scene. False for what adds nothing of ours to it.

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if context.mode == "OBJECT" else "Switch to Object Mode"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        try:
            require_readable(context.scene)
            reason = cls.unavailable(context)
        except InputError as error:
            reason = f"{error.cause}. {error.cure}"
        cls.poll_message_set(reason)
        return not reason

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def adopt(self, scene: bpy.types.Scene) -> None:
        """`execute` calls this. So must an `invoke` that goes modal."""
        for feature in features if self.makes_level and not is_level(scene) else ():
            if feature.adopt_scene:
                feature.adopt_scene(scene)

    def execute(self, context: bpy.types.Context) -> set[str]:
        scene = context.scene
        was_plain = self.makes_level and not is_level(scene)
        try:
            self.adopt(scene)
            self.run(context)
            return {"FINISHED"}
        except (InputError, OSError) as error:
            self.report({"ERROR"}, str(error))
        except MemoryError:
            self.report({"ERROR"}, str(out_of_memory()))
        if was_plain:
            scene.fieldwalk.data_version = 0
        return {"CANCELLED"}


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
    for area in _viewport_areas():
        area.tag_redraw()


def redraw_sidebars() -> None:
    """And not the scene behind them, which may take long."""
    for region in (it for area in _viewport_areas() for it in area.regions if it.type == "UI"):
        region.tag_redraw()


def _viewport_areas() -> list[bpy.types.Area]:
    screens = (window.screen for window in bpy.context.window_manager.windows)
    return [area for screen in screens for area in screen.areas if area.type == "VIEW_3D"]


def setting_changed(_owner: Any = None, _context: Any = None) -> None:
    """The `update` of a property whose change Blender does not report."""
    count_edit()
    redraw_viewports()
