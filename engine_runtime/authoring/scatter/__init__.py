"""Fieldwalk's own scatter: a rule that places instances tile by tile."""
