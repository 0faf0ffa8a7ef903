"""Lods that are made anew, with one material and one baked atlas."""
