"""How far a lod is from its source."""
