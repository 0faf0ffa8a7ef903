"""All that a program may rely on. Running this module records it in surface.json."""

import dataclasses
import inspect
import json
from pathlib import Path

import bpy

import fieldwalk
from fieldwalk.cli import main

RECORD = Path(__file__).with_name("surface.json")
LAST_LINE = "fieldwalk.play_script(keyword: frames=None)"


def surface():
    """One line for each promise, so that adding one changes no other."""
    fieldwalk.enable_addon()
    return sorted({*python_api(), *commands(), *operators(), *stored_properties()})


def python_api():
    for name in fieldwalk.__all__:
        item = getattr(fieldwalk, name)
        yield f"fieldwalk.{name}"
        if dataclasses.is_dataclass(item):
            yield from (f"fieldwalk.{name}.{field.name}" for field in dataclasses.fields(item))
        elif inspect.isfunction(item):
            for place, given in enumerate(inspect.signature(item).parameters.values()):
                how = "keyword" if given.kind is given.KEYWORD_ONLY else place
                default = "" if given.default is given.empty else f"={given.default!r}"
                yield f"fieldwalk.{name}({how}: {given.name}{default})"


def commands():
    for name in main.list_commands(None):
        for parameter in main.get_command(None, name).params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                yield f"fieldwalk {name} {flag}"
                choices = getattr(parameter.type, "choices", ())
                yield from (f"fieldwalk {name} {flag} {choice}" for choice in choices)


def operators():
    for name in dir(bpy.ops.fieldwalk):
        yield f"bpy.ops.fieldwalk.{name}"
        for item in getattr(bpy.ops.fieldwalk, name).get_rna_type().properties:
            if item.is_runtime:
                yield from described(f"bpy.ops.fieldwalk.{name}", item)


def stored_properties():
    for owner in (bpy.types.WindowManager, *bpy.types.ID.__subclasses__()):
        for item in owner.bl_rna.properties:
            if item.identifier.startswith("fieldwalk"):
                yield from described(owner.__name__, item)


def described(owner, item):
    """A .blend stores an enum's number, and nothing at all for a value left at its default."""
    name, group = f"{owner}.{item.identifier}", getattr(item, "fixed_type", None)
    if group and group.base and group.base.identifier == "PropertyGroup":
        yield f"{name}: {item.type}"
        for inner in group.properties:
            if inner.is_runtime and inner.identifier != "name":  # Every group has that one.
                yield from described(name, inner)
    elif item.type == "ENUM":
        yield f"{name}: ENUM"
        yield from (f"{name}: {choice.identifier} = {choice.value}" for choice in item.enum_items)
    elif item.type in ("POINTER", "COLLECTION", "STRING"):
        yield f"{name}: {item.type}"
    else:
        default = item.default_array if item.is_array else [item.default]
        yield f"{name}: {item.type} = {' '.join(f'{value:.4g}' for value in default)}"


if __name__ == "__main__":
    # The last line has no comma, so it stays last: no recorded line is ever changed.
    lines = sorted(surface(), key=lambda line: line == LAST_LINE)
    RECORD.write_text(json.dumps(lines, indent=0) + "\n", encoding="utf-8")
