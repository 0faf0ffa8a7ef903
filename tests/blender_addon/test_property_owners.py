"""A feature reaches another's Blender properties by an accessor, which import-linter can see."""

import ast
import sys
from pathlib import Path

import pytest

import blender_addon
from blender_addon.features import FEATURES

ROOT = Path(blender_addon.__file__).parent
# Names built at run time, which no search finds: the file, and why it needs no accessor.
BUILT_NAMES = {
    "gameplay/stand_in_objects.py": "it takes only groups that derive from its own Actor",
}


def owners():
    """By property: the feature's folder that declares its group, or else that registers it."""
    registering = {
        id(module.FEATURE): module
        for name, module in list(sys.modules.items())
        if name.startswith("blender_addon.") and hasattr(module, "FEATURE")
    }
    found = {}
    for feature in FEATURES:
        for _, name, definition in feature.properties:
            group = definition.keywords.get("type")
            module = sys.modules[group.__module__] if group else registering[id(feature)]
            folder = Path(module.__file__).parent
            found[name] = folder.parent if folder.name == "properties" else folder
    del found["fieldwalk"]  # The role, the id and the data version are everyone's.
    return found


def foreign_reads(path, source, folders):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr=name):
                pass
            case ast.Constant(str(name)) if path.name != "__init__.py":  # That registers them.
                pass
            case ast.Call(ast.Name("getattr"), [_, ast.JoinedStr([ast.Constant(start), *_]), *_]):
                if start == "fieldwalk_" and path.relative_to(ROOT).as_posix() not in BUILT_NAMES:
                    yield f"{path}:{node.lineno} builds a property's name"
                continue
            case _:
                continue
        if name in folders and not path.is_relative_to(folders[name]):
            yield f"{path}:{node.lineno} reads {name}; use an accessor from {folders[name]}"


def test_no_feature_reads_the_properties_of_another_directly():
    folders = owners()
    sources = {path: path.read_text(encoding="utf-8") for path in ROOT.rglob("*.py")}
    assert [it for path in sources for it in foreign_reads(path, sources[path], folders)] == []


@pytest.mark.parametrize(
    "source",
    ["obj.fieldwalk_road", "getattr(obj, 'fieldwalk_road')", "getattr(obj, f'fieldwalk_{role}')"],
)
def test_each_way_of_reading_one_is_noticed(source):
    assert len(list(foreign_reads(ROOT / "audio" / "zones.py", source, owners()))) == 1
