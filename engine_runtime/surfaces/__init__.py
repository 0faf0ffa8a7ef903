"""The drawn ground, roads and water, as triangles in tiles."""
