"""What is wrong with a material's images, or with how they lie on a mesh."""

from collections.abc import Callable, Iterator, Sequence

import bpy

from blender_addon.models.images.sources import image_path, pictures
from blender_addon.models.images.tiles import OUTSIDE, face_slots, face_tiles, is_tiled
from blender_addon.models.scene.digests import MaterialFacts

from .uv_maps import uv_faults


def mesh_faults(
    mesh: bpy.types.Mesh,
    materials: Sequence[bpy.types.Material | None],
    facts_of: Callable[[bpy.types.Material], MaterialFacts],
) -> list[tuple[str, str]]:
    """Of how its textures lie on it."""
    found = (*uv_faults(mesh, materials, facts_of), *_tile_faults(mesh, materials, facts_of))
    return list(dict.fromkeys(found))


def _tile_faults(
    mesh: bpy.types.Mesh,
    materials: Sequence[bpy.types.Material | None],
    facts_of: Callable[[bpy.types.Material], MaterialFacts],
) -> Iterator[tuple[str, str]]:
    """Of the faces that do not lie on one tile of a UDIM texture."""
    for slot, material in enumerate(materials):
        for node in filter(is_tiled, facts_of(material).textures if material else ()):
            own, tiles = face_slots(mesh, len(materials)) == slot, face_tiles(mesh, node)
            texture = f'the texture "{node.image.name}" ({image_path(node.image)})'
            if count := (tiles.numbers[own] == OUTSIDE).sum():
                cause = (
                    f"{count} of its faces lie outside the tiles of {texture}, and go without it"
                )
                yield cause, "Move their UVs on to a tile, or add that tile"
            if count := tiles.straddles[own].sum():
                cause = f"{count} of its faces cross an edge of a tile of {texture}, and repeat it"
                yield cause, "Keep each UV island within one tile"


def texture_faults(name: str, facts: MaterialFacts) -> Iterator[tuple[str, str]]:
    for node in facts.textures:
        texture = f'The texture "{node.image.name}" of "{name}"'
        for picture in pictures(node, facts.frame).values():
            if fault := picture.examined().fault:
                where = "from" if fault[0] == "missing" else "at"
                packed = "" if picture.held is None else ", as packed into the .blend"
                path = picture.path if picture.path.name else node.image.name
                yield f"{texture} is {fault[0]} {where} {path}{packed}", fault[1]
