"""The scene's meshes as the level's models, and back."""
