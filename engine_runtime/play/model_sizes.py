"""How big the models of cars, pickups and targets are. Each stands on the middle of its base."""

from engine_runtime.geometry.placement import model_matrix
from engine_runtime.level import Level
from engine_runtime.records import Point3


def model_size(level: Level, model_id: str | None) -> Point3 | None:
    """None if the model is unknown or was never measured."""
    model = level.models.get(model_id or "")
    if model is None or model.dims is None:
        return None
    scale, (low, high) = abs(float(model_matrix(model)[0, 0])), model.dims.corners
    x, y, z = ((end - start) * scale for start, end in zip(low, high, strict=True))
    return x, y, z
