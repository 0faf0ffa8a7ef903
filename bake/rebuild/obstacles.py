"""Why a model cannot be rebuilt without losing something that it does."""

from bake.gltf.references import values
from bake.source.model import SourceModel

from .bodies import Body

_MOST_BODIES = 64
MOST_PLACED = 3_000_000  # Triangles that are pictured with every instance in its place.


def obstacle(model: SourceModel, bodies: list[Body]) -> str | None:
    content = model.document.json
    if "KHR_materials_variants" in content.get("extensionsUsed", ()):
        return "one atlas cannot hold the model's material variants"
    targets = str(values(content, "animations.*.channels.*.target"))
    if "/materials/" in targets or "/meshes/" in targets:
        return "a clip changes one of the model's materials or meshes"
    if len(bodies) > _MOST_BODIES:
        return f"{len(bodies)} parts must stay separate, and the limit is {_MOST_BODIES}"
    if model.copies.max() > 1 and (drawn := model.drawn(model.source)) > MOST_PLACED:
        return f"its instances draw {drawn:,} triangles, and the limit is {MOST_PLACED:,}"
    if not model.source.areas().any():
        return "its triangles have no area"
    return None
