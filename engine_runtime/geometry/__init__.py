"""Lines, triangles and transforms that know nothing of levels."""
