"""Roads and rivers, from a course to what the ground is made of."""
