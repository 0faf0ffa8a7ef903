"""A level on its way out of Blender, or into it: the check, export and import."""
