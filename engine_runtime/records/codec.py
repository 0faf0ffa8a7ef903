"""Parsed JSON to records and back, driven by the fields' annotations."""

import functools
import json
import re
from collections.abc import Callable, Mapping, Sized
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

import numpy as np

from engine_runtime.errors import InputError

from .base import Floats, Json, Record, Table, stored_fields

type _Decoder = Callable[[Json, str], Any]

_PLAIN = {float, int, str, bool, NoneType}


def decode[T](wanted: type[T], value: Json, path: str = "$") -> T:
    """Build `wanted` from parsed JSON, or raise InputError naming the path of the fault."""
    return _decoder(wanted)(value, path)  # type: ignore[arg-type]


def encode(value: Any) -> Json:
    """Plain JSON data. Absent fields and empty optional lists are left out."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Record):
        known = {}
        for item in stored_fields(type(value)):
            held = getattr(value, item.name)
            is_empty = isinstance(held, Sized) and not isinstance(held, str) and len(held) == 0
            # An empty list is kept where its default is not empty, or it would come back as that.
            is_empty = is_empty and not getattr(type(value), item.name, None)
            if held is not None and (item.required or not is_empty):
                plain = encode(held)
                known[item.key] = _floated(plain) if _holds_floats(item.type) else plain
        return known | {key: held for key, held in value.extra.items() if key not in known}
    if isinstance(value, tuple | list):
        return list(value if set(map(type, value)) <= _PLAIN else map(encode, value))
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, Table):
        return value.to_rows()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value


@functools.cache
def _holds_floats(hint: Any) -> bool:
    """Whether `decode` makes a float of every number in it."""
    if isinstance(hint, TypeAliasType):
        return _holds_floats(hint.__value__)
    inner = [part for part in get_args(hint) if part is not ...]
    if get_origin(hint) is tuple or alternatives(hint):
        numeric = [part for part in inner if part not in (str, bool, NoneType)]
        return bool(numeric) and all(map(_holds_floats, numeric))
    return hint is float or (get_origin(hint) is dict and _holds_floats(inner[1]))


def _floated(plain: Json) -> Json:
    """So that 128 is written as it will be after reading it back: 128.0."""
    if isinstance(plain, list):
        return list(map(_floated, plain))
    if isinstance(plain, dict):
        return {key: _floated(item) for key, item in plain.items()}
    return float(plain) if type(plain) is int else plain


def wrong_value(path: str, value: Json, wanted: str) -> InputError:
    containers: dict[type, str] = {list: "a list", dict: "an object"}
    found = containers.get(type(value)) or json.dumps(value)[:40]
    return InputError(path, f"Found {found}", f"Write {wanted}", "type")


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The members of a union, without None. Empty for any other type."""
    if get_origin(hint) not in (Union, UnionType):
        return ()
    return tuple(member for member in get_args(hint) if member is not NoneType)


@functools.cache
def _decoder(hint: Any) -> _Decoder:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _SCALARS:
        return _SCALARS[hint]
    if isinstance(hint, TypeAliasType):
        return _decoder(hint.__value__)
    if origin is Annotated:
        return functools.partial(_matching, arguments[1])
    if origin is Literal:
        return functools.partial(_literal, arguments)
    if members := alternatives(hint):
        return functools.partial(_union, members, NoneType in arguments)
    if origin is tuple:
        return functools.partial(_tuple, arguments)
    if origin is dict:
        return functools.partial(_mapping, arguments[1])
    return hint.from_rows if issubclass(hint, Table) else functools.partial(_record, hint)


def _number(value: Json, path: str) -> float:
    if type(value) not in (int, float):
        raise wrong_value(path, value, "a number")
    return float(value)


def _integer(value: Json, path: str) -> int:
    if type(value) not in (int, float) or not float(value).is_integer():
        raise wrong_value(path, value, "a whole number")
    return int(value)


def _exactly(kind: type, wanted: str, value: Json, path: str) -> Any:
    if type(value) is not kind:
        raise wrong_value(path, value, wanted)
    return value


def _floats(value: Json, path: str) -> Floats:
    if not set(map(type, _exactly(list, "a list of numbers", value, path))) <= {int, float}:
        _tuple((float, ...), value, path)
    return np.array(value, dtype=np.float64)


_SCALARS: dict[Any, _Decoder] = {
    Any: lambda value, _path: value,
    float: _number,
    int: _integer,
    str: functools.partial(_exactly, str, "text in quotes"),
    bool: functools.partial(_exactly, bool, "true or false"),
    Floats: _floats,
}


def _matching(rule: Any, value: Json, path: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(rule.pattern, value):
        raise wrong_value(path, value, rule.description)
    return value


def _literal(choices: tuple[Any, ...], value: Json, path: str) -> Any:
    if not any(type(choice) is type(value) and choice == value for choice in choices):
        raise wrong_value(path, value, " or ".join(map(json.dumps, choices)))
    return value


def _tuple(items: tuple[Any, ...], value: Json, path: str) -> tuple[Any, ...]:
    _exactly(list, "a list", value, path)
    if items[-1] is ...:
        items = items[:1] * len(value)
    elif len(value) != len(items):
        raise InputError(path, f"The list has {len(value)} items", f"Write {len(items)}", "type")
    return tuple(
        _decoder(items[index])(item, f"{path}[{index}]") for index, item in enumerate(value)
    )


def _mapping(item_type: Any, value: Json, path: str) -> dict[str, Any]:
    _exactly(dict, "an object", value, path)
    return {key: _decoder(item_type)(item, f"{path}.{key}") for key, item in value.items()}


def _union(members: tuple[Any, ...], optional: bool, value: Json, path: str) -> Any:
    if value is None and optional:
        return None
    failures = []
    for member in members:
        try:
            return _decoder(member)(value, path)
        except InputError as error:
            failures.append((_likeness(member, value, error, path), error))
    best, meant = max(failures, key=lambda failure: failure[0])
    if meant.code in ("tag", "type"):
        place = meant.place
        rivals = (error for likeness, error in failures if likeness == best or meant.code == "tag")
        cures = [
            error.cure.removeprefix("Write ") for error in rivals if error.place == meant.place
        ]
        cure = f"Write {' or '.join(dict.fromkeys(cures))}"
        meant = InputError(place, meant.cause, cure, "type")
    raise meant


def _likeness(member: Any, value: Json, error: InputError, path: str) -> tuple[bool, bool, int]:
    """Highest for the member that the writer meant: by its tag, its kind of JSON, then its keys."""
    is_record = isinstance(member, type) and issubclass(member, Record) and isinstance(value, dict)
    keys = sum(item.key in value for item in stored_fields(member)) if is_record else 0
    is_its_kind = is_record or (get_origin(member) is tuple and isinstance(value, list))
    return error.code != "tag", is_its_kind or error.place != path, keys


def _record(record_type: type[Record], value: Json, path: str) -> Record:
    unknown = dict(_exactly(dict, "an object", value, path))
    arguments = {}
    for index, item in enumerate(stored_fields(record_type)):
        place = f"{path}.{item.key}"
        held = unknown.pop(item.key, None)
        try:
            if held is not None:
                arguments[item.name] = _decoder(item.type)(held, place)
            elif item.required:
                if item.key in value:
                    raise InputError(place, "Found null", "Give it a value", "missing")
                raise InputError(place, "This key is missing", "Add it", "missing")
        except InputError as error:
            if index == 0 and get_origin(item.type) is Literal and held is not None:
                error.code = "tag"  # A first field of fixed values tells a union's members apart.
            raise
    try:
        return record_type(extra=unknown, **arguments)
    except InputError as error:
        place = f"{path}.{error.place}" if error.place else path
        raise InputError(place, error.cause, error.cure, error.code) from None
