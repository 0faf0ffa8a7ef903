"""The two walk controllers: for boxes, and for meshes."""
