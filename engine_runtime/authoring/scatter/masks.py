"""How much of its density a scatter has at each place, from 0 to 1."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from engine_runtime.authoring.plan import Course
from engine_runtime.errors import InputError
from engine_runtime.geometry.blending import ease
from engine_runtime.geometry.point_cells import near_pairs
from engine_runtime.geometry.polygons import is_inside, signed_distances
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.geometry.splines import Spline, polyline
from engine_runtime.ground.palette import Palette
from engine_runtime.instances.scatter import ScatterSettings
from engine_runtime.instances.scatter.masks import Mask, document_masks, greatest_influence
from engine_runtime.level import Level
from engine_runtime.level.environment import Clearing, FlattenPad, Terrain
from engine_runtime.records import Floats
from engine_runtime.surfaces.strips import drawn_paths, path_strip

from .places import Flags, Places
from .rule import ScatterRule
from .site import Site

type Share = Callable[[Places], Floats | Flags]

_TOLERANCE = 0.1  # Metres. An outline needs far fewer points than a road.
_SAME_PLACE = 0.02
_SHORE = 0.05  # Above the terrain's water.
_DECK = 2.5  # A mesh this far over a road or a river is clear of it.


def outline_of(spline: Spline) -> Floats:
    """An open spline is closed by a straight line."""
    line = polyline(spline, _TOLERANCE)
    return line[:-1] if len(line) > 1 and np.array_equal(line[0], line[-1]) else line


class Masks:
    def __init__(self, rule: ScatterRule, site: Site) -> None:
        self._rule, self._site, self._ground = rule, site, site.landscape.ground
        lines = (outline_of(it)[:, ::2] for it in rule.splines)
        self._outlines = [line for line in lines if len(line) >= 3]
        self._dabs = np.reshape(rule.dabs, (-1, 6))
        self._removed = np.reshape(rule.removed, (-1, 3))
        self._clearings = [*map(Mask.of_disc, ScatterSettings.from_meta(rule.meta).avoid)]
        if rule.auto_avoid:
            self._clearings += map(Mask.of_disc, self._ground.environment.clearings)
            self._clearings += document_masks(site.document)

    @property
    def bounds(self) -> Iterator[Floats]:
        """Lists of boxes. Nothing grows but in one box of each list."""
        if self._rule.area == "curve":
            yield np.reshape([(it.min(axis=0), it.max(axis=0)) for it in self._outlines], (-1, 4))
        if self._rule.painted_only:
            x, _, z, radius = self._dabs[self._dabs[:, 4] > 0, :4].T
            yield np.column_stack([x - radius, z - radius, x + radius, z + radius])

    def from_above(self) -> dict[str, Share]:
        """By what to tell the designer. These need no heights, and so spare finding them."""
        rule, shares = self._rule, dict[str, Share]()
        if rule.area == "curve":
            shares["its outline"] = self._outlined
        if rule.region_id:
            shares["its region"] = self._region(rule.region_id)
        return shares

    def on_the_floor(self) -> dict[str, Share]:
        rule = self._rule
        wanted: list[tuple[object, str, Callable[[], Share]]] = [
            (rule.dabs or rule.painted_only, "its paint", lambda: self._painted),
            (rule.min_slope or rule.max_slope, "its slopes", lambda: self._sloped),
            ((rule.min_height, rule.max_height) != (None, None), "its heights", lambda: self._high),
            (rule.layer or rule.area == "layer", "its layer", self._layer),
            (self._clearings, "clearings", lambda: self._uncleared),
            (rule.avoid_roads, "roads", self._off_roads),
            (rule.avoid_rivers, "water", self._off_water),
        ]
        return {name: make() for is_used, name, make in wanted if is_used}

    def is_removed(self, positions: Floats) -> Flags:
        """By where they stand, from above, so that reshaping the ground brings none back."""
        is_removed = np.zeros(len(positions), bool)
        spot, place = near_pairs(positions[:, ::2], self._removed[:, ::2], _SAME_PLACE)
        is_same = np.abs(positions[place, 1] - self._removed[spot, 1]) < self._rule.min_spacing + 1
        is_removed[place[is_same | (self._rule.area != "mesh")]] = True
        return is_removed

    def _outlined(self, places: Places) -> Floats | Flags:
        """A spline inside another cuts a hole in it."""
        (x, _, z), falloff = places.points.T, self._rule.edge_falloff
        inside, depths = np.zeros(len(x), bool), np.full(len(x), falloff)
        for line in self._outlines:
            inside ^= is_inside(line, x, z)
            if falloff > 0:
                edge = PolylineSet([np.vstack([line, line[:1]])], [falloff]).hits(x, z)
                depths[edge.point] = np.minimum(depths[edge.point], edge.distance)
        return inside * depths / falloff if falloff > 0 else inside

    def _region(self, identifier: str) -> Share:
        records = self._site.landscape.areas.get(identifier, ())
        regions = tuple(it for it in records if not isinstance(it, FlattenPad | Clearing))
        if not regions:
            raise InputError("", "Its Region is no region of this level", "Choose another, or none")
        palette = Palette(Terrain(material_regions=regions))

        def share(places: Places) -> Floats:
            outside = np.ones(len(places))
            for at, _, kept in palette.strokes(places.points[:, 0], places.points[:, 2]):
                outside[at] *= kept
            return outside if self._rule.invert_region else 1 - outside

        return share

    def _layer(self) -> Share:
        layering, wanted = self._site.layering, self._rule.layer
        names = [it.id for it in layering.layers] if layering else []
        if not layering or wanted not in names:
            cause = f'There is no ground layer "{wanted}"' if wanted else "It has no Layer"
            raise InputError("", cause, "Choose one that is enabled under Ground Layers")

        def share(places: Places) -> Floats:
            (x, y, z), slopes = places.points.T, np.arccos(places.normals[:, 1])
            weights = layering.weights(x, z, y, slopes)[names.index(wanted) + 1]
            return 1 - weights if self._rule.invert_layer else weights

        return share

    def _painted(self, places: Places) -> Floats:
        points, dabs = places.points, self._dabs
        shares = np.full(len(points), float(not self._rule.painted_only))
        axes = slice(None) if self._rule.area == "mesh" else slice(None, None, 2)
        ends = points[:, axes].min(axis=0), points[:, axes].max(axis=0)
        middles = dabs[:, :3][:, axes]
        is_near = np.linalg.norm(middles - middles.clip(*ends), axis=1) < dabs[:, 3]
        order = np.argsort(points[:, 0], kind="stable")
        across, own = points[order, 0], points[order][:, axes]
        for middle, (radius, goal, strength) in zip(
            middles[is_near], dabs[is_near, 3:], strict=True
        ):
            rows = slice(*across.searchsorted((middle[0] - radius, middle[0] + radius)))
            gaps = own[rows] - middle
            depths = 1 - np.sqrt(np.einsum("ni,ni->n", gaps, gaps)) / radius
            shares[rows] += (goal - shares[rows]) * strength * ease((3 * depths).clip(0, 1))
        return shares[np.argsort(order)]

    def _sloped(self, places: Places) -> Flags:
        slopes = np.arccos(places.normals[:, 1].clip(-1, 1))
        return (slopes >= self._rule.min_slope) & (slopes <= (self._rule.max_slope or math.pi))

    def _high(self, places: Places) -> Flags:
        low, high, heights = self._rule.min_height, self._rule.max_height, places.points[:, 1]
        return (heights >= (-math.inf if low is None else low)) & (
            heights <= (math.inf if high is None else high)
        )

    def _uncleared(self, places: Places) -> Floats:
        return 1 - greatest_influence(self._clearings, places.points[:, 0], places.points[:, 2])

    def _off_roads(self) -> Share:
        lines = self._corridors(is_river=False)
        for strip in map(path_strip, drawn_paths(Level(document=self._site.document))):
            lines.append((np.array(strip.path), np.full(len(strip.path), strip.half)))
        bores = self._ground.environment.bores
        tunnels = [(np.array(it.points)[:, ::2], np.full(len(it.points), it.width)) for it in bores]
        on_a_road, over_a_tunnel = self._along(lines), self._along(tunnels)

        def share(places: Places) -> Flags:
            is_paved = on_a_road(places)
            if tunnels and is_paved.any():
                rows = np.flatnonzero(is_paved & over_a_tunnel(places))
                lift = self._ground.stages.lift(*places.points[rows, ::2].T)
                is_paved[rows] = lift > 0
            return ~is_paved

        return share

    def _off_water(self) -> Share:
        in_a_river, sea = self._along(self._corridors(is_river=True)), self._ground.water_level
        lakes = [
            (it.line.points, it.points[0][1]) for it in self._ground.rivers if it.form == "lake"
        ]

        def share(places: Places) -> Flags:
            (x, y, z), margin = places.points.T, self._rule.margin
            is_wet = in_a_river(places) | (y < (-math.inf if sea is None else sea + _SHORE))
            for outline, level in lakes:
                is_wet |= (signed_distances(outline, x, z, margin + 1) < margin) & (
                    y < level + _DECK
                )
            return ~is_wet

        return share

    def _corridors(self, *, is_river: bool) -> list[tuple[Floats, Floats]]:
        """Each with the half width at each of its points."""

        def is_wet(course: Course) -> bool:
            return course.settings.use_water or course.settings.depth > 0

        return [
            (track.points[:, ::2], course.settings.paved_widths(track.radii) / 2)
            for course in self._site.landscape.courses.values()
            for track in course.tracks
            if is_wet(course) == is_river and not (is_river and course.is_lake(track))
        ]

    def _along(self, lines: list[tuple[Floats, Floats]]) -> Callable[[Places], Flags]:
        margin = self._rule.margin
        found = PolylineSet([it for it, _ in lines], [it.max() + margin for _, it in lines])
        halves = np.concatenate([[], *(it for _, it in lines)])

        def holds(places: Places) -> Flags:
            (x, y, z), is_held = places.points.T, np.zeros(len(places), bool)
            hits = found.hits(x, z)
            rows = hits.point[hits.distance <= found.at_feet(hits, halves) + margin]
            if self._rule.area == "mesh":
                rows = rows[y[rows] < self._ground.heights(x[rows], z[rows]) + _DECK]
            is_held[rows] = True
            return is_held

        return holds


def grown(box: Extent, reach: float) -> Extent:
    return box[0] - reach, box[1] - reach, box[2] + reach, box[3] + reach
