"""What the team has agreed that a level may cost."""

from engine_runtime.records import Record
from engine_runtime.records.validation import require_positive


class Budgets(Record):
    """A check warns of each that is exceeded. One that is absent is not checked."""

    view_triangles: int | None = None  # Of the instances, by their distance from a viewpoint.
    model_triangles: int | None = None
    instances: int | None = None
    texture_size: int | None = None  # Pixels along the longer side.
    megabytes: float | None = None  # Models, textures and sounds together.

    def __post_init__(self) -> None:
        names = "view_triangles", "model_triangles", "instances", "texture_size", "megabytes"
        require_positive(self, *names)
