"""Models as GLB files: exported, baked and cached."""
