"""Roads as the engine's descriptors, with their materials and without its own dressing."""

from collections.abc import Iterator
from dataclasses import replace

from engine_runtime.level import Level
from engine_runtime.level.paving import Paving
from engine_runtime.records import Json, encode


def road_configs(level: Level) -> Iterator[Json]:
    paving = None
    for road in level.environment.roads:
        paving = paving if road.is_step else road.paving
        config = encode(replace(road, paving=None, is_step=None)) | {"cornerRadius": 0, "wear": 0}
        if road.sidewalk:
            config["sidewalk"]["slabs"] = False
        materials = _materials(level, paving, config) if paving else {}
        # With no surface named, the engine lays its own asphalt.
        config |= {} if "road" in materials else {"surface": False}
        yield config | ({"materials": materials} if materials else {})


def _materials(level: Level, paving: Paving, config: Json) -> Json:
    """One that has no texture becomes a colour in the config."""
    looks, materials = level.road_looks or {}, {}
    bands = (
        ("road", paving.surface, paving.layout.size, config),
        ("sidewalk", paving.sidewalk, paving.sidewalk_size, config["sidewalk"]),
        ("curb", paving.kerb, paving.sidewalk_size, None),
    )
    for name, key, size, coloured in bands:
        if not (look := looks.get(key or "")):
            continue
        if coloured:
            coloured["color"] = look.color
        if look.color_height:
            pictures = {"color": look.color_height, "normal": look.normal_roughness}
            materials[name] = {
                "maps": {kind: it.url for kind, it in pictures.items() if it},
                "repeat": size,
            }
    return materials
