"""The text and shapes over the viewport in play."""
