"""The lamps, the sky, the haze, and how light becomes the colours of the screen."""

from typing import Literal

from engine_runtime.records import Colour, Point2, Point3, Record

MAX_LAMPS = 4096


class Sun(Record):
    direction: Point3  # The unit vector along which the light travels.
    color: Colour = "#ffffff"
    strength: float = 3.0  # Blender's: watts per square metre.
    shadows: bool = True
    angle: float | None = None  # How wide it is seen, which softens its shadows.


class Lamp(Record):
    """Any light but the strongest sun that stands still. Angles are in radians."""

    id: str
    type: Literal["point", "spot", "area", "sun"]
    position: Point3
    direction: Point3 | None = None  # Without it, it shines down.
    color: Colour = "#ffffff"
    strength: float = 10.0  # Blender's: watts, or for a sun watts per square metre.
    shadows: bool = True
    radius: float | None = None
    range: float | None = None
    angle: float | None = None  # A spot's whole cone, an area's spread, or a sun's width.
    blend: float | None = None  # The share of a spot's cone over which it fades.
    size: Point2 | None = None  # Of an area: along `across`, and the other way.
    across: Point3 | None = None
    round: bool | None = None


class Sky(Record):
    zenith: Colour = "#4a86d4"
    horizon: Colour = "#cfe0ec"
    strength: float = 1.0


class Panorama(Record):
    """An equirectangular picture, in place of the sky's colours. Unturned, its middle faces +X."""

    url: str
    strength: float = 1.0
    rotation_y: float = 0.0


class Haze(Record):
    enabled: bool = True
    distance: float | None = None  # Where it hides all. At most the draw distance.
    color: Colour | None = None  # Without it, that of the sky behind.


class ColourManagement(Record):
    """In Blender's words."""

    view_transform: str = "Standard"
    look: str = "None"
    exposure: float = 0.0
    gamma: float = 1.0


class Lighting(Record):
    sun: Sun | None = None
    sky: Sky = Sky()
    lamps: tuple[Lamp, ...] = ()
    shadowless: tuple[str, ...] = ()  # Models that cast no shadow, as a lamp's shade may not.
    panorama: Panorama | None = None
    haze: Haze | None = None  # Without it, there is the default haze.
    # Only a level that is lit by a sun and a sky alone, as those of version 1 were, has none.
    color_management: ColourManagement | None = None


AFTERNOON = Sun(direction=(0.48, -0.6, -0.64), color="#fff1dc", strength=4.0)
