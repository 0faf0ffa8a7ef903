"""Author a game level in Blender, bake its levels of detail, and play it."""
