"""The mixer in a game."""
