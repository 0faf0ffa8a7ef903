"""A small valley, made by code and authored through the add-on's own operators."""
