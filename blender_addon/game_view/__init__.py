"""What a feature needs in order to show its part of a game."""
