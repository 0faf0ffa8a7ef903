"""The ground's height and colour at any point, by the engine's rules."""
