"""Adding markers and volumes."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from blender_addon.core.scene import new_object, select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.placing import given
from blender_addon.models.choice import source_named
from blender_addon.objects.props.floors import landing
from engine_runtime.level.level import SPAWN_KINDS

from .conversion.restoring import COLLECTION, add_marker, dress_volume
from .properties import MARKER, SHAPES, USUAL_KINDS, VOLUME


class FIELDWALK_OT_add_marker(LevelOperator):
    """Add a place that the game can look up, with custom properties of your own"""

    bl_idname = "fieldwalk.add_marker"
    bl_label = "Add Marker"

    kind: StringProperty(
        name="Kind",
        default="poi",
        search=lambda _self, _context, _typed: USUAL_KINDS[MARKER].split(),
        options={"SKIP_SAVE"},
    )
    name: StringProperty(name="Name", options={"HIDDEN", "SKIP_SAVE"})
    model: StringProperty(description="An object or a collection", options={"HIDDEN", "SKIP_SAVE"})
    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})
    rotation: FloatProperty(
        name="Rotation", description="At zero it faces -Y", subtype="ANGLE", options={"SKIP_SAVE"}
    )
    on_ground: BoolProperty(name="Stay on Ground", default=True)

    def run(self, context: bpy.types.Context) -> None:
        scene, source = context.scene, source_named(self.model) if self.model else None
        name = self.name or ("Spawn" if self.kind in SPAWN_KINDS else "Marker")
        location, on_ground = landing(scene, self) if self.on_ground else (None, False)
        location = given(self, "location", location or scene.cursor.location)
        obj = add_marker(scene, name, self.kind, location, self.rotation, on_ground=on_ground)
        if source:
            obj.fieldwalk_item.model.choose(source)
        select_only(context, obj)


class FIELDWALK_OT_add_volume(LevelOperator):
    """Add a space that the game notices the player entering and leaving"""

    bl_idname = "fieldwalk.add_volume"
    bl_label = "Add Trigger Volume"

    kind: StringProperty(
        name="Kind",
        default="zone",
        search=lambda _self, _context, _typed: USUAL_KINDS[VOLUME].split(),
        options={"SKIP_SAVE"},
    )
    name: StringProperty(name="Name", default="Trigger", options={"HIDDEN", "SKIP_SAVE"})
    shape: EnumProperty(name="Shape", items=SHAPES)
    size: FloatVectorProperty(
        name="Size",
        description="From side to side",
        min=0,
        subtype="XYZ_LENGTH",
        options={"SKIP_SAVE"},
    )
    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        scene = context.scene
        size = given(self, "size", [Space.of(scene).units(10)] * 3)
        location = given(self, "location", scene.cursor.location)
        obj = new_object(scene, self.name, VOLUME, collection=COLLECTION, location=location)
        dress_volume(obj, self.kind, self.shape, size / 2)
        select_only(context, obj)
