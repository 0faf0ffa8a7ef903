"""What joins the features in the viewport: the sidebar's sections, clicks, curves and labels."""

from blender_addon.core.feature import Feature, classes_in

from . import clicking, curves, labels, sidebar

FEATURE = Feature(
    classes=classes_in(sidebar, clicking),
    menus=(
        ("VIEW3D_HT_tool_header", sidebar.draw_in_tool_settings),
        ("VIEW3D_MT_editor_menus", sidebar.draw_after_menus),
    ),
    shortcuts=clicking.SHORTCUTS,
    overlays=(curves.draw_curves,),
    labels=(labels.draw_names,),
    on_edit=curves.note_edits,
    on_reload=curves.forget,
)
