"""The game loop in the sidebar."""
