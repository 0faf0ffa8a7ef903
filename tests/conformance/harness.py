"""Finds vector files and the adapters that translate their cases into calls."""

import importlib
import json
import math
import os
from enum import Enum
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
_NON_FINITE = {"inf": math.inf, "-inf": -math.inf, "nan": math.nan}
_adapters = {}


class Missing(Enum):
    """The parts of the engine's rules that Fieldwalk does not implement, as docs/rules.md has them.

    An adapter gives one in place of a value that is then not compared, or of a case's whole
    result, which skips the case.
    """

    OBJECT_STORE = "The object store"
    SETTINGS = "Typed settings"
    ANALOG = "Analog sticks"
    KEY_TURNING = "Turning by keys"
    VARIABLE_RATE = "A variable tick rate"
    OVERRIDES = "Overrides of a graphics tier"
    EFFECTS = "A tier's other effects"
    CHUNKS = "Scatter's chunks"
    FORGETTING = "Clearing and counting ids"
    CASTERS = "The count of shadow casters"


def rule(*names, tolerance=1e-9):
    """Register `adapter(input) -> result` for the vector files of these rules.

    `tolerance` is the specification's factor, or a function from a case's input to it.
    """

    def register(adapter):
        _adapters.update(dict.fromkeys(names, (adapter, tolerance)))
        return adapter

    return register


def adapters():
    for module in sorted((HERE / "rules").glob("*.py")):
        importlib.import_module(f"tests.conformance.rules.{module.stem}")
    return _adapters


def vector_files():
    folder = Path(os.environ.get("FIELDWALK_VECTORS") or HERE / "vectors")
    files = sorted(folder.glob("*.json"))
    assert files, f"FIELDWALK_VECTORS: there is no vector file in {folder}"
    return {file.stem: json.loads(file.read_bytes()) for file in files}


def with_numbers(value):
    """Replace the texts that stand for the numbers which JSON lacks."""
    if isinstance(value, dict):
        return {key: with_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_numbers(item) for item in value]
    return _NON_FINITE.get(value, value) if isinstance(value, str) else value


def differences(got, want, tolerance, path="$"):
    if isinstance(got, Missing):
        return
    if isinstance(got, np.ndarray | np.generic):
        got = got.tolist()
    if isinstance(want, dict) and isinstance(got, dict) and got.keys() == want.keys():
        for key in want:
            yield from differences(got[key], want[key], tolerance, f"{path}.{key}")
    elif isinstance(want, list) and isinstance(got, list | tuple) and len(got) == len(want):
        for index, item in enumerate(want):
            yield from differences(got[index], item, tolerance, f"{path}[{index}]")
    elif not _agrees(got, want, tolerance):
        yield f"{path}: got {got!r:.300}, want {want!r:.300}"


def _agrees(got, want, tolerance):
    if type(got) not in (int, float):
        return type(got) is type(want) and got == want
    want = with_numbers(want)
    if type(want) not in (int, float):
        return False
    if not math.isfinite(want):
        return got == want or (math.isnan(got) and math.isnan(want))
    if type(got) is type(want) is int:
        return got == want
    return abs(got - want) <= tolerance * max(1, abs(want))
