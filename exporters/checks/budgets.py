"""The level's costs against its budgets."""

from collections.abc import Iterator

import numpy as np

from bake.gltf import triangle_count
from engine_runtime.checks.whole_level import placed_example
from engine_runtime.errors import Problem
from engine_runtime.level.budgets import Budgets
from engine_runtime.lod.thinning import placement_reaches, thinned
from engine_runtime.lod.variants import distance_scales, switch_distances
from engine_runtime.play.walking.box_walker import EYE_HEIGHT
from engine_runtime.records import Floats
from exporters.assets import gather_assets
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.image_size import image_size

VIEWPOINTS_ACROSS = 12


def budget_problems(given: ExportInput, budgets: Budgets) -> Iterator[Problem]:
    def exceeded(cause: str, budget: float, cure: str, model: str = "") -> Problem:
        subject = model and placed_example(given.level, model)
        place = given.level.name_of(subject) if subject else given.level.name
        return Problem("warning", place, f"{cause}; the budget is {budget:,.10g}", cure, subject)

    if budgets.instances and (count := _instance_count(given)) > budgets.instances:
        yield exceeded(f"There are {count:,} instances", budgets.instances, "Thin them out")
    if budgets.view_triangles and (len(given.world.instances) or given.world.tiled.tiles):
        count, (x, _, z) = _heaviest_view(given)
        if count > budgets.view_triangles:
            cause = f"The instances draw {count:,} triangles round x = {x:.0f}, z = {z:.0f}"
            yield exceeded(cause, budgets.view_triangles, "Add lower levels, or switch sooner")
    if budgets.megabytes and (size := _megabytes(given)) > budgets.megabytes:
        cause = f"Models, textures and sounds take {size:,.2f} MB before compression"
        yield exceeded(cause, budgets.megabytes, "Use smaller textures, or Ogg sounds")
    for key, model in given.level.models.items():
        if budgets.model_triangles:
            count = triangle_count(given.model(model.url))
            if count > budgets.model_triangles:
                cause = f"Its model has {count:,} triangles"
                yield exceeded(cause, budgets.model_triangles, "Simplify the mesh", key)
        if budgets.texture_size:
            side, name = _largest_image(given, model.url)
            if side > budgets.texture_size:
                cause = f"Its {name} is {side:,} pixels across"
                yield exceeded(cause, budgets.texture_size, "Scale the image down", key)


def _instance_count(given: ExportInput) -> int:
    tiled = given.world.tiled
    return len(given.world.instances) + sum(
        it.record.count or len(tiled.read(it)) for it in tiled.tiles
    )


def _megabytes(given: ExportInput) -> float:
    bundle = Bundle()
    gather_assets(given, bundle)
    return sum(map(len, bundle.assets.values())) / 1e6


def _largest_image(given: ExportInput, url: str) -> tuple[int, str]:
    model = given.model(url)
    sizes = [
        (max(image_size(model.image(index))), f"texture {image.get('name', '')}".strip())
        for index, image in enumerate(model.items("images"))
    ]
    return max(sizes, default=(0, ""))


def _heaviest_view(given: ExportInput) -> tuple[int, Floats]:
    """In all directions at once, with each instance at the level that its distance picks."""
    eyes, instances = _viewpoints(given), given.world.instances
    totals = np.zeros(len(eyes), np.int64)

    def add(key: str, positions: Floats, scales: Floats, reaches: Floats) -> None:
        model = given.level.models[key]
        counts = np.array([triangle_count(given.model(url)) for url in model.urls])
        limits = switch_distances(model.variants) if model.variants else []
        gaps = np.linalg.norm(
            eyes - eyes.clip(positions.min(axis=0), positions.max(axis=0)), axis=1
        )
        for index in np.flatnonzero(gaps <= reaches.max()):
            distances = np.linalg.norm(positions - eyes[index], axis=1)
            totals[index] += counts[np.searchsorted(limits, distances / scales)] @ (
                distances <= reaches
            )

    scales, reaches = (
        distance_scales(given.level, instances.bases),
        placement_reaches(given.level, instances),
    )
    for key, rows in instances.rows_by_model().items():
        add(key, instances.positions[rows], scales[rows], reaches[rows])
    for tile in given.world.tiled.tiles:
        content = given.world.tiled.read(tile)
        for number in np.flatnonzero(content.counts):
            species, own = tile.owner.species[number], content.species == number
            reaches = thinned(np.array(species.draw_distance or np.inf), content.ranks[own])
            add(
                species.model,
                content.positions[own],
                distance_scales(given.level, content.bases[own]),
                reaches,
            )
    return int(totals.max()), eyes[totals.argmax()]


def _viewpoints(given: ExportInput) -> Floats:
    """The spawn, and the middle of the instances in each cell of a grid laid over them."""
    boxes = np.reshape([it.record.box for it in given.world.tiled.tiles], (-1, 2, 2))
    points = np.concatenate([given.world.instances.positions[:, ::2], boxes.mean(axis=1)])
    shares = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    column, row = np.minimum(shares * VIEWPOINTS_ACROSS, VIEWPOINTS_ACROSS - 1).astype(int).T
    cells = np.unique_inverse(row * VIEWPOINTS_ACROSS + column)[1]
    x, z = (np.bincount(cells, axis) / np.bincount(cells) for axis in points.T)
    if spawn := given.level.spawn:
        x, z = np.append(x, spawn.position.x), np.append(z, spawn.position.z)
    return np.stack([x, given.world.ground.heights(x, z) + EYE_HEIGHT, z], axis=1)
