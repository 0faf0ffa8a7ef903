"""The level folder on disk."""
