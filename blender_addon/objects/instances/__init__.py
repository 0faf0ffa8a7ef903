"""The preview of what exists only as a rule: scatter, repeats, and the models of markers."""

from blender_addon.core.feature import Feature

from . import preview

FEATURE = Feature(
    handlers=(("save_pre", preview.refresh_all), ("render_init", preview.before_rendering)),
    on_edit=preview.note_edits,
    on_reload=preview.after_reloading,
    on_ground_change=lambda _scene: preview.timer.start(),
)
