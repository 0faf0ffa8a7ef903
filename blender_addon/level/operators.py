"""New Level."""

import bpy

from blender_addon.core.feature import features
from blender_addon.core.scene import DATA_VERSION, is_level
from blender_addon.core.space import Space


class FIELDWALK_OT_new_level(bpy.types.Operator):
    """Make this scene a level, with terrain, a sun, a sky and a spawn. Nothing is buried"""

    bl_idname = "fieldwalk.new_level"
    bl_label = "New Level"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if is_level(context.scene):
            cls.poll_message_set("This scene is a level already. Add a scene for another")
            return False
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.fieldwalk.data_version = DATA_VERSION
        for feature in features:
            if feature.start_level:
                feature.start_level(context.scene)
        if context.area and context.area.type == "VIEW_3D":
            show_outdoors(context.space_data, Space.of(context.scene))
        return {"FINISHED"}


def clip_for_outdoors(viewport: bpy.types.SpaceView3D, space: Space) -> None:
    """At Blender's own Clip Start, far ground shows through its roads."""
    viewport.clip_start = max(viewport.clip_start, space.units(0.25))
    viewport.clip_end = max(viewport.clip_end, space.units(3000))


def show_outdoors(viewport: bpy.types.SpaceView3D, space: Space) -> None:
    clip_for_outdoors(viewport, space)
    viewport.region_3d.view_distance = max(viewport.region_3d.view_distance, space.units(90))
