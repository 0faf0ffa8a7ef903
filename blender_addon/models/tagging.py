"""Makes Blender report a setting that a script changes, as it does one changed in a panel."""

from typing import Any

import bpy

from blender_addon.core.properties.makers import on_change


def _tag(group: Any, _context: bpy.types.Context) -> None:
    group.id_data.update_tag()


# A decorator for a property group, so that previews and panels follow scripts too.
reporting_changes = on_change(_tag)
