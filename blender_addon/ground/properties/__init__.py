"""What the terrain, roads and regions store."""
