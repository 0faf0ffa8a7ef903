"""No target drops a field of the Level in silence.

Each optional field is taken out of a level that has them all. That must change the target's own
files or its warnings, unless a warning already names the part of level.json that holds the field.
A required field goes with its record.
"""

import re
from contextlib import suppress
from functools import cache, reduce
from operator import getitem
from typing import Literal, TypeAliasType, get_args, get_origin

import pytest

from engine_runtime.level import Level
from engine_runtime.records import Record
from engine_runtime.records.base import stored_fields
from engine_runtime.records.walk import records_in
from exporters.assets import gather_assets
from exporters.bundle import Bundle
from exporters.checks import input_problems
from exporters.export import export_level
from exporters.export_input import ExportInput
from exporters.gltf.level import level_glb
from exporters.options import GltfOptions, Tools
from exporters.registry import GLTF, TARGETS
from tests.support.levels.everything import everything, everything_s_files
from tests.support.levels.small_levels import loaded

pytestmark = pytest.mark.slow

FILES = everything_s_files()
GROUND = ("environment", "rivers", "groundLayers", "roadLooks")
GROUNDS = [{"ground": False, "layers": False}, {"ground": False}, {"layers": False}, {}]
AS_DATA = ("traffic", "characters", "gameLoop")
# Fields that others rule out or hide, and so are put in instead.
RIVALS = {
    "Terrain.cellSize": {"cellSize": 2, "segments": None},
    "Haze.enabled": {"enabled": False},
    "Movement.collideObjects": {"collideObjects": False},
    "Movement.maxClimbGrade": {"maxClimbGrade": 0.2},
}
# Play does nothing with these, so an engine has nothing to match.
NOT_PLAYED = {
    *("Level.authoring", "Level.relief", "Level.budgets", "InstanceSet.isScatter"),  # For Blender.
    *("Terrain.detail", "Sculpt.surfaces"),  # jgengine's own, which it gets back.
    # Made by an export, or by reading a file.
    *("Audio.fittedZones", "MeshCollision.fitted", "GroundLayers.weights", "InstanceTile.count"),
    *("SetSpecies.maxScale", "Sculpt.url", "SceneDocument.terrain"),
}
AREA_LAMPS = dict.fromkeys(("Lamp.size", "Lamp.across", "Lamp.round"), "No target has area lamps")
# The words of a warning that stands for a field without naming its place in level.json.
WARNED = {
    "gltf": {},
    "godot": AREA_LAMPS | {"GroundLayer.surface": "tells only water, ground and props apart"},
    "jgengine": AREA_LAMPS
    | {"Lamp.radius": "no radius", "SetSpecies.drawDistance": "no draw distance"}
    | dict.fromkeys(("Layout.start", "Layout.backwards", "Paving.rank"), "draws roads its own way"),
}
NOT_NEEDED = {
    "gltf": set(),
    "godot": {
        "Movement.turnSpeed",
        "Dims.maxY",
    },  # The player has no model, and meshes have bounds.
    "jgengine": {"CollisionMesh.convex"},  # All is boxes.
}


def optional_fields(hint=Level):
    """As "Record.key"."""
    if isinstance(hint, TypeAliasType):
        return optional_fields(hint.__value__)
    if not (isinstance(hint, type) and issubclass(hint, Record)):
        return set().union(*map(optional_fields, get_args(hint)))
    found = set()
    for item in stored_fields(hint):
        name = f"{hint.__name__}.{item.key}"
        if name not in NOT_PLAYED and item.key not in AS_DATA:
            is_tag = get_origin(item.type) is Literal and len(get_args(item.type)) == 1
            found |= optional_fields(item.type) | (set() if item.required or is_tag else {name})
    return found


def exported(data, target, tools):
    """The digests of the target's own files, and its warnings."""
    level, bundle = target.compile(loaded(data, FILES)), Bundle()
    given = ExportInput(level.level, level.assets, tools)
    problems = list(input_problems(given, level.problems, target))
    if any(it.severity == "error" for it in problems):  # Other fields refer to what is missing.
        return None, problems
    final = gather_assets(given, bundle, lambda *_: None, compress=False, playable=target.playable)
    if target is GLTF:
        options = GltfOptions(instancing=True, lods=True, collision=True)
        bundle.add_entry("level.glb", level_glb(final, options, bundle, lambda *_: None))
    target.add_files(final, bundle)
    return {path: bundle.digests[path] for path in bundle.entries}, problems + given.warnings


@cache
def places():
    """By the name of a record's class, the keys that lead to each."""
    found = {}
    for keys, record in records_in(loaded(everything()).level):
        found.setdefault(type(record).__name__, []).append(keys)
    return found


def without(name, data):
    kind, key = name.split(".")
    for keys in places().get(kind, ()):
        with suppress(LookupError):  # A lesser ground lacks it.
            holder = reduce(getitem, keys, data)
            holder.pop(key, None)
            holder |= RIVALS.get(name, {})
    return data


def is_heeded(name, target, whole):
    """The least ground is tried first, since ground takes longest to build."""
    kind, key = name.split(".")
    for parts in GROUNDS:
        if (changed := without(name, everything(**parts))) == (data := everything(**parts)):
            continue
        tools, (files, warnings) = whole(**parts)
        cures = (it.cure.partition("level.json's ")[2] for it in warnings)
        named = tuple(part for cure in cures for part in re.split(", | and ", cure) if part)
        if all(".".join(map(str, (*keys, key))).startswith(named) for keys in places()[kind]):
            return True
        if words := WARNED[target.name].get(name):
            return any(words in it.cause for it in warnings)
        is_same_ground = all(changed.get(it) == data.get(it) for it in GROUND)
        if exported(changed, target, tools if is_same_ground else Tools()) != (files, warnings):
            return True
    return False


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_each_field_is_exported_or_reported(target):
    @cache
    def whole(**parts):
        made = exported(everything(**parts), target, tools := Tools())
        assert made[0] and exported(everything(**parts), target, tools) == made
        return tools, made

    names = optional_fields() - NOT_NEEDED[target.name]
    dropped = [name for name in sorted(names) if not is_heeded(name, target, whole)]
    assert not dropped, f"Export or report these, and set them in `everything`: {' '.join(dropped)}"
    assert target.name == "jgengine" or not is_heeded("Terrain.detail", target, whole)


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_gameplay_goes_whole_into_the_scene_or_is_left_to_the_game(target, tmp_path):
    data = everything(ground=False, layers=False)
    things = [data[key] for key in AS_DATA]
    things += [item for part in things for items in part.values() for item in items]
    for number, thing in enumerate(things):
        thing["later"] = f"field {number} "
    report = export_level(loaded(data, FILES), tmp_path, target)
    scene = tmp_path / ("level.glb" if target is GLTF else "level.tscn")
    if target.name == "jgengine":
        assert set(AS_DATA) <= {it.cure.split()[-1] for it in report.warnings}
    else:
        assert all(it["later"].encode() in scene.read_bytes() for it in things)
