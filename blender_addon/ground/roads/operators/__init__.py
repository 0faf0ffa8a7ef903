"""Operators that add roads."""
