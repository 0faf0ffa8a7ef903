"""The level's lamps as glTF's punctual lights."""

import math
from collections.abc import Iterator

import numpy as np

from bake.gltf import Document, JsonObject
from bake.gltf.transforms import Transforms, quaternions
from engine_runtime.colour import hex_to_linear
from engine_runtime.errors import Problem
from engine_runtime.geometry.placement import world_matrices
from engine_runtime.level import Level
from engine_runtime.level.lighting import Lamp, Lighting, Sun
from engine_runtime.records import Floats, Point3, encode

LUMENS_PER_WATT = 683  # As Blender's own importer and exporter have it.
_LIGHTS = "KHR_lights_punctual"
_USUAL_CONE, _USUAL_BLEND = math.radians(45), 0.15
_FULL_SHARE = 0.25  # Of an area's cone, as a solid angle. The spot then gives as much light.


def scene_extras(lighting: Lighting) -> JsonObject:
    """What glTF has no words for."""
    stored = encode(lighting)
    keys = ("sky", "panorama", "haze", "colorManagement")
    extras = {key: stored[key] for key in keys if key in stored}
    return extras | ({"lumensPerWatt": LUMENS_PER_WATT} if lighting.color_management else {})


def sun_node(document: Document, lighting: Lighting, sun: Sun) -> JsonObject:
    """Lit by a sun and a sky alone, a level has Blender's strength there, as in release 1."""
    scale = LUMENS_PER_WATT if lighting.color_management else 1
    light = {"type": "directional", "intensity": max(0.0, sun.strength) * scale}
    rotation = quaternions(light_basis(sun.direction)[None])[0].round(8).tolist()
    return _node(document, "Sun", sun, light) | {"rotation": rotation}


def lamp_matrix(lamp: Lamp) -> Floats:
    return world_matrices(np.array([lamp.position]), light_basis(lamp.direction), np.eye(4))[0]


def lamp_node(document: Document, level: Level, lamp: Lamp, matrix: Floats) -> JsonObject:
    lumens = max(0.0, lamp.strength) * LUMENS_PER_WATT
    light: JsonObject = {"type": lamp.type, "intensity": lumens / (4 * math.pi)}
    if lamp.type == "sun":
        light = {"type": "directional", "intensity": lumens}
    elif lamp.type == "spot":
        outer = _half(lamp.angle or _USUAL_CONE)
        blend = _USUAL_BLEND if lamp.blend is None else lamp.blend
        light["spot"] = _cone(outer * (1 - blend), outer)
    elif lamp.type == "area":
        outer = _half(lamp.angle or math.pi)
        width = 1 - math.cos(outer)
        cone = _cone(math.acos(1 - _FULL_SHARE * width), outer)
        light = {"type": "spot", "intensity": lumens / (math.pi * width), "spot": cone}
    if lamp.range and lamp.range > 0 and lamp.type != "sun":
        light["range"] = lamp.range
    node = _node(document, level.name_of(lamp.id), lamp, light)
    return node | Transforms.of(matrix[None]).nodes()[0] | {"extras": encode(lamp)}


def area_problems(level: Level) -> Iterator[Problem]:
    if areas := [lamp.id for lamp in level.lighting.lamps if lamp.type == "area"]:
        cause = "glTF has no area lamps, so it is exported as a wide spot of the same power"
        cause += f". The same goes for {len(areas) - 1:,} more" * (len(areas) > 1)
        cure = "Make it a spot or a point lamp, to see in Blender what ships"
        yield Problem("warning", level.name_of(areas[0]), cause, cure, areas[0].partition(":")[0])


def light_basis(direction: Point3 | None) -> Floats:
    back = -np.array(direction or (0.0, 0.0, 0.0))  # A light shines along its -Z.
    back = back / length if (length := np.linalg.norm(back)) > 0 else np.array([0.0, 1.0, 0.0])
    right = np.cross((0, 1, 0) if abs(back[1]) < 0.999 else (0, 0, 1), back)
    right /= np.linalg.norm(right)
    return np.stack([right, np.cross(back, right), back], axis=1)


def _half(cone: float) -> float:
    return min(max(cone / 2, 0.001), 1.570796)


def _cone(inner: float, outer: float) -> JsonObject:
    inner = min(max(inner, 0), outer - 1e-4)  # glTF wants them apart.
    return {"innerConeAngle": round(inner, 6), "outerConeAngle": round(outer, 6)}


def _node(document: Document, name: str, source: Sun | Lamp, light: JsonObject) -> JsonObject:
    colour = [round(channel, 6) for channel in hex_to_linear(source.color)]
    lights = document.json.setdefault("extensions", {}).setdefault(_LIGHTS, {"lights": []})
    light["intensity"] = float(f"{light['intensity']:.7g}")
    lights["lights"].append({"name": name, "type": light["type"], "color": colour} | light)
    document.use_extension(_LIGHTS)
    return {"name": name, "extensions": {_LIGHTS: {"light": len(lights["lights"]) - 1}}}
