"""How much detail is drawn, and how often things are updated, by distance."""
