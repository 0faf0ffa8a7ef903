"""Stretches of height in the cells of a grid, as intervals on one line of whole numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.ranges import ranges

type Ints = NDArray[np.int64]
type Flags = NDArray[np.bool_]

# A key is cell * COLUMN + a height in millimetres, so a neighbour's is a constant away.
COLUMN = 1 << 36
MM = 1000


@dataclass(frozen=True, eq=False)
class Spans:
    """In order, and apart. Each holds its start and not its end."""

    starts: Ints
    ends: Ints

    @staticmethod
    def joining(starts: Ints, ends: Ints, *, within: int = 0) -> "Spans":
        """Of intervals in any order. Those no further apart than `within` become one."""
        starts, ends = np.sort(starts), np.sort(ends)
        is_apart = starts[1:] > ends[:-1] + within
        edge = np.ones(min(len(starts), 1), bool)
        return Spans(starts[np.append(edge, is_apart)], ends[np.append(is_apart, edge)])

    def __len__(self) -> int:
        return len(self.starts)

    def __or__(self, other: "Spans") -> "Spans":
        return Spans.joining(np.append(self.starts, other.starts), np.append(self.ends, other.ends))

    def __and__(self, other: "Spans") -> "Spans":
        own, theirs = self.overlaps(other)
        starts = np.maximum(self.starts[own], other.starts[theirs])
        return Spans(starts, np.minimum(self.ends[own], other.ends[theirs]))

    def __invert__(self) -> "Spans":
        return Spans(np.append(-(1 << 62), self.ends), np.append(self.starts, 1 << 62))

    def __sub__(self, other: "Spans") -> "Spans":
        return self & ~other

    @property
    def cells(self) -> Ints:
        return self.starts // COLUMN

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def where(self, is_kept: Flags) -> "Spans":
        return Spans(self.starts[is_kept], self.ends[is_kept])

    def moved(self, cells: int) -> "Spans":
        return Spans(self.starts + cells * COLUMN, self.ends + cells * COLUMN)

    def overlaps(self, other: "Spans") -> tuple[Ints, Ints]:
        """Each pair that overlaps, as a row here and a row there."""
        first = np.searchsorted(other.ends, self.starts, "right")
        return ranges(first, np.searchsorted(other.starts, self.ends) - first)


def roots(parents: Ints) -> Ints:
    """Where following the rows that `parents` names ends."""
    while not np.array_equal(further := parents[parents], parents):
        parents = further
    return parents


def components(count: int, links: Ints) -> Ints:
    """For each node, the lowest that it is joined to."""
    labels = np.arange(count)
    while links.size:
        np.minimum.at(labels, links.max(axis=0), links.min(axis=0))
        labels = roots(labels)
        links = labels[links]
        links = links[:, links[0] != links[1]]
    return labels
