"""Stepping a level: the runner, the walker and play scripts."""
