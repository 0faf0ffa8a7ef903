"""Frozen dataclasses that read and write themselves as JSON, with errors by path."""

from .base import Colour, Floats, Json, Point2, Point3, Record, Table
from .codec import decode, encode

__all__ = ["Colour", "Floats", "Json", "Point2", "Point3", "Record", "Table", "decode", "encode"]
