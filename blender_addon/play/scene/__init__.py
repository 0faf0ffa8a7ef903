"""A game as a Blender scene."""
