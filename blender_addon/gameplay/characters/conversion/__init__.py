"""Characters and places to the Level, and back."""
