"""The terrain and all that shapes it: read together, previewed together."""
