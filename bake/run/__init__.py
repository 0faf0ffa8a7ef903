"""Running a bake, from its job to its files."""
