"""Places the scatters that follow Fieldwalk's rule, once all that they keep off has been read."""

from collections.abc import Iterator

import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.feature import Feature
from blender_addon.core.reading import Reading
from blender_addon.core.space import Space
from blender_addon.core.watching import PerFile
from blender_addon.ground.current import tracker_of
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.scene.shapes import Shape
from blender_addon.objects.props.conversion.restoring import SCATTER_RULES
from blender_addon.objects.props.tiled import TiledObjects
from engine_runtime.authoring.scatter.footprints import Footprints
from engine_runtime.authoring.scatter.grower import Grower, in_order
from engine_runtime.authoring.scatter.harvest import harvest
from engine_runtime.authoring.scatter.site import PlantSize, Site, Stand, fixed_stand
from engine_runtime.collision.mesh_file import TriangleMesh, joined_meshes
from engine_runtime.errors import InputError
from engine_runtime.instances.instances import marker_placements
from engine_runtime.instances.tiled import scales_of
from engine_runtime.level.placements import Placements
from engine_runtime.world import World

from .rules import Rules

_MOST_FOOTPRINTS = 2000

_meshes = PerFile[tuple[str, Space], TriangleMesh]()  # By a shape's digest.
_footprints: Footprints = PerFile()


def read(reading: Reading) -> None:
    if not (rules := reading.shared(Rules)) or not tracker_of(reading.scene).landscape:
        return
    for grower in growers_of(reading, site_of(reading)):
        obj, rule = rules[grower.id]
        try:
            owner, placed = harvest(grower, reading.assets)
        except InputError as error:
            reading.refuse(obj, error)
            continue
        level = reading.level
        reading.update(
            instance_sets=(*level.instance_sets, owner), placements=level.placements + placed
        )
        reading.store_entry_for_import(SCATTER_RULES, grower.id, rule)
        if not (owner.tiles or placed):
            reading.warn(obj, *why_bare(grower))


def why_bare(grower: Grower) -> tuple[str, str]:
    rule = grower.rule
    ranges = {
        "Slope": (rule.min_slope, rule.max_slope or None),
        "Height": (rule.min_height, rule.max_height),
    }
    for name, (low, high) in ranges.items():
        if low is not None and high is not None and low > high:
            return f"It places nothing: its Min {name} is above its Max {name}", "Swap them"
    if losses := +grower.losses:
        names = [name for name, _ in losses.most_common() if name != "its outline"]
        if names:
            cause = f"It places nothing, mostly because of {names[0]}"
            return cause, "Change that under Where It Grows, or move it"
    if rule.painted_only and not grower.tiles:
        return "It places nothing, since nothing is painted", "Use Paint, in its Brush panel"
    return "It places nothing", "Raise its Density, or move its area on to the ground"


def growers_of(reading: Reading, site: Site) -> list[Grower]:
    growers = {}
    for identifier, (obj, rule) in reading.shared(Rules).items():
        try:
            growers[identifier] = Grower(identifier, rule, site)
        except InputError as error:
            reading.refuse(obj, error)
    return in_order(growers, site)


def site_of(reading: Reading) -> Site:
    """It holds nothing of Blender's, so tiles can be placed long after the reading."""
    level, landscape = reading.level, tracker_of(reading.scene).landscape
    assert landscape
    world, space = World(level, reading.assets, landscape.ground), reading.space
    shapes = {model: it[0] for model, it in catalog_of(reading).shapes.items()}
    known = {(it.digest, space): _mesh_of(it, space) for it in shapes.values()}
    _meshes.clear()
    _meshes.update(known)
    meshes = {model: known[it.digest, space] for model, it in shapes.items()}
    if len(_footprints) > _MOST_FOOTPRINTS:
        _footprints.clear()

    samples = {key for it in reading.shared(TiledObjects) for key in it.sample}
    props = level.placements.without(samples | {it.id for it in landscape.built})
    props += marker_placements(level.document, landscape.ground)
    for it in landscape.built:
        surface = it.surface
        meshes[it.id] = TriangleMesh(
            surface.positions.astype(np.float32), surface.triangles.astype(np.uint32)
        )
        props += Placements((it.id,), (it.id,), np.array([it.origin]), np.eye(3)[None])
    stands = list(_stands(reading, world, meshes))
    return Site(landscape, world.layering, level.document, props, meshes, stands, _footprints)


def _stands(reading: Reading, world: World, meshes: dict[str, TriangleMesh]) -> Iterator[Stand]:
    """The engine's scatter, and the instances of objects that make very many."""
    if len(theirs := world.scattered.drawn()):
        roots = {model: PlantSize.of(meshes.get(model)).root for model in set(theirs.items)}
        yield fixed_stand(theirs.positions, theirs.scales * [roots[it] for it in theirs.items])
    for it in reading.shared(TiledObjects):
        widths = np.array([PlantSize.of(meshes[model]).root for model in it.models])[it.species]
        positions = reading.space.points(it.matrices[..., 3])
        yield fixed_stand(positions, widths * scales_of(it.matrices[..., :3]))


def _mesh_of(shape: Shape, space: Space) -> TriangleMesh:
    if known := _meshes.get((shape.digest, space)):
        return known
    parts = []
    for piece, at in shape.parts:
        points = space.points(piece.positions @ at[:3, :3].T + at[:3, 3])
        triangles = column(piece.mesh.loop_triangles, "vertices", 3, np.uint32)
        is_mirrored = np.linalg.det(at) < 0
        parts.append(
            TriangleMesh(points.astype(np.float32), triangles[:, :: -1 if is_mirrored else 1])
        )
    return joined_meshes(parts)


FEATURE = Feature(read=read)
