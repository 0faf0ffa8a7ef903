"""The add-on's page in Blender's preferences."""

import bpy

from .core.feature import Feature
from .core.preferences import ADDON_ID
from .play.preferences import PlayPreferenceProperties


class FieldwalkPreferences(bpy.types.AddonPreferences):
    bl_idname = ADDON_ID

    meshoptimizer_path: bpy.props.StringProperty(
        name="meshoptimizer",
        description="The shared library that simplifies models. Leave empty to use Blender's own",
        subtype="FILE_PATH",
    )
    play: bpy.props.PointerProperty(type=PlayPreferenceProperties)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "meshoptimizer_path")
        self.play.draw(self.layout)


FEATURE = Feature(classes=(FieldwalkPreferences,))
