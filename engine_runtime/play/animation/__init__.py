"""The engine's animation graph: which clips play, at what weight and time."""
