"""Every fault of an animation graph, by path and in the engine's order."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from engine_runtime.errors import InputError
from engine_runtime.javascript import is_finite, is_name
from engine_runtime.records import Json
from engine_runtime.records.codec import wrong_value

OPERATORS = (">", "<", ">=", "<=", "==", "!=")

_FIELDS_BY_KIND = {
    "clip": ("clip", "variants"),
    "blend1D": ("param", "points"),
    "blend2D": ("params", "points"),
}
_ABSENT = object()

type _Faults = Iterator[InputError]
type _FieldRule = Callable[[Any, str], _Faults]


def graph_faults(graph: Json) -> list[InputError]:
    """Any one of them rejects the whole graph."""
    return list(_graph(graph))


def _fault(value: Any, path: str, wanted: str) -> InputError:
    if value is _ABSENT:
        return InputError(path, "This key is missing", f"Add it, with {wanted}")
    return wrong_value(path, value, wanted)


def _expect(wanted: str, test: Callable[[Any], bool]) -> _FieldRule:
    def check(value: Any, path: str) -> _Faults:
        if not test(value):
            yield _fault(value, path, wanted)

    return check


_name = _expect("a name in quotes", is_name)
_text = _expect("text in quotes", lambda value: isinstance(value, str))
_flag = _expect("true or false", lambda value: isinstance(value, bool))
_number = _expect("a number", is_finite)
_seconds = _expect("a number from 0", lambda value: is_finite(value) and value >= 0)
_share = _expect("a number from 0 to 1", lambda value: is_finite(value) and 0 <= value <= 1)
_operator = _expect(f"one of {' '.join(OPERATORS)}", lambda value: value in OPERATORS)
_operand = _expect("a number, true or false", lambda it: isinstance(it, bool) or is_finite(it))


def _list_of(item: _FieldRule, *, is_pair: bool = False) -> _FieldRule:
    def check(value: Any, path: str) -> _Faults:
        if not isinstance(value, list):
            yield _fault(value, path, "a list of two" if is_pair else "a list")
            return
        if is_pair and len(value) != 2:
            yield InputError(path, f"The list has {len(value)} items", "Write two")
        for index, held in enumerate(value):
            yield from item(held, f"{path}[{index}]")

    return check


def _object(fields: dict[str, _FieldRule]) -> _FieldRule:
    """A key that ends in `?` is checked only if it is present."""

    def check(value: Any, path: str) -> _Faults:
        if not isinstance(value, dict):
            yield _fault(value, path, "an object")
            return
        for marked, field in fields.items():
            key = marked.removesuffix("?")
            if key in value or key == marked:
                yield from field(value.get(key, _ABSENT), f"{path}.{key}" if path else key)

    return check


_PLAYBACK = _object({"speed?": _number, "loop?": _flag, "rootMotion?": _flag})
_CONTENTS = {
    "clip": _object({"clip": _name, "variants?": _list_of(_name)}),
    "blend1D": _object(
        {"param": _name, "points": _list_of(_object({"clip": _name, "at": _number}))}
    ),
    "blend2D": _object(
        {
            "params": _list_of(_name, is_pair=True),
            "points": _list_of(_object({"clip": _name, "at": _list_of(_number, is_pair=True)})),
        }
    ),
}
_CONDITION = _object({"param": _name, "op": _operator, "value": _operand})
_EVENT = _object({"clip": _name, "name": _name, "atSec": _seconds})


def _graph(graph: Json) -> _Faults:
    ids: set[str] = set()

    def layers(value: Any, path: str) -> _Faults:
        if value == []:
            yield InputError(path, "There is no layer", "Add one")
        yield from _list_of(lambda layer, place: _layer(layer, place, ids))(value, path)

    return _object({"layers": layers, "events?": _list_of(_EVENT)})(graph, "")


def _layer(layer: Any, path: str, ids: set[str]) -> _Faults:
    if not isinstance(layer, dict):
        yield _fault(layer, path, "an object")
        return
    states, entry = layer.get("states"), layer.get("entry")

    def unique(value: Any, place: str) -> _Faults:
        yield from _name(value, place)
        if is_name(value):
            if value in ids:
                yield InputError(place, f'Another layer is called "{value}"', "Rename one")
            ids.add(value)

    def state_name(value: Any, place: str) -> _Faults:
        yield from _name(value, place)
        if is_name(value) and isinstance(states, dict) and value not in states:
            known = ", ".join(list(states)[:8]) or "none"
            cure = f"Add it, or name one that the layer has ({known})"
            yield InputError(place, f'There is no state "{value}"', cure)

    def origin(value: Any, place: str) -> _Faults:
        if value != "*":
            yield from state_name(value, place)

    yield from _object({"id": unique, "entry": _name, "states": _states})(layer, path)
    if is_name(entry):
        yield from state_name(entry, f"{path}.entry")
    transition = {
        "from": origin,
        "to": state_name,
        "trigger?": _name,
        "duration?": _seconds,
        "exitTime?": _number,
        "when?": _list_of(_CONDITION),
    }
    rest = {"weight?": _share, "additive?": _flag, "mask?": _list_of(_text)}
    yield from _object(rest | {"transitions": _list_of(_object(transition))})(layer, path)


def _states(states: Any, path: str) -> _Faults:
    if not isinstance(states, dict):
        yield _fault(states, path, "an object of states by name")
        return
    for name, state in states.items():
        is_plain = re.fullmatch("[A-Za-z_$][A-Za-z0-9_$]*", name)
        place = f"{path}.{name}" if is_plain else f"{path}[{json.dumps(name, ensure_ascii=False)}]"
        if not is_name(name):
            yield InputError(place, "The state's name is blank", "Name it")
        yield from _state(state, place)


def _state(state: Any, path: str) -> _Faults:
    if not isinstance(state, dict):
        yield _fault(state, path, "an object")
        return
    kind = state.get("kind", _ABSENT)
    if not isinstance(kind, str) or kind not in _CONTENTS:
        yield _fault(kind, f"{path}.kind", '"clip", "blend1D" or "blend2D"')
        return
    yield from _PLAYBACK(state, path)
    for key in ("clip", "variants", "param", "params", "points"):
        if key in state and key not in _FIELDS_BY_KIND[kind]:
            cause = f'A state of the kind "{kind}" has no {key}'
            yield InputError(f"{path}.{key}", cause, "Remove it, or change the kind")
    yield from _CONTENTS[kind](state, path)
