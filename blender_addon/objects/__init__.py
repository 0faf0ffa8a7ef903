"""What stands on the ground."""
