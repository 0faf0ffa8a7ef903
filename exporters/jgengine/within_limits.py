"""Compiles what the engine has no room for: Fieldwalk's scatter, dense instances, large terrain."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine_runtime.authoring.engine_ground import as_the_engine_takes_it
from engine_runtime.authoring.scatter.places import cell_hashes
from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.grid import Grid
from engine_runtime.instances.scatter import MAX_DRAWN
from engine_runtime.instances.tiled import TiledInstances, scales_of
from engine_runtime.level import Level, LoadedLevel
from engine_runtime.level.instance_sets import InstanceSet
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .shapes import nearest_yaws

MAX_MARKERS = MAX_DRAWN  # For all instance sets together: as many as the engine's scatter draws.
_SCALES = 8  # Of one species, since each is a model of its own.


class _Kind(NamedTuple):
    """Those of one model in one set, with any that are to be dropped last in the list."""

    owner: InstanceSet
    model: str
    total: int
    transforms: Floats  # (n, 3, 4)


def with_engine_ground(loaded: LoadedLevel) -> LoadedLevel:
    level, terrain = loaded.level, loaded.level.environment.terrain
    try:
        taken = as_the_engine_takes_it(level.environment)
    except InputError:  # The check names it.
        return loaded
    if taken is level.environment or not (terrain and taken.terrain):
        return loaded
    ours, theirs = Grid.of(terrain), Grid.of(taken.terrain)
    cause = f"jgengine gets {theirs.vertices:,} vertices in cells of {max(theirs.cell):.3g} m"
    cause += f", for {ours.vertices:,} in cells of {max(ours.cell):.3g} m"
    cause += f". It cannot carve a road that is under {2 * max(theirs.cell):.3g} m wide"
    cure = "Use fewer segments, or export to Godot or glTF"
    if terrain.bounds.center:
        cause = (
            f"In jgengine it must be centred on the origin, and so grows to reach round. {cause}"
        )
        cure = "Set the terrain's Center to zero, or export to Godot or glTF"
    problem = Problem("warning", "Terrain", cause, cure)
    return replace(
        loaded, level=replace(level, environment=taken), problems=(*loaded.problems, problem)
    )


def with_markers(loaded: LoadedLevel) -> LoadedLevel:
    level, problems = loaded.level, list(loaded.problems)
    owners = [
        it for it in level.instance_sets if it.tiles or any(s.draw_distance for s in it.species)
    ]
    if not owners:
        return loaded
    tiled = TiledInstances(level, loaded.assets, problems.append)
    kinds = [kind for owner in owners for kind in _kinds(owner, level, tiled)]
    scatters = {it.id for it in owners if it.is_scatter}
    placed = level.placements.where([source_id(it) not in scatters for it in level.placements.ids])
    room = _fair_share([it.total for it in kinds])
    for owner in owners:
        own = [it._replace(transforms=it.transforms[:room]) for it in kinds if it.owner is owner]
        placed += _placements(owner, own)
        problems += _losses(level, owner, own)
    sets = tuple(
        replace(it, tiles=(), species=tuple(replace(s, draw_distance=None) for s in it.species))
        for it in level.instance_sets
    )
    compiled = replace(level, placements=placed, instance_sets=sets)
    return replace(loaded, level=compiled, problems=tuple(dict.fromkeys(problems)))


def _kinds(owner: InstanceSet, level: Level, tiled: TiledInstances) -> Iterator[_Kind]:
    found: dict[str, list[Floats]] = {it.model: [] for it in owner.species}
    totals, placed = dict.fromkeys(found, 0), level.placements

    def add(model: str, transforms: Floats) -> None:
        parts, totals[model] = found.setdefault(model, []), totals.get(model, 0) + len(transforms)
        parts.append(transforms)
        if sum(map(len, parts)) > 10 * MAX_MARKERS:
            parts[:] = [_luckiest(parts)]

    for model, rows in placed.rows_by_model().items() if owner.is_scatter else ():
        if rows := [row for row in rows if source_id(placed.ids[row]) == owner.id]:
            add(model, np.dstack([placed.bases[rows], placed.positions[rows, :, None]]))
    for _, content in tiled.of_set(owner):
        for species, own in zip(
            owner.species, np.split(content.transforms, content.counts.cumsum()), strict=False
        ):
            add(species.model, own.astype(float))
    return (_Kind(owner, it, totals[it], _luckiest(found[it])) for it in found if totals[it])


def _luckiest(parts: list[Floats]) -> Floats:
    """By where they stand, so that the same ones stay after an edit elsewhere."""
    transforms = np.concatenate(parts)
    luck = cell_hashes(0, *np.rint(1000 * transforms[:, ::2, 3].T).astype(np.int64))
    return transforms[np.argsort(luck, kind="stable")[:MAX_MARKERS]]


def _fair_share(totals: list[int]) -> int:
    """The most of one kind. Rare ones, as trees are beside grass, so stay whole."""
    left = MAX_MARKERS
    for done, total in enumerate(sorted(totals)):
        if total * (len(totals) - done) > left:
            return left // (len(totals) - done)
        left -= total
    return MAX_MARKERS


def _placements(owner: InstanceSet, kinds: list[_Kind]) -> Placements:
    placed = Placements.empty()
    for kind in kinds:
        own = kind.transforms[np.lexsort(kind.transforms[:, ::2, 3].T)]
        bases = _upright(own[..., :3]) if owner.is_scatter else own[..., :3]
        ids = tuple(f"{owner.id}/{len(placed) + row}" for row in range(len(own)))
        placed += Placements(
            ids, (kind.model,) * len(ids), own[..., 3].round(4) + 0.0, bases.round(6) + 0.0
        )
    return placed


def _upright(bases: Floats) -> Floats:
    scales = scales_of(bases)
    low, high = (
        round(float(it), 2) or float(it) for it in (scales.min(initial=1e9), scales.max(initial=0))
    )
    step = (high - low) / (_SCALES - 1) or 1
    return upright_bases(nearest_yaws(bases), low + step * np.round((scales - low) / step))


def _losses(level: Level, owner: InstanceSet, kinds: list[_Kind]) -> Iterator[Problem]:
    name, kept, total = (
        level.name_of(owner.id),
        sum(len(it.transforms) for it in kinds),
        sum(it.total for it in kinds),
    )
    if kept < total:
        cause = f"jgengine gets {kept:,} of its {total:,} instances, thinned evenly"
        cure = f"Scatter at most {MAX_MARKERS:,} in the level, or export to Godot or glTF"
        yield Problem("warning", name, cause, cure, owner.id)
    if owner.is_scatter and kept:
        is_leaning = any(np.abs(it.transforms[:, 1, :3:2]).max(initial=0) > 0.01 for it in kinds)
        cause = f"jgengine gets it as {'upright ' * is_leaning}props"
        cause += f": each species in up to {_SCALES} sizes, with no draw distance"
        cause += " or custom properties" * bool(owner.meta)
        yield Problem("warning", name, cause, "Accept that, or set its Rule to jgengine", owner.id)
