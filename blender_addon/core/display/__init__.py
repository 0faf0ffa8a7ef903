"""Data-blocks that the add-on makes for display."""
