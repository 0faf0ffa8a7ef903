"""A `Level` and its baked models to a folder, for each target."""
