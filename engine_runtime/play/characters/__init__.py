"""Characters in play: what they want, where they walk and what their graphs are fed."""
