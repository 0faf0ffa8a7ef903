"""The model that is baked: out of its document, and back into a copy."""
