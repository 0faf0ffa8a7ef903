"""Operators for characters and places."""
