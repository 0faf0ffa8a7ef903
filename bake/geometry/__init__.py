"""Meshes as arrays, and questions about them."""
