"""What the player does besides walking."""
