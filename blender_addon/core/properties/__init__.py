"""Property groups, and their way to and from records."""
