"""Markers and volumes to the Level, and back."""
