"""The sun and the sky."""

from engine_runtime.records import Colour, Point3, Record


class Sun(Record):
    direction: Point3  # The unit vector along which the light travels.
    color: Colour = "#ffffff"
    strength: float = 3.0  # Blender's: watts per square metre.
    shadows: bool = True


class Sky(Record):
    zenith: Colour = "#4a86d4"
    horizon: Colour = "#cfe0ec"
    strength: float = 1.0


class Lighting(Record):
    sun: Sun | None = None
    sky: Sky = Sky()


AFTERNOON = Sun(direction=(0.48, -0.6, -0.64), color="#fff1dc", strength=4.0)
