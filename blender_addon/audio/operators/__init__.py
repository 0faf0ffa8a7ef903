"""Operators for sounds and zones."""
