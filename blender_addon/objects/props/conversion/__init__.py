"""Props to the Level, and back."""
