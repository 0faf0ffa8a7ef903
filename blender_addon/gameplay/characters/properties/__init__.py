"""What characters and places store."""
