"""Fills the document's scatter polygons with exactly the instances that the engine places."""

from .fill import MAX_DRAWN, Scattered, fill_region, scatter_document
from .masks import document_clearings
from .settings import SCATTER, ScatterSettings, Species, scatter_paths

__all__ = [
    "MAX_DRAWN",
    "SCATTER",
    "ScatterSettings",
    "Scattered",
    "Species",
    "document_clearings",
    "fill_region",
    "scatter_document",
    "scatter_paths",
]
