"""Every placed prop, as columns."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Json, Point3, Record, Table, decode
from engine_runtime.records.codec import wrong_value

_IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


class Placement(Record):
    """A model point p is drawn at position + basis · p. The basis is written row by row."""

    id: str
    model: str
    position: Point3
    basis: tuple[float, float, float, float, float, float, float, float, float] = _IDENTITY


@dataclass(frozen=True, eq=False)
class Placements(Table):
    """An id is the authored object's, or `<that>/<n>` for one of the instances it makes."""

    ids: tuple[str, ...]
    models: tuple[str, ...]
    positions: Floats  # (n, 3)
    bases: Floats  # (n, 3, 3): turn and scale, and any mirror or shear.
    extras: tuple[tuple[str, Json], ...] = ()  # Keys we do not know, by id.

    row_type = Placement

    @classmethod
    def empty(cls) -> Self:
        return cls((), (), np.empty((0, 3)), np.empty((0, 3, 3)))

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: "Placements") -> "Placements":
        return Placements(
            self.ids + other.ids,
            self.models + other.models,
            np.concatenate([self.positions, other.positions]),
            np.concatenate([self.bases, other.bases]),
            self.extras + other.extras,
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Placements)
            and (self.ids, self.models, self.extras) == (other.ids, other.models, other.extras)
            and np.array_equal(self.positions, other.positions)
            and np.array_equal(self.bases, other.bases)
        )

    def row(self, index: int) -> dict[str, Json]:
        """As a `Placement` in JSON, without its extras."""
        position, basis = self.positions[index].tolist(), self.bases[index].ravel().tolist()
        return {
            "id": self.ids[index],
            "model": self.models[index],
            "position": position,
            "basis": basis,
        }

    def are_within(self, limit: float) -> NDArray[np.bool_]:
        """Whether each has no larger number in its transform."""
        numbers = np.hstack([self.positions, self.bases.reshape(-1, 9)])
        return (np.abs(numbers) <= limit).all(axis=1)

    def without(self, ids: Container[str]) -> "Placements":
        return self.where([identifier not in ids for identifier in self.ids])

    def where(self, is_kept: list[bool]) -> "Placements":
        ids, mask = tuple(compress(self.ids, is_kept)), np.array(is_kept, dtype=bool)
        models = tuple(compress(self.models, is_kept))
        return Placements(ids, models, self.positions[mask], self.bases[mask], self.extras)

    def rows_by_model(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, model in enumerate(self.models):
            rows.setdefault(model, []).append(row)
        return rows

    @classmethod
    def from_rows(cls, rows: Json, path: str) -> Self:
        if not isinstance(rows, list):
            raise wrong_value(path, rows, "a list")
        placed = [decode(Placement, row, f"{path}[{index}]") for index, row in enumerate(rows)]
        seen: set[str] = set()
        for index, item in enumerate(placed):
            if item.id in seen:
                cause = f'Another placement has the id "{item.id}"'
                raise InputError(f"{path}[{index}].id", cause, "Give each its own", "duplicate")
            seen.add(item.id)
        return cls(
            tuple(item.id for item in placed),
            tuple(item.model for item in placed),
            np.array([item.position for item in placed]).reshape(-1, 3),
            np.array([item.basis for item in placed]).reshape(-1, 3, 3),
            tuple((item.id, item.extra) for item in placed if item.extra),
        )

    def to_rows(self) -> list[Json]:
        extras = dict(self.extras)
        columns = self.ids, self.models, self.positions.tolist(), self.bases.reshape(-1, 9).tolist()
        return [
            {"id": identifier, "model": model, "position": position}
            | ({} if tuple(basis) == _IDENTITY else {"basis": basis})
            | extras.get(identifier, {})
            for identifier, model, position, basis in zip(*columns, strict=True)
        ]
