"""What the game loop stores."""
