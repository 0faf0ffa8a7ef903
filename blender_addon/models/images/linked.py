"""Gives linked images absolute paths for the length of an export.

Blender's glTF exporter looks for a linked image's relative path beside the wrong file.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy

from .sources import image_path


@contextmanager
def absolute_linked_images() -> Iterator[None]:
    """Otherwise it would take a file of the same name that lies beside the open .blend."""
    with ExitStack() as undo:
        for image in bpy.data.images:
            if image.library and image.filepath_raw.startswith("//"):
                undo.callback(setattr, image, "filepath_raw", image.filepath_raw)
                image.filepath_raw = str(image_path(image))
        yield
