"""The library, the buses, footsteps and the sounds of trigger volumes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

from blender_addon.audio.library import CHOOSER, find_sound, load_sound, ready_sound, sound_header
from blender_addon.audio.properties.sounds import EVENTS, ORIGINS, SURFACES
from blender_addon.audio.synthesis import READY_SOUNDS
from blender_addon.core.scene import role_of
from blender_addon.core.ui.base import LevelOperator, setting_changed
from engine_runtime.audio.formats import SUFFIXES
from engine_runtime.errors import InputError

_FRESH = {"SKIP_SAVE"}


def sound_argument() -> Any:
    return StringProperty(
        name="Sound",
        description="A sound of the library, a ready sound, or the path of a file to add",
        search=lambda _operator, _context, _text: list(
            dict.fromkeys([*bpy.data.sounds.keys(), *READY_SOUNDS])
        ),
        options=_FRESH,
    )


def active_sound(scene: bpy.types.Scene) -> bpy.types.Sound | None:
    index = scene.fieldwalk_audio.active_sound
    return bpy.data.sounds[index] if 0 <= index < len(bpy.data.sounds) else None


class _AnyModeOperator(LevelOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return ""

    def execute(self, context: bpy.types.Context) -> set[str]:
        setting_changed()
        return super().execute(context)


class FIELDWALK_OT_add_sound(_AnyModeOperator):
    """Add WAV, Ogg, FLAC or MP3 files to the level's sounds"""

    bl_idname = "fieldwalk.add_sound"
    bl_label = "Add Sound"

    filepath: StringProperty(
        subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"}
    )
    files: CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )
    filter_glob: StringProperty(default=";".join(f"*{s}" for s in SUFFIXES), options={"HIDDEN"})
    bus: StringProperty(name="Bus", description="Automatic if empty", options=_FRESH)
    gain: FloatProperty(name="Gain", default=1, min=0, soft_max=1, subtype="FACTOR", options=_FRESH)
    pack: BoolProperty(name="Pack", description="Keep a copy inside the Blender file")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        if not self.filepath:
            raise InputError("", "No file was chosen", "Choose a WAV, Ogg, FLAC or MP3 file")
        chosen = Path(bpy.path.abspath(self.filepath))
        paths = [chosen.with_name(file.name) for file in self.files if file.name] or [chosen]
        for path in paths:
            try:
                sound = load_sound(str(path))
            except InputError as error:
                if len(paths) == 1:
                    raise
                self.report({"WARNING"}, str(error))
                continue
            for name in filter(self.properties.is_property_set, ("bus", "gain")):
                setattr(sound.fieldwalk_sound, name, getattr(self, name))
            if self.pack and not sound.packed_file:
                sound.pack()
            context.scene.fieldwalk_audio.active_sound = bpy.data.sounds[:].index(sound)


class FIELDWALK_OT_add_ready_sound(_AnyModeOperator):
    """Add one of Fieldwalk's own sounds, which need no file"""

    bl_idname = "fieldwalk.add_ready_sound"
    bl_label = "Add Ready Sound"
    makes_level = False

    kind: EnumProperty(
        name="Sound", items=[(key, it.label, "") for key, it in READY_SOUNDS.items()]
    )

    def run(self, context: bpy.types.Context) -> None:
        sound = ready_sound(self.kind)
        context.scene.fieldwalk_audio.active_sound = bpy.data.sounds[:].index(sound)
        if chooser := getattr(context, CHOOSER, None):
            setattr(chooser, getattr(context, f"{CHOOSER}_property"), sound)
        else:
            sound.use_fake_user = True


class FIELDWALK_OT_remove_sound(_AnyModeOperator):
    """Remove the sound from the library and from all that uses it. Its file is left alone"""

    bl_idname = "fieldwalk.remove_sound"
    bl_label = "Remove Sound"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if active_sound(context.scene) else "Choose a sound in the list"

    def run(self, context: bpy.types.Context) -> None:
        settings = context.scene.fieldwalk_audio
        bpy.data.sounds.remove(active_sound(context.scene))
        settings.active_sound = max(0, min(settings.active_sound, len(bpy.data.sounds) - 1))


class FIELDWALK_OT_pack_sound(_AnyModeOperator):
    """Keep a copy of the sound inside the Blender file"""

    bl_idname = "fieldwalk.pack_sound"
    bl_label = "Pack Sound"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        sound = active_sound(context.scene)
        return "" if sound and sound.is_editable else "Choose a sound of this file in the list"

    def run(self, context: bpy.types.Context) -> None:
        if sound := active_sound(context.scene):
            sound_header(sound)
            sound.pack()


class FIELDWALK_OT_add_bus(_AnyModeOperator):
    """Add a bus: a slider that several sounds share"""

    bl_idname = "fieldwalk.add_bus"
    bl_label = "Add Bus"

    name: StringProperty(name="Name", default="bus", options=_FRESH)
    gain: FloatProperty(name="Gain", default=1, min=0, soft_max=1, subtype="FACTOR", options=_FRESH)

    def run(self, context: bpy.types.Context) -> None:
        bus = context.scene.fieldwalk_audio.buses.add()
        bus.name, bus.gain = self.name, self.gain


class FIELDWALK_OT_add_footstep(_AnyModeOperator):
    """Add a sound for steps on a surface. Several for one surface take turns"""

    bl_idname = "fieldwalk.add_footstep"
    bl_label = "Add Footstep"

    surface: EnumProperty(name="On", items=SURFACES)
    material: StringProperty(name="Material", description="In place of a surface", options=_FRESH)
    sound: sound_argument()

    def run(self, context: bpy.types.Context) -> None:
        if self.material and self.material not in bpy.data.materials:
            raise InputError(self.material, "The file has no such material", "Check the name")
        sound = find_sound(self.sound)
        row = context.scene.fieldwalk_audio.footsteps.add()
        row.surface, row.sound = "MATERIAL" if self.material else self.surface, sound
        row.material = bpy.data.materials.get(self.material)


class FIELDWALK_OT_add_volume_sound(_AnyModeOperator):
    """Play a sound when the player enters or leaves this volume"""

    bl_idname = "fieldwalk.add_volume_sound"
    bl_label = "Add Volume Sound"

    volume: StringProperty(name="Volume", description="The active one if empty", options=_FRESH)
    sound: sound_argument()
    on: EnumProperty(name="When", items=EVENTS)
    at: EnumProperty(name="From", items=ORIGINS)
    once: BoolProperty(name="Only Once", options=_FRESH)

    def run(self, context: bpy.types.Context) -> None:
        obj = context.scene.objects.get(self.volume) if self.volume else context.object
        if role_of(obj) != "volume":
            cure = "Add one with Add > Fieldwalk, and select it"
            raise InputError(self.volume, "This is not a trigger volume", cure)
        sound = find_sound(self.sound)
        row = obj.fieldwalk_triggers.add()
        row.sound, row.on, row.at, row.once = sound, self.on, self.at, self.once


class FIELDWALK_OT_remove_audio_row(_AnyModeOperator):
    """Remove this row"""

    bl_idname = "fieldwalk.remove_audio_row"
    bl_label = "Remove"
    bl_options = {"UNDO", "INTERNAL"}

    rows: EnumProperty(items=[(key, key, "") for key in ("buses", "footsteps", "triggers")])
    index: IntProperty(min=0)

    def run(self, context: bpy.types.Context) -> None:
        if self.rows != "triggers":
            getattr(context.scene.fieldwalk_audio, self.rows).remove(self.index)
        elif context.object:
            context.object.fieldwalk_triggers.remove(self.index)
