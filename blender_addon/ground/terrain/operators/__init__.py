"""Operators that shape the terrain."""
