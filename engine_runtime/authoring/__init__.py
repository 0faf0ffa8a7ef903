"""What a designer authors on the ground, and its compilation to what the engine can express."""
