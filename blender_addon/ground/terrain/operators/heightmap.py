"""The operator that opens a heightmap."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props

from blender_addon.core.space import Space
from blender_addon.ground.current import current_landscape
from blender_addon.ground.heightmaps import CHOOSE, Heightmap, layout_of, read_heightmap
from blender_addon.ground.properties.terrain import DEFAULT_WHITE, RAW_SETTINGS, raw_setting
from blender_addon.models.images.sources import image_path
from engine_runtime.errors import InputError
from engine_runtime.ground.grid import Grid
from engine_runtime.level.environment import MAX_GRID_NODES

from .shaping import SettingsOperator


class FIELDWALK_OT_open_heightmap(SettingsOperator):
    """Shape the terrain by a PNG, EXR, TIFF or RAW file, or read its file again"""

    bl_idname = "fieldwalk.open_heightmap"
    bl_label = "Open Heightmap"

    filepath: props.StringProperty(name="File", subtype="FILE_PATH")
    filter_glob: props.StringProperty(
        default="*.png;*.exr;*.tif;*.tiff;*.r16;*.r32;*.raw;*.hgt", options={"HIDDEN"}
    )
    width: raw_setting("width", options={"SKIP_SAVE"})
    samples: raw_setting("samples", options={"SKIP_SAVE"})
    byte_order: raw_setting("byte_order", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        path, settings = Path(bpy.path.abspath(self.filepath)), context.scene.fieldwalk_terrain
        if not path.is_file():
            raise InputError(str(path), "There is no such file", CHOOSE)
        earlier = settings.heightmap
        is_again = bool(earlier) and image_path(earlier).resolve() == path.resolve()
        try:
            is_reused = is_again and _is_only_its_file(earlier)
            image = earlier if is_reused else bpy.data.images.load(self.filepath)
        except RuntimeError:
            raise InputError(str(path), "The file cannot be read", CHOOSE) from None
        image.colorspace_settings.is_data = True
        image.reload()
        stated = {name: getattr(self, name) for name in RAW_SETTINGS}
        if is_again:
            kept = (name for name in stated if not self.properties.is_property_set(name))
            stated |= {name: getattr(settings, f"heightmap_{name}") for name in list(kept)}
        try:
            heightmap = read_heightmap(image, layout_of(**stated), whole_metres=True)
        except InputError as error:
            if not is_reused:
                bpy.data.images.remove(image)
            raise error.within(path) from None
        _set_range(settings, heightmap, Space.of(context.scene), is_again=is_again)
        for name, value in stated.items():
            setattr(settings, f"heightmap_{name}", value)
        settings.heightmap, settings.shape = image, "HEIGHTMAP"
        if heightmap.in_metres:
            settings.heightmap_span = heightmap.values.min(), heightmap.values.max()
        for cause, cure in heightmap.warnings:
            self.report({"WARNING"}, f"{cause}. {cure}")
        rows, columns = heightmap.values.shape
        told = f"Read {columns} by {rows}{' in metres' * heightmap.in_metres}"
        terrain = current_landscape(context.scene).plan.terrain
        if terrain and Grid.of(terrain).vertices < rows * columns <= MAX_GRID_NODES:
            told += f". To keep every sample, set Density to Segments: {columns - 1} by {rows - 1}"
        self.report({"INFO"}, told)


def _is_only_its_file(image: bpy.types.Image) -> bool:
    """Whether reading it again loses no painting, and changes nothing but this terrain."""
    is_plain = image.source == "FILE" and not (image.is_dirty or image.packed_file)
    return is_plain and image.is_editable and image.users - image.use_fake_user == 1


def _set_range(settings: Any, heightmap: Heightmap, space: Space, *, is_again: bool) -> None:
    """Black and White follow a change to or from metres. The designer's own values stay."""
    was_in_metres = tuple(settings.heightmap_span) != (0, 1)
    white = round(space.metres(settings.heightmap_high), 3)
    is_unset = not settings.heightmap_low and white == DEFAULT_WHITE
    was_shares = settings.heightmap and not is_again and not was_in_metres
    was_scaled = is_again and not settings.heightmap_whole_metres
    if heightmap.in_metres and (is_unset or was_shares or (was_scaled and white > 1000)):
        settings.heightmap_low, settings.heightmap_high = 0, space.units(1)
    elif was_in_metres and not heightmap.in_metres:
        settings.heightmap_low, settings.heightmap_high = 0, space.units(DEFAULT_WHITE)
