"""Compiles a level's solid meshes into the upright boxes that the engine's walker knows."""

from .level import fit_boxes, shared_warning
from .model import jump_height

__all__ = ["fit_boxes", "jump_height", "shared_warning"]
