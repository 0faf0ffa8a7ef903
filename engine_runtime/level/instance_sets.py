"""The many instances that one object makes: a scatter's, or those of Geometry Nodes."""

from dataclasses import field

from engine_runtime.errors import InputError
from engine_runtime.records import Json, Record
from engine_runtime.records.validation import require_positive, require_range

MOST_INLINE = 10_000  # An object that makes more has them in tiles, and not among the placements.
MAX_TILES = 50_000  # Of a level.
MAX_IN_A_TILE = 100_000
MAX_SPECIES = 10_000


class SetSpecies(Record):
    model: str
    draw_distance: float | None = None  # They thin out from half of it on.
    max_scale: float | None = None  # No axis of any of its instances is longer.

    def __post_init__(self) -> None:
        require_positive(self, "draw_distance")


class InstanceTile(Record):
    """A file of instances, whose origins all lie in the box."""

    url: str
    box: tuple[float, float, float, float]  # The least x and z, then the greatest.
    count: int | None = None  # Known once the file has been made.

    def __post_init__(self) -> None:
        require_range(self, 0, MAX_IN_A_TILE, "count")
        if self.box[0] > self.box[2] or self.box[1] > self.box[3]:
            raise InputError("box", "The box is inside out", "Write the least x and z first")


class InstanceSet(Record):
    """Its instances are those in its tiles, and the placements whose ids are `<id>/...`."""

    id: str
    species: tuple[SetSpecies, ...]
    is_scatter: bool | None = None
    meta: dict[str, Json] = field(default_factory=dict)
    tiles: tuple[InstanceTile, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < len(self.species) <= MAX_SPECIES:
            cause = f"There are {len(self.species):,} species"
            raise InputError("species", cause, f"Use from 1 to {MAX_SPECIES:,}")
