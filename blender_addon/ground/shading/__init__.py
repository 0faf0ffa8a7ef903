"""Layers and road surfaces: from the designer's materials to the shaders that draw them."""
