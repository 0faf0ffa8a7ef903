"""A model's solid shape: what it is made of, and its triangles or boxes."""
