"""Merges the equal images and materials that models bring into one document."""

import json

from bake.gltf import Document, JsonObject
from bake.gltf.references import references
from exporters.models import image_content


def share_equal_materials(document: Document) -> None:
    for kind in ("images", "samplers", "textures", "materials"):  # Each refers to those before it.
        numbers: dict[str, int] = {}
        renumbered: list[int] = []
        kept: list[JsonObject] = []
        for index, item in enumerate(document.items(kind)):
            key = image_content(document, index).digest if kind == "images" else json.dumps(item)
            if key not in numbers:
                numbers[key] = len(kept)
                kept.append(item)
            renumbered.append(numbers[key])
        for container, slot in references(document.json, kind):
            container[slot] = renumbered[container[slot]]
        document.json[kind] = kept
