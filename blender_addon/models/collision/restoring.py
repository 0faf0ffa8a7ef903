"""An imported level's collision, as settings and objects."""

import math

from ...core.restoring import Restoring


def restore(restoring: Restoring) -> None:
    settings, stored = restoring.scene.fieldwalk_collision, restoring.level.mesh_collision
    settings.kind = "MESHES" if stored else "BOXES"
    if stored:
        settings.slope_limit = math.radians(stored.slope_limit)
