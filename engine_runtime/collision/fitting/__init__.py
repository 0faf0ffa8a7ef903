"""Compiles a level's solid meshes into the upright boxes that the engine's walker knows."""

from .level import fit_boxes

__all__ = ["fit_boxes"]
