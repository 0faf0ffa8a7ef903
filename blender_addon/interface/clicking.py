"""A click on what Fieldwalk draws selects the object that it is drawn for."""

import bpy
from bpy.props import StringProperty
from bpy_extras import view3d_utils

from blender_addon.core.feature import Shortcut
from blender_addon.core.scene import is_readable_level, role_of, select_only
from blender_addon.ground.objects import ROAD

from .authors import author_along
from .labels import named_at
from .outlined import outlined_at

_REACH = 4  # Pixels from the pointer.

# Our keymap, its space, and the keymap whose select it goes before. A tool's is asked first.
_KEYMAPS = (
    ("Object Mode", "EMPTY", "3D View"),
    *((it, "VIEW_3D", it) for it in ("3D View Tool: Tweak", "3D View Tool: Tweak (fallback)")),
)
# Which of these selects is up to the keymap.
SHORTCUTS = tuple(
    Shortcut(ours, space, "fieldwalk.select_author", button, value, shift, [("keymap", theirs)])
    for ours, space, theirs in _KEYMAPS
    for button in ("LEFTMOUSE", "RIGHTMOUSE")
    for value in ("PRESS", "CLICK")
    for shift in (False, True)
)


class FIELDWALK_OT_select_author(bpy.types.Operator):
    """Select the road, region or scatter that made what is under the pointer, or a name's object"""

    bl_idname = "fieldwalk.select_author"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    keymap: StringProperty(default="3D View", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        is_view = context.region_data is not None and context.mode == "OBJECT"
        return is_view and is_readable_level(context.scene)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not _is_selecting(context, event, self.keymap):
            return {"PASS_THROUGH"}
        pointer = event.mouse_region_x, event.mouse_region_y
        author = named_at(context, pointer) or _author_at(context, pointer)
        if not author or author not in context.selectable_objects:
            return {"PASS_THROUGH"}
        if not event.shift:
            select_only(context, author)
        elif author.select_get() and author == context.object:
            author.select_set(False)
        else:
            author.select_set(True)
            context.view_layer.objects.active = author
        return {"FINISHED"}


def _author_at(context: bpy.types.Context, pointer: tuple[int, int]) -> bpy.types.Object | None:
    view = context.region, context.region_data, pointer
    origin = view3d_utils.region_2d_to_origin_3d(*view)
    heading = view3d_utils.region_2d_to_vector_3d(*view)
    reach = round(_REACH * context.preferences.system.pixel_size)
    author = outlined_at(context, pointer, reach) or author_along(context.scene, origin, heading)
    return author if author and not _is_on_a_guide(context, pointer, reach) else None


def _is_selecting(context: bpy.types.Context, event: bpy.types.Event, name: str) -> bool:
    keymap = context.window_manager.keyconfigs.user.keymaps.get(name)
    return any(
        (it.idname, it.type, it.value) == ("view3d.select", event.type, event.value)
        and it.active
        and not (it.ctrl or it.alt)
        and bool(it.shift) == event.shift
        for it in (keymap.keymap_items if keymap else ())
    )


def _is_on_a_guide(context: bpy.types.Context, pointer: tuple[int, int], reach: int) -> bool:
    """Whether an empty, a curve or a lamp is there. No ray meets those, so Blender must pick."""
    objects = context.view_layer.objects
    active, selected = objects.active, list(objects.selected)
    x, y = pointer
    bpy.ops.view3d.select_box(xmin=x - reach, xmax=x + reach, ymin=y - reach, ymax=y + reach)
    picked = list(objects.selected)
    for obj in {*picked, *selected}:
        obj.select_set(obj in selected)
    objects.active = active
    return any(
        (it.type != "MESH" and not it.instance_collection) or it.display_type in ("WIRE", "BOUNDS")
        for it in picked
        if role_of(it) != ROAD  # A river's curve passes under a bridge.
    )
