"""Keyframed things in a game."""
