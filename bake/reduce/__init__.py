"""The ways to make a lod, and the choice between them."""
