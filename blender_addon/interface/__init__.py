"""What joins the features in the viewport: the sidebar's sections, clicks, curves and labels."""

from blender_addon.core.feature import Feature, classes_in

from . import clicking, curves, header, labels, sidebar

FEATURE = Feature(
    classes=classes_in(sidebar, clicking),
    menus=(
        ("VIEW3D_HT_tool_header", header.draw_in_tool_settings),
        ("VIEW3D_MT_editor_menus", header.draw_after_menus),
    ),
    shortcuts=clicking.SHORTCUTS,
    overlays=(curves.draw_curves,),
    labels=(labels.draw_names,),
    on_edit=curves.note_edits,
    on_reload=curves.forget,
)
