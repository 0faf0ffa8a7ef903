"""Play and Export at the viewport's top, where no scrolling takes them out of reach."""

import bpy


def draw_in_tool_settings(header: bpy.types.Header, context: bpy.types.Context) -> None:
    if _has_room_in_tool_settings(context):
        _draw_play_and_export(header.layout)


def draw_after_menus(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    """Not at the header's right end, which is often cut off."""
    if not _has_room_in_tool_settings(context):
        _draw_play_and_export(menu.layout)


def _has_room_in_tool_settings(context: bpy.types.Context) -> bool:
    """Many files hide that bar, and a brush's settings fill it."""
    is_painting = context.mode.startswith(("PAINT", "SCULPT"))
    return context.space_data.show_region_tool_header and not is_painting


def _draw_play_and_export(layout: bpy.types.UILayout) -> None:
    row = layout.row(align=True)
    row.operator("fieldwalk.play", icon="PLAY")
    row.operator("fieldwalk.export_level", text="Export", icon="EXPORT")
