"""Tasks for a background Blender, which bakes with Cycles. They empty the open file."""
