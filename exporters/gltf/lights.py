"""The level's lamps as glTF's punctual lights."""

from collections.abc import Iterator

from bake.gltf import Document, JsonObject
from bake.gltf.transforms import Transforms, quaternions
from engine_runtime.colour import hex_to_linear
from engine_runtime.errors import Problem
from engine_runtime.level import Level
from engine_runtime.level.lighting import Lamp, Lighting, Sun
from engine_runtime.records import Floats, encode
from exporters.light import beam_of, light_basis

LUMENS_PER_WATT = 683  # As Blender's own importer and exporter have it.
_LIGHTS = "KHR_lights_punctual"


def scene_extras(lighting: Lighting) -> JsonObject:
    """What glTF has no words for."""
    stored = encode(lighting)
    keys = ("sun", "sky", "panorama", "haze", "colorManagement", "shadowless")
    extras = {key: stored[key] for key in keys if key in stored}
    return extras | ({"lumensPerWatt": LUMENS_PER_WATT} if lighting.color_management else {})


def sun_node(document: Document, lighting: Lighting, sun: Sun) -> JsonObject:
    """Lit by a sun and a sky alone, a level has Blender's strength there, as in release 1."""
    scale = LUMENS_PER_WATT if lighting.color_management else 1
    light = {"type": "directional", "intensity": max(0.0, sun.strength) * scale}
    rotation = quaternions(light_basis(sun.direction)[None])[0].round(8).tolist()
    return _node(document, "Sun", sun, light) | {"rotation": rotation}


def lamp_node(document: Document, level: Level, lamp: Lamp, matrix: Floats) -> JsonObject:
    beam = beam_of(lamp)
    light: JsonObject = {"type": beam.type, "intensity": beam.intensity * LUMENS_PER_WATT}
    if beam.type == "spot":
        light["spot"] = _cone(beam.inner, beam.outer)
    if lamp.range and lamp.range > 0 and lamp.type != "sun":
        light["range"] = lamp.range
    node = _node(document, level.name_of(lamp.id), lamp, light)
    return node | Transforms.of(matrix[None]).nodes()[0] | {"extras": encode(lamp)}


def area_problems(level: Level) -> Iterator[Problem]:
    if areas := [lamp.id for lamp in level.lighting.lamps if lamp.type == "area"]:
        cause = "No target has area lamps, so it is exported as a wide spot of the same power"
        cause += f". The same goes for {len(areas) - 1:,} more" * (len(areas) > 1)
        cure = "Make it a spot or a point lamp, to see in Blender what ships"
        yield Problem("warning", level.name_of(areas[0]), cause, cure, areas[0].partition(":")[0])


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
