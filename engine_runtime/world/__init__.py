"""Ground, colour, roads, scatter and levels of detail."""
