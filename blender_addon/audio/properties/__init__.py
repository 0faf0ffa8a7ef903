"""What the scene stores about sound."""
