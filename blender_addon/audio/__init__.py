"""Ambience zones, speakers, one-shots, footsteps and the mix."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.core.watching import count_edit

from . import audition, conversion, gizmos, panels, preview
from .audition import stop_audition
from .device import close_device
from .library import store_sound_ids
from .operators import rooms, zones
from .operators import sounds as sound_operators
from .overlay.mix_map import draw_mix_map, forget_mix_map
from .overlay.outlines import draw_outlines, forget_outlines
from .preview import stop_preview
from .properties import sounds
from .properties import zones as zone_settings
from .properties.zones import ZoneProperties


def _stop() -> None:
    for end in (stop_audition, stop_preview, close_device, forget_outlines, forget_mix_map):
        end()


def _pointer(owner: type, name: str, settings: type) -> tuple[type, str, Any]:
    return owner, name, PointerProperty(type=settings)


FEATURE = Feature(
    classes=classes_in(
        sounds,
        zone_settings,
        sound_operators,
        zones,
        rooms,
        preview,
        audition,
        panels,
        gizmos,
    ),
    properties=(
        _pointer(bpy.types.Scene, "fieldwalk_audio", sounds.AudioProperties),
        _pointer(bpy.types.Sound, "fieldwalk_sound", sounds.SoundProperties),
        _pointer(bpy.types.Speaker, "fieldwalk_speaker", sounds.SpeakerProperties),
        _pointer(bpy.types.Object, "fieldwalk_zone", ZoneProperties),
        (
            bpy.types.Object,
            "fieldwalk_triggers",
            CollectionProperty(type=sounds.TriggerProperties),
        ),
    ),
    handlers=(("save_pre", store_sound_ids),),
    overlays=(draw_mix_map, draw_outlines),
    add_menu=panels.draw_add_menu,
    on_ground_change=lambda _scene: count_edit(),
    start_level=conversion.start,
    read=conversion.read,
    restore=conversion.restore,
    stop=_stop,
)
