"""The sky, the fog, the lights and the tone mapping, in the engine's config."""

import math
from collections.abc import Sequence

import numpy as np

from engine_runtime.colour import hex_to_linear, linear_to_hex
from engine_runtime.level.lighting import ColourManagement, Lamp, Lighting, Sky, Sun
from engine_runtime.records import Json, Point3
from exporters.light import (
    DRAW_DISTANCE,
    beam_of,
    exposure_factor,
    haze_distance,
    light_basis,
    sky_overhead,
)

TONE_MAPS = {"Standard": "linear", "AgX": "agx", "ACES 1.3": "aces", "ACES 2.0": "aces"}
MOST_LAMPS, MOST_WITH_SHADOWS = 32, 4  # Each costs every pixel, and each shadow a texture unit.
_FOG = 0.25, 1.2  # Where an S-curve starts and ends that is nearest to play's haze.
_NO_FOG = 1e6
_SUN_AWAY = 100


def sky_config(lighting: Lighting) -> Json:
    sky, haze = lighting.sky, lighting.haze
    horizon, zenith = (_shown(it, sky) for it in (sky.horizon, sky.zenith))
    near, far = (round((haze_distance(lighting) or _NO_FOG) * it, 3) for it in _FOG)
    config = {"horizonColor": horizon, "zenithColor": zenith, "radius": 0.95 * DRAW_DISTANCE}
    config |= {"fog": {"color": (haze and haze.color) or horizon, "near": near, "far": far}}
    config |= {"hazeStrength": 0, "cloudiness": 0, "sunGlowStrength": 0}
    if sun := lighting.sun:
        x, y, z = light_basis(sun.direction)[:, 2]
        angles = {"azimuth": math.atan2(x, -z), "elevation": math.asin(y)}
        config["sun"] = {name: round(math.degrees(it), 3) for name, it in angles.items()}
    return config


def rendering_config(lighting: Lighting, start: Point3) -> Json:
    """The look "flat" has none of the engine's own light, but cannot light by a picture either."""
    view, sky = lighting.color_management or ColourManagement(), lighting.sky
    exposure = exposure_factor(view)
    after = {"toneMapping": TONE_MAPS.get(view.view_transform, "linear"), "exposure": exposure}
    lights = _lights(lighting, start)
    config = {
        "lighting": lights,
        "postProcessing": after | dict.fromkeys(("bloom", "ao", "grade"), False),
    }
    if it := lighting.panorama:
        source = {
            "kind": "hdri",
            "url": it.url,
            "rotation": it.rotation_y,
            "intensity": it.strength,
        }
        return config | {"environmentSource": source}
    lights["hemisphere"] = {
        "skyColor": linear_to_hex(sky_overhead(sky).tolist()),
        "groundColor": sky.horizon,
        "intensity": round(math.pi * max(sky.strength, 0), 5),
    }
    return config | {"look": "flat"}


def placed_lamps(lighting: Lighting, start: Point3) -> list[Lamp]:
    """All but suns, those that are brightest at the start first."""

    def dimness(lamp: Lamp) -> float:
        return -beam_of(lamp).intensity / (1 + math.dist(lamp.position, start) ** 2)

    return sorted((it for it in lighting.lamps if it.type != "sun"), key=dimness)


def _lights(lighting: Lighting, start: Point3) -> Json:
    suns: Sequence[Sun | Lamp | None] = [
        lighting.sun,
        *(it for it in lighting.lamps if it.type == "sun"),
    ]
    lights: Json = {"directional": [_directional(it) for it in suns if it], "point": [], "spot": []}
    lamps, shadows = placed_lamps(lighting, start)[:MOST_LAMPS], 0
    for lamp in lamps:
        beam, shadows = beam_of(lamp), shadows + lamp.shadows
        own = {
            "position": lamp.position,
            "color": lamp.color,
            "intensity": round(beam.intensity, 5),
        }
        own |= {
            "distance": lamp.range or 0,
            "castShadow": lamp.shadows and shadows <= MOST_WITH_SHADOWS,
        }
        if beam.type == "spot":
            own["target"] = (lamp.position - light_basis(lamp.direction)[:, 2]).round(5).tolist()
            own |= {
                "angle": round(beam.outer, 6),
                "penumbra": round(1 - beam.inner / beam.outer, 5),
            }
        lights[beam.type].append(own)
    return lights | {"maxDynamicLights": len(lamps)}


def _directional(sun: Sun | Lamp) -> Json:
    return {
        "position": ((_SUN_AWAY * light_basis(sun.direction)[:, 2]).round(4) + 0.0).tolist(),
        "color": sun.color,
        "intensity": max(sun.strength, 0),
        "castShadow": sun.shadows,
        "shadowMapSize": 2048,
        "cascades": 3,
    }


def _shown(colour: str, sky: Sky) -> str:
    return linear_to_hex(np.multiply(hex_to_linear(colour), sky.strength).tolist())
