"""The sky, the haze, the tone mapping, the sun and the lamps."""

import math
import re
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from engine_runtime.colour import hex_to_linear, linear_to_srgb
from engine_runtime.errors import Problem
from engine_runtime.level.lighting import ColourManagement, Lamp, Lighting, Panorama, Sun
from exporters.light import (
    Beam,
    beam_of,
    exposure_factor,
    haze_distance,
    lamp_matrix,
    light_basis,
    sky_overhead,
)

from .movers import MoverNodes
from .project import FOLDER, Project
from .text_scene import ROOT, Literal, TextScene, colour, metadata, numbers, transform

TONE_MAPS = {"Standard": 0, "Filmic": 2, "ACES 1.3": 3, "ACES 2.0": 3, "AgX": 4}
# Godot's depth fog is an S-curve. So stretched, it is nearest to play's haze.
HAZE_END, _HAZE_CURVE = 1.2, 1.6
_SKY_BACKGROUND, _DEPTH_FOG = 2, 1
_FAINTEST = 0.01  # Watts for each square metre. EEVEE ends a lamp's light there too.
_USUAL_REACH = 3.0  # Metres from a lamp to what it lights.
_WIDEST_SUN = 2.0  # Degrees. Under a wider one, Godot's ground shadows itself.
_WIDEST_SPOT = 80.0  # Degrees from its axis. Godot's shadows fail in a wider one.
_EXR_PACKING = re.compile(rb"compression\0compression\0\x01\0\0\0([^\0-\4])")  # Beyond PIZ.


def add_lighting(scene: TextScene, project: Project, movers: MoverNodes) -> None:
    lighting = project.given.world.lighting
    dome = scene.resource("Sky", sky_material=_sky(scene, project, lighting))
    settings = {"background_mode": _SKY_BACKGROUND, "sky": dome} | _view(lighting) | _haze(lighting)
    world = scene.resource("Environment", **settings)
    scene.add(ROOT, "Sky", "WorldEnvironment", {"environment": world})
    if sun := lighting.sun:
        own = {"transform": transform((0, 0, 0), light_basis(sun.direction))}
        own |= _sun(sun, sun.strength) | _for_compatibility(scene, project, sun)
        scene.add(ROOT, "Sun", "DirectionalLight3D", own)
    for lamp in lighting.lamps:
        parent, place = movers.place(lamp.id, lamp_matrix(lamp), "Lamps")
        (kind, light), name = _lamp(lamp), project.given.level.name_of(lamp.id)
        light |= _for_compatibility(scene, project, lamp)
        scene.add(parent, name, kind, place | light | metadata(id=lamp.id), ["lamps"])


def _sky(scene: TextScene, project: Project, lighting: Lighting) -> Literal:
    sky, panorama = lighting.sky, project.given.level.lighting.panorama
    own: dict[str, Any] = {"zenith": colour(sky.zenith), "horizon": colour(sky.horizon)}
    own["strength"] = sky.strength
    if panorama and (path := _add_panorama(project, panorama)):
        own = {"panorama": scene.file("Texture2D", path), "has_panorama": True}
        own |= {"is_linear": path.endswith((".hdr", ".exr")), "turn": panorama.rotation_y}
        own["strength"] = panorama.strength
    return project.material(scene, "sky.gdshader", own)


def _add_panorama(project: Project, panorama: Panorama) -> str | None:
    given, suffix = project.given, PurePosixPath(panorama.url).suffix
    content, convert = given.assets.read(panorama.url), given.tools.as_radiance
    if suffix == ".exr" and _EXR_PACKING.search(packed := content):
        kept = given.tools.build_cache.get(
            "HDRI", panorama.url, lambda: convert and convert(packed)
        )
        if not kept:
            cause = "Godot cannot unpack this HDRI, so it draws a plain sky"
            cure = "Save it as Radiance HDR, or as OpenEXR with the ZIP codec"
            given.warnings.append(Problem("warning", "World", cause, cure))
            return None
        content, suffix = kept, ".hdr"
    settings = {"detect_3d/compress_to": 0}
    return project.add_imported(f"{FOLDER}/sky{suffix}", content, "texture", {}, settings)


def _view(lighting: Lighting) -> dict[str, Any]:
    view = lighting.color_management or ColourManagement()
    mode = TONE_MAPS.get(view.view_transform, 0)
    return {
        "tonemap_mode": mode,
        "tonemap_exposure": exposure_factor(view),
        "tonemap_white": 6.0 if mode else None,
    }


def _haze(lighting: Lighting) -> dict[str, Any]:
    if (distance := haze_distance(lighting)) is None:
        return {}
    own = lighting.haze and lighting.haze.color
    return {
        "fog_enabled": True,
        "fog_mode": _DEPTH_FOG,
        "fog_light_color": colour(own or lighting.sky.horizon),
        "fog_light_energy": 1.0 if own else lighting.sky.strength,
        "fog_density": 1.0,
        "fog_aerial_perspective": 0.0 if own else 1.0,
        "fog_sky_affect": 0.0,
        "fog_depth_curve": _HAZE_CURVE,
        "fog_depth_begin": 0.0,
        "fog_depth_end": round(distance * HAZE_END, 3),
    }


def _sun(source: Sun | Lamp, strength: float) -> dict[str, Any]:
    width = min(round(math.degrees(source.angle), 3), _WIDEST_SUN) if source.angle else None
    return _light(source, strength) | {
        "light_angular_distance": width,
        "directional_shadow_max_distance": 200.0,
    }


def _light(source: Sun | Lamp, intensity: float) -> dict[str, Any]:
    return {
        "light_color": colour(source.color),
        "light_energy": round(max(0.0, intensity) / math.pi, 6),  # Godot's 1 is Blender's π.
        "shadow_enabled": source.shadows,
    }


def _lamp(lamp: Lamp) -> tuple[str, dict[str, Any]]:
    beam = beam_of(lamp)
    if beam.type == "directional":
        return "DirectionalLight3D", _sun(lamp, beam.intensity)
    reach = round(lamp.range or max(1, math.sqrt(beam.intensity / _FAINTEST)), 3)
    own = _light(lamp, beam.intensity) | {"light_size": lamp.radius}
    if beam.type == "point":
        return "OmniLight3D", own | {"omni_range": reach, "omni_attenuation": 2.0}
    return "SpotLight3D", own | {"spot_range": reach, "spot_attenuation": 2.0} | _cone(lamp, beam)


def _cone(lamp: Lamp, beam: Beam) -> dict[str, Any]:
    """Godot fades a spot by a power of the way to its rim. This one gives as much light."""
    fading = (1 - beam.inner / beam.outer if lamp.type == "spot" else 0.85) / 2
    fading = min(max(fading, 0.01), 0.5)
    angle = min(math.degrees(beam.outer), _WIDEST_SPOT)
    return {
        "spot_angle": round(angle, 3),
        "spot_angle_attenuation": round(fading / (1 - fading), 4),
    }


def _for_compatibility(scene: TextScene, project: Project, source: Sun | Lamp) -> dict[str, Any]:
    """The colour that lights level ground rightly, if it is added to the sky's light in sRGB."""
    if not source.shadows:
        return {}
    if isinstance(source, Sun) or source.type == "sun":
        falling = max(source.strength, 0) * max(0.3, light_basis(source.direction)[1, 2])
    else:
        falling = beam_of(source).intensity / _USUAL_REACH**2
    own, sky = np.array(hex_to_linear(source.color)), project.given.world.lighting.sky
    direct, ambient = own * falling / math.pi + 1e-9, sky_overhead(sky) * max(sky.strength, 0)
    share = ((ambient + direct) ** (1 / 2.2) - ambient ** (1 / 2.2)) ** 2.2 / direct
    dimmed = numbers("Color", [*linear_to_srgb(own * share).round(4), 1])
    return {"script": project.script(scene, "light.gd"), "color_in_compatibility": dimmed}
