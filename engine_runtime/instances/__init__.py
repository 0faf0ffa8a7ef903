"""What stands in a level, and where."""
