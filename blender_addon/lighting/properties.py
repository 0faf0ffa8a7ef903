"""What lights a level, and its haze."""

import bpy

from blender_addon.core.properties.makers import choice, colour, length, switch
from blender_addon.core.properties.mirror import Mirror
from engine_runtime.colour import hex_to_srgb
from engine_runtime.level.lighting import Haze, Sky

PANEL = "Light and Haze"
OWN, SUN_AND_SKY = "SCENE", "SUN_AND_SKY"


class LightingProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Haze
    absent_at_zero = ("distance",)

    source: choice(
        "Lit By",
        "What lights the level in play and in its export",
        (
            (OWN, "The Scene's Own", "Its lamps, World, probes, volumes and colour management"),
            (SUN_AND_SKY, "Sun and Sky", "Its strongest sun and the colours of its sky alone"),
        ),
    )
    enabled: switch("Haze", "Fade what is far away, which also hides where drawing ends", False)
    distance: length("Distance", "Where the haze hides everything. Zero is the draw distance")
    use_color: switch("Own Colour", "Fade into one colour, and not into the sky")
    color: colour("Colour", "Of the haze", default=hex_to_srgb(Sky.horizon))


def lighting_of(scene: bpy.types.Scene) -> LightingProperties:
    return scene.fieldwalk_lighting


def has_own_lights(scene: bpy.types.Scene) -> bool:
    return bool(lighting_of(scene).source == OWN)


def choose_sun_and_sky_unless_chosen(scene: bpy.types.Scene) -> None:
    """Release 1 had no other light, and always had haze."""
    settings = lighting_of(scene)
    if not settings.is_property_set("source"):
        settings.source = SUN_AND_SKY
    if not settings.is_property_set("enabled"):
        settings.enabled = True
