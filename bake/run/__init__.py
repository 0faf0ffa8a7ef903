"""Running bakes: one, many, or in another process."""
