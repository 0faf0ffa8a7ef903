"""A scene's solids to the Level, and back."""
