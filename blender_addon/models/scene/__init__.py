"""What objects draw, as Blender evaluates them."""
