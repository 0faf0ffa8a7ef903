"""The base class of stored data, and the types that its fields may have."""

import dataclasses
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Self, dataclass_transform, get_type_hints

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Matches:
    """Restricts text, inside `Annotated`."""

    pattern: str
    description: str


type Json = Any
type Point2 = tuple[float, float]
type Point3 = tuple[float, float, float]
type Colour = Annotated[str, Matches("^#[0-9a-fA-F]{6}$", 'a colour such as "#7f8b50"')]
type Floats = NDArray[np.float64]  # As a field, a flat list of numbers.


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False)(cls)


class Record(_Frozen):
    """Subclasses are frozen, keyword-only dataclasses, stored under camelCase keys.

    `None` means absent. A `__post_init__` may raise InputError with a key as its place.
    """

    extra: dict[str, Json] = field(default_factory=dict, repr=False)  # Keys we do not know.

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and all(
            _same(getattr(self, item.name), getattr(other, item.name))
            for item in dataclasses.fields(self)
        )

    def __hash__(self) -> int:
        held = (getattr(self, item.name) for item in dataclasses.fields(self))
        return hash(tuple(item for item in held if isinstance(item, Hashable)))


class Table(ABC):
    """Rows kept as arrays, for data too numerous to be one record each."""

    row_type: type[Record]  # Describes a row in the schema.

    @classmethod
    @abstractmethod
    def from_rows(cls, rows: Json, path: str) -> Self: ...

    @abstractmethod
    def to_rows(self) -> list[Json]: ...

    @abstractmethod
    def __len__(self) -> int: ...


@dataclass(frozen=True)
class StoredField:
    name: str
    key: str
    type: Any
    required: bool


_FIELDS: dict[type[Record], tuple[StoredField, ...]] = {}


def stored_fields(record_type: type[Record]) -> tuple[StoredField, ...]:
    if record_type not in _FIELDS:
        _FIELDS[record_type] = tuple(_stored_fields(record_type))
    return _FIELDS[record_type]


def _stored_fields(record_type: type[Record]) -> Iterator[StoredField]:
    hints = get_type_hints(record_type, include_extras=True)
    for item in dataclasses.fields(record_type):
        if item.name != "extra":
            key = re.sub("_(.)", lambda match: match[1].upper(), item.name.rstrip("_"))
            required = item.default is item.default_factory is dataclasses.MISSING
            yield StoredField(item.name, key, hints[item.name], required)


def _same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)
