"""Model files as Blender meshes, for play and previews."""
