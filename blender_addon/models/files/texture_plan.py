"""Which bakes a model's materials need, each under the hash of all that decides its pixels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.space import Space
from blender_addon.models.materials.properties import is_baked, level_materials_of
from blender_addon.models.materials.translation import MaterialPlan, material_plan, paints_of
from blender_addon.models.materials.wardrobe import faces_with
from blender_addon.models.scene.digests import MaterialFacts, attribute_values, digest
from blender_addon.models.scene.shapes import Piece, Shape, tidy_array
from blender_addon.rendering.orders import Stand
from blender_addon.rendering.unwrapping import corner_points, rendered_uvs, triangle_areas
from engine_runtime.records import Floats

from .textures import TextureBake

VERSION = 1  # Raise it when the same material starts to be translated or baked otherwise.


@dataclass(frozen=True)
class Use:
    """A material that is not plain, on one of a model's meshes."""

    part: int
    piece: Piece
    matrix: Floats  # In the model.
    material: bpy.types.Material
    facts: MaterialFacts
    plan: MaterialPlan
    copies: int  # How often the model holds this mesh.

    @property
    def faces(self) -> np.typing.NDArray[np.bool_]:
        return faces_with(self.piece.mesh, self.piece.materials, self.material)

    def area(self, stand: Stand) -> float:
        """In the scene's units."""
        linear = (stand.placing @ self.matrix)[:3, :3]
        return self._area(corner_points(self.piece.mesh) @ linear.T)

    def units_per_uv(self, stand: Stand) -> float:
        layer = self.piece.mesh.uv_layers.get(self.plan.tile.uv_map) or rendered_uvs(
            self.piece.mesh
        )
        covered = self._area(column(layer.uv, "vector", 2)) if layer else 0
        return (covered and _rough((self.area(stand) / covered) ** 0.5)) or 1.0

    def _area(self, at_corners: Floats) -> float:
        mesh = self.piece.mesh
        is_own = self.faces[column(mesh.loop_triangle_polygons, "value").ravel()]
        return float(triangle_areas(mesh, at_corners)[is_own].sum())


def uses_in(shape: Shape, facts_of: Callable[[bpy.types.Material], MaterialFacts]) -> Iterator[Use]:
    parts: dict[str, list[int]] = {}
    for number, (piece, _) in enumerate(shape.parts):
        parts.setdefault(piece.digest, []).append(number)
    for first, *others in parts.values():
        piece, matrix = shape.parts[first]
        for material in dict.fromkeys(filter(None, piece.materials)):
            facts = facts_of(material)
            plan = material_plan(material, facts, paints_of(piece.mesh))
            use = Use(first, piece, matrix, material, facts, plan, 1 + len(others))
            if not plan.is_plain and use.faces.any():
                yield use


def pixels_per_unit(scene: bpy.types.Scene, density: float) -> float:
    """`density` is a model's, or zero."""
    return (density or level_materials_of(scene).density) * Space.of(scene).metres_per_unit


def texture_bake(
    scene: bpy.types.Scene, shape: Shape, use: Use, density: float
) -> TextureBake | None:
    plan, mesh = use.plan, use.piece.mesh
    if not (plan.baked_on and is_baked(scene, use.material)):
        return None
    stand, largest = _stand(shape, use), int(level_materials_of(scene).largest)
    units_per_uv, pixels = 1.0, pixels_per_unit(scene, density)
    facts: list[object] = [VERSION, use.facts.digest, plan, largest]
    if plan.baked_on == "tile":
        units_per_uv = use.units_per_uv(shape.stand) if plan.has_bump else 1.0
        facts += [units_per_uv, stand if plan.placed else None]
    else:
        facts += [use.piece.digest, stand, pixels, mesh.texspace_location[:], mesh.texspace_size[:]]
        facts += [attribute_values(mesh, name) for name in plan.attributes]
    return TextureBake(
        key=digest(*facts)[:32],
        label=shape.named_by.name,
        part=use.part,
        material=use.material.session_uid,
        material_name=use.material.name,
        plan=plan,
        stand=stand,
        frame=scene.frame_current,
        pixels_per_unit=pixels,
        largest=largest,
        units_per_uv=units_per_uv,
    )


def _stand(shape: Shape, use: Use) -> Stand:
    """With only what the material can tell, so that moving a prop bakes nothing again."""
    matrix = shape.stand.placing @ use.matrix
    if use.plan.placed:
        return replace(shape.stand, matrix=tuple(tidy_array(matrix, 5).ravel().tolist()))
    sizes = [_rough(it) or 1.0 for it in np.linalg.norm(matrix[:3, :3], axis=0).tolist()]
    return Stand(tuple(np.diag([*sizes, 1.0]).ravel().tolist()))


def _rough(value: float) -> float:
    return float(f"{value:.2g}")
