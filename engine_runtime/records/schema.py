"""A JSON Schema from a record's annotations."""

import inspect
from types import NoneType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin

from .base import Floats, Json, Record, Table, stored_fields
from .codec import alternatives

_SCALARS: dict[Any, Json] = {
    Any: {},
    NoneType: {"type": "null"},
    float: {"type": "number"},
    int: {"type": "integer"},
    str: {"type": "string"},
    bool: {"type": "boolean"},
    Floats: {"type": "array", "items": {"type": "number"}},
}


def json_schema(root: type[Record]) -> Json:
    definitions: dict[type[Record], Json] = {}
    _describe(root, definitions)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **definitions.pop(root),
        "$defs": {_name(kind): definitions[kind] for kind in sorted(definitions, key=_name)},
    }


def _name(record_type: type[Record]) -> str:
    return f"{record_type.__module__.rpartition('.')[2]}.{record_type.__name__}"


def _describe(hint: Any, definitions: dict[type[Record], Json], *, is_field: bool = False) -> Json:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _SCALARS:
        return _SCALARS[hint]
    if isinstance(hint, TypeAliasType):
        return _describe(hint.__value__, definitions)
    if origin is Annotated:
        return {"type": "string", "pattern": arguments[1].pattern}
    if origin is Literal:
        return {"enum": list(arguments)}
    if members := alternatives(hint):
        # A field that is None is left out, so only a list's items are ever null.
        options = [_describe(kind, definitions) for kind in (members if is_field else arguments)]
        return options[0] if len(options) == 1 else {"anyOf": options}
    if origin is tuple and arguments[-1] is ...:
        return {"type": "array", "items": _describe(arguments[0], definitions)}
    if origin is tuple:
        items = [_describe(item, definitions) for item in arguments]
        return {"type": "array", "prefixItems": items, "minItems": len(items), "items": False}
    if origin is dict:
        return {"type": "object", "additionalProperties": _describe(arguments[1], definitions)}
    if issubclass(hint, Table):
        return {"type": "array", "items": _describe(hint.row_type, definitions)}
    if hint not in definitions:
        definitions[hint] = {}
        definitions[hint] = _describe_record(hint, definitions)
    return {"$ref": f"#/$defs/{_name(hint)}"}


def _describe_record(record_type: type[Record], definitions: dict[type[Record], Json]) -> Json:
    fields = stored_fields(record_type)
    summary = inspect.cleandoc(record_type.__doc__ or "").partition("\n")[0]
    is_generated = summary.startswith(f"{record_type.__name__}(")
    return ({} if is_generated else {"description": summary}) | {
        "type": "object",
        "properties": {f.key: _describe(f.type, definitions, is_field=True) for f in fields},
        "required": [item.key for item in fields if item.required],
    }
