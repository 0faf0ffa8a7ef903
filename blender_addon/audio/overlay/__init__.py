"""Sound, drawn in the viewport."""
