"""The Sound panel, and the panels of a zone, a speaker and a volume's sounds."""

from typing import Any

import bpy

from blender_addon.core.ui.base import SelectionPanel, SidebarPanel
from blender_addon.core.ui.widgets import button_grid, draw_note, draw_optional
from engine_runtime.audio.beds import authored_mix
from engine_runtime.errors import InputError

from . import zones
from .audition import running_audition
from .device import NO_DEVICE
from .library import draw_preview_button, draw_ready_menu, draw_sound, sound_header
from .operators.sounds import active_sound
from .overlay.outlines import drawn_zones
from .properties.zones import NO_REVERB, SHAPES, shape_of
from .synthesis import READY_SOUNDS

_MOST_METERS = 6
_FIRST_SOUNDS = {"CURVE": "river", "MESH": "room"}  # What is added can be heard at once.


def _remove_button(layout: bpy.types.UILayout, rows: str, index: int) -> None:
    button = layout.operator("fieldwalk.remove_audio_row", text="", icon="X")
    button.rows, button.index = rows, index


def _file_fault(sound: bpy.types.Sound) -> str:
    try:
        sound_header(sound)
    except InputError as error:
        return error.cause
    return ""


def _draw_chosen_sound(layout: bpy.types.UILayout, owner: Any) -> None:
    draw_sound(layout, owner, "sound")
    if owner.sound:
        draw_ready_menu(layout.row(), owner, "sound", "Ready Sounds")
        if fault := _file_fault(owner.sound):
            draw_note(layout, fault, "ERROR")


class FIELDWALK_MT_ready_sounds(bpy.types.Menu):
    """Take one of Fieldwalk's own sounds, which need no file"""

    bl_label = "Ready Sounds"

    def draw(self, _context: bpy.types.Context) -> None:
        row = self.layout.row()
        for heading, loops in (("Loops", True), ("One-Shots", False)):
            column = row.column()
            column.label(text=heading)
            for key, sound in READY_SOUNDS.items():
                if sound.loops == loops:
                    column.operator("fieldwalk.add_ready_sound", text=sound.label).kind = key


class FIELDWALK_PT_zone(SelectionPanel):
    bl_label = "Ambience Zone"
    roles = (zones.ROLE,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.settings_layout(), context.object
        settings, shape = obj.fieldwalk_zone, shape_of(obj)
        _draw_chosen_sound(layout, settings)
        if obj.type == "EMPTY":
            layout.prop(settings, "shape")
            layout.prop(settings, {"SPHERE": "radius", "BOX": "size"}.get(shape, shape.lower()))
        if shape == "CURVE":
            layout.prop(settings, "on_ground")
            layout.prop(settings, "width")
        layout.prop(settings, "fade")
        layout.prop(settings, "gain")
        layout.prop(settings, "priority")
        if settings.priority:
            layout.prop(settings, "outside")
        layout.prop(settings, "reverb")
        if settings.reverb != NO_REVERB:
            layout.prop(settings, "reverb_amount")
        if shape in ("SPHERE", "BOX"):
            layout.operator("fieldwalk.fit_zone", text="Fit to Selection", icon="SHADING_BBOX")
        if shape != "CURVE":
            layout.operator("fieldwalk.fit_zone_to_room", text="Fit to Room", icon="HOME")
        drawn = drawn_zones(context.scene).get(obj.session_uid)
        if drawn and len(drawn.zones) > 1:
            kind = "spheres" if shape == "CURVE" else "upright boxes"
            layout.label(text=f"Heard as {len(drawn.zones)} {kind}", icon="INFO")
        if drawn and drawn.peak < 0.995:
            draw_note(layout, f"Its Fade is so wide that it is never over {drawn.peak:.0%} loud")


class FIELDWALK_PT_speaker(SelectionPanel):
    bl_label = "Speaker"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and getattr(context.object, "type", "") == "SPEAKER"

    def draw(self, context: bpy.types.Context) -> None:
        layout, speaker = self.settings_layout(), context.object.data
        _draw_chosen_sound(layout, speaker)
        if not speaker.sound:
            return
        row = layout.row(align=True)
        row.prop(speaker, "volume", text="Gain", slider=True)
        row.prop(speaker, "muted", text="", icon=_mute_icon(speaker.muted))
        layout.prop(speaker.fieldwalk_speaker, "lowpass")
        layout.prop(speaker.fieldwalk_speaker, "own_range")
        col = layout.column(align=True)
        if speaker.fieldwalk_speaker.own_range:
            col.prop(speaker, "distance_reference", text="Full Within")
            col.prop(speaker, "distance_max", text="Silent Beyond")
        else:
            col.prop(speaker.sound.fieldwalk_sound, "min_distance")
            col.prop(speaker.sound.fieldwalk_sound, "max_distance")


class FIELDWALK_PT_volume_sounds(SelectionPanel):
    bl_label = "Volume Sounds"
    bl_order = SelectionPanel.bl_order + 1
    roles = ("volume",)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        for index, trigger in enumerate(context.object.fieldwalk_triggers):
            box = layout.box()
            _draw_chosen_sound(box, trigger)
            row = box.row(align=True)
            row.prop(trigger, "on")
            _remove_button(row, "triggers", index)
            box.prop(trigger, "at")
            box.prop(trigger, "once")
        layout.operator("fieldwalk.add_volume_sound", text="Add Sound", icon="ADD")


def _mute_icon(muted: bool) -> str:
    return "MUTE_IPO_OFF" if muted else "MUTE_IPO_ON"


class FIELDWALK_MT_add_zone(bpy.types.Menu):
    """Add a space inside which a sound loops"""

    bl_label = "Ambience Zone"

    def draw(self, context: bpy.types.Context) -> None:
        for shape, label, _, icon, _ in SHAPES:
            row = self.layout.row()
            row.enabled = shape != "MESH" or getattr(context.object, "type", "") == "MESH"
            added = row.operator("fieldwalk.add_zone", text=label, icon=icon)
            added.shape, added.sound = shape, _FIRST_SOUNDS.get(shape, "meadow")
        self.layout.separator()
        fit = self.layout.operator(
            "fieldwalk.fit_zone", text="Round Selection", icon="SHADING_BBOX"
        )
        fit.sound = "meadow"


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.separator()
    layout.menu(FIELDWALK_MT_add_zone.__name__, icon="SPHERE")
    _draw_room(layout, "Room at Cursor")
    _draw_speaker(layout)


def _draw_room(layout: bpy.types.UILayout, text: str) -> None:
    button = layout.operator("fieldwalk.fit_zone_to_room", text=text, icon="HOME")
    button.sound, button.is_new = "room", True


def _draw_speaker(layout: bpy.types.UILayout) -> None:
    layout.operator("fieldwalk.add_speaker", text="Speaker", icon="SPEAKER").sound = "chimes"


class FIELDWALK_PT_sound(SidebarPanel):
    bl_label = "Sound"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 40

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, audition = self.layout, context.scene.fieldwalk_audio, running_audition()
        row = button_grid(layout)
        row.menu(FIELDWALK_MT_add_zone.__name__, text="Zone")
        _draw_room(row, "Room")
        _draw_speaker(row)
        row = layout.row(align=True)
        row.prop(settings, "show_zones", toggle=True)
        row.prop(settings, "show_map", toggle=True)
        layout.operator("fieldwalk.audition", icon="PLAY_SOUND", depress=audition is not None)
        if not audition or not audition.mixer:
            return
        if audition.playback and not audition.playback.device:
            draw_note(layout, NO_DEVICE, "ERROR")
        for problem in audition.problems:
            draw_note(layout, str(problem), "ERROR")
        mix = sorted(authored_mix(audition.mixer.weights).items(), key=lambda item: -item[1])
        col = layout.column(align=True)
        for identifier, level in mix[:_MOST_METERS]:
            text = f"{audition.names.get(identifier, identifier)}  {level:.0%}"
            col.progress(text=text, factor=min(1.0, level), translate=False)
        if not mix:
            col.label(text="Outside every zone")


class _AudioPart(SidebarPanel):
    bl_parent_id = FIELDWALK_PT_sound.__name__
    bl_options = {"DEFAULT_CLOSED"}


class FIELDWALK_UL_sounds(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: Any,
        _data: Any,
        sound: Any,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        icon = "ERROR" if _file_fault(sound) else "PACKAGE" if sound.packed_file else "SOUND"
        row = layout.row(align=True)
        row.prop(sound, "name", text="", emboss=False, icon=icon)
        row.emboss = "NONE"
        draw_preview_button(row, sound)


class FIELDWALK_PT_sounds(_AudioPart):
    bl_label = "Library"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.settings_layout(), context.scene
        row = layout.row()
        row.template_list(
            "FIELDWALK_UL_sounds",
            "",
            bpy.data,
            "sounds",
            scene.fieldwalk_audio,
            "active_sound",
            rows=3,
        )
        col = row.column(align=True)
        col.operator("fieldwalk.add_sound", text="", icon="ADD")
        col.operator("fieldwalk.remove_sound", text="", icon="REMOVE")
        layout.operator_menu_enum("fieldwalk.add_ready_sound", "kind", icon="SOUND")
        if sound := active_sound(scene):
            _draw_file(layout, sound)
            _draw_sound_settings(layout, sound.fieldwalk_sound)


def _draw_file(layout: bpy.types.UILayout, sound: bpy.types.Sound) -> None:
    row = layout.row(align=True)
    if sound.packed_file:
        row.operator("sound.unpack", text="", icon="PACKAGE").id = sound.name
    else:
        row.operator("fieldwalk.pack_sound", text="", icon="UGLYPACKAGE")
    sub = row.row(align=True)
    sub.enabled = not sound.packed_file
    sub.prop(sound, "filepath", text="")
    if fault := _file_fault(sound):
        draw_note(layout, fault, "ERROR")
    else:
        header = sound_header(sound)
        channels = {1: "mono", 2: "stereo"}.get(header.channels, f"{header.channels} channels")
        layout.label(text=f"{header.seconds:.1f} s, {header.rate / 1000:g} kHz, {channels}")


def _draw_sound_settings(layout: bpy.types.UILayout, settings: Any) -> None:
    col = layout.column()
    col.prop(settings, "id")
    col.prop(settings, "bus", placeholder="Automatic")
    for name in ("gain", "loop", "positional"):
        col.prop(settings, name)
    if settings.positional:
        col.prop(settings, "falloff")
        sub = col.column(align=True)
        sub.active = settings.falloff != "NONE"
        sub.prop(settings, "min_distance")
        sub.prop(settings, "max_distance")
    col.prop(settings, "priority")
    draw_optional(col, settings, "max_voices", switch="limit_voices")
    col.column(align=True).prop(settings, "ducks")
    if settings.ducked_buses:
        col.prop(settings, "duck_amount")
        col.prop(settings, "duck_seconds")


class FIELDWALK_PT_buses(_AudioPart):
    bl_label = "Buses"

    def draw(self, context: bpy.types.Context) -> None:
        col = self.layout.column()
        for index, bus in enumerate(context.scene.fieldwalk_audio.buses):
            row = col.row(align=True)
            row.prop(bus, "name", text="")
            sub = row.row(align=True)
            sub.active = not bus.muted
            sub.prop(bus, "gain", text="")
            row.prop(bus, "muted", text="", icon=_mute_icon(bus.muted))
            _remove_button(row, "buses", index)
        col.operator("fieldwalk.add_bus", icon="ADD")


class FIELDWALK_PT_footsteps(_AudioPart):
    bl_label = "Footsteps"

    def draw(self, context: bpy.types.Context) -> None:
        for index, step in enumerate(context.scene.fieldwalk_audio.footsteps):
            col = self.layout.column(align=True)
            row = col.row(align=True)
            row.prop(step, "surface", text="")
            _remove_button(row, "footsteps", index)
            if step.surface == "MATERIAL":
                col.prop(step, "material", text="")
            _draw_chosen_sound(col, step)
        self.layout.operator("fieldwalk.add_footstep", icon="ADD")


class FIELDWALK_PT_occlusion(_AudioPart):
    bl_label = "Occlusion"

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.fieldwalk_audio, "use_occlusion", text="")

    def draw(self, context: bpy.types.Context) -> None:
        col, settings = self.settings_layout().column(), context.scene.fieldwalk_audio
        # An interior muffles by the low-pass too.
        others = ("gain", "distance", "tests", "interval") if settings.use_occlusion else ()
        for name in ("lowpass", *others):
            col.prop(settings, f"occlusion_{name}")


class FIELDWALK_PT_voices(_AudioPart):
    bl_label = "Voices"

    def draw(self, context: bpy.types.Context) -> None:
        col = self.settings_layout().column()
        col.prop(context.scene.fieldwalk_audio, "max_voices")
        col.prop(context.scene.fieldwalk_audio, "overflow")
