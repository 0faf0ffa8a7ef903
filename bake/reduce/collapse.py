"""Edge collapse in NumPy, with free vertex placement and no rule that makes it stall.

meshoptimizer will not touch vertices where several seams or surfaces meet. Here a *point* is a
position, and a *wedge* is the attributes that some of the triangles round it share. Collapsing an
edge joins two points, and only those wedges that met along the edge, so no seam is ever smeared.
Each pass collapses the cheapest edges that are not neighbours of each other.
"""

from dataclasses import dataclass

import numpy as np

from bake.geometry import quadrics
from bake.geometry.arrays import (
    Array,
    dot,
    equal_rows,
    face_normals,
    join,
    length,
    spans,
    sum_by,
    unit,
)
from bake.geometry.edges import LAST, NEXT, Edges
from bake.geometry.mesh import Mesh


@dataclass(frozen=True)
class Costs:
    """What to keep. Arrays are per vertex or per triangle of the mesh to be collapsed."""

    values: Array  # Attributes, scaled so that a difference counts as that many metres.
    importance: Array  # Per triangle. Multiplies its error.
    copies: Array  # Per triangle: how often it is drawn.
    two_sided: Array  # Per triangle.
    charts: Array  # Per vertex. The lines between charts are kept in place.
    sheets: Array  # Per vertex. Only those of one sheet share a point.
    locked: Array
    seams: float  # The hold of the lines between charts.
    outlines: float  # The hold of borders and creases.
    evenness: float  # 0 weighs error by area, for a low mean; 1 does not, for a low maximum.


class Collapser:
    def __init__(self, mesh: Mesh, costs: Costs) -> None:
        self._mesh, self._costs = mesh, costs
        first, point_of = equal_rows([mesh.positions, costs.sheets])
        self._points = mesh.positions[first].astype(float)
        self._anchor, self._locked = mesh.anchor[first], costs.locked[first]
        self._faces = np.arange(len(mesh.triangles))
        self._wedges, self._triangles = mesh.triangles.astype(np.intp), point_of[mesh.triangles]
        self._drop_empty_triangles(self._faces[:0])
        if len(self._faces):
            self._start_quadrics()
        # The last pass's edges, each with its best position, its cost and its cost in folds.
        self._keys, self._known = np.zeros(0, np.intp), np.zeros((0, 5))
        self._moved, self._beside_moved = np.ones((2, len(first)), bool)

    def reduce_to(self, target: int) -> Mesh:
        """About `target` drawn triangles, but never none. May be called again with fewer."""
        while (excess := self._costs.copies[self._faces].sum() - target) > 0:
            if not self._pass(excess):
                break
        if not len(self._faces):
            return self._mesh
        wedges, first, corners = np.unique(self._wedges, return_index=True, return_inverse=True)
        points = self._triangles.ravel()[first]
        positions = self._points[points]
        maps = self._maps[wedges, self._costs.values.shape[1] :]
        shading = np.einsum("nki,ni->nk", maps[..., :3], positions) + maps[..., 3]
        positions = positions.astype(np.float32)
        unmoved = (positions == self._mesh.positions[wedges]).all(axis=1)
        shading[unmoved] = self._mesh.shading[wedges[unmoved]]
        return Mesh(
            corners.reshape(-1, 3).astype(np.int32),
            positions,
            shading.astype(np.float32),
            self._mesh.origin[wedges],
            self._anchor[points],
        )

    def drop(self, triangles: Array) -> None:
        """Remove these of the triangles that `reduce_to` last gave."""
        self._triangles, self._wedges, self._faces = (
            np.delete(it, triangles, axis=0) for it in (self._triangles, self._wedges, self._faces)
        )
        self._moved[:] = True

    def _start_quadrics(self) -> None:
        costs, count = self._costs, len(self._points)
        corners, points = self._points[self._triangles], self._triangles.ravel()
        normals = np.repeat(face_normals(self._points, self._triangles), 3, axis=0)
        areas, normals = length(normals) / 6 + 1e-40, unit(normals)
        self._area = np.bincount(points, areas, count) + 1e-40
        self._typical_area = 8 * self._area.mean()
        importance = np.repeat(costs.importance[self._faces], 3)
        weights = areas * importance
        total = quadrics.of_planes(normals, corners.reshape(-1, 3), weights)

        # Each wedge keeps the mean of its triangles' linear maps; their spread is its error.
        values = np.column_stack([costs.values, self._mesh.shading])
        maps = np.repeat(quadrics.linear_maps(corners, values[self._wedges]), 3, axis=0)
        wedges, judged = self._wedges.ravel(), costs.values.shape[1]
        self._weights = np.bincount(wedges, weights, len(values)) + 1e-60
        sums = sum_by(wedges, maps.reshape(len(maps), -1) * weights[:, None], len(values))
        self._maps = (sums / self._weights[:, None]).reshape(len(values), values.shape[1], 4)
        total += quadrics.of_differences((maps - self._maps[wedges])[:, :judged], weights)

        # Planes standing on borders, creases and seams keep outlines and thin parts from shrinking.
        edge = Edges(self._triangles, count).at_corner
        uses = np.bincount(edge)
        sides = (corners[:, NEXT] - corners).reshape(-1, 3)
        outward = unit(np.cross(sides, normals))
        sharpness = (length(sum_by(edge, outward, len(uses))) / uses).clip(0, 1)
        crease = (1 - np.sqrt(1 - sharpness**2)) * (sharpness > 0.6)
        # Where surfaces meet, one may end though the others run on.
        facing = np.zeros((len(uses), 3))
        facing[edge] = normals
        crease[(uses > 2) & (np.bincount(edge, np.abs(dot(normals, facing[edge])) < 0.8) > 0)] = 0.5
        charts = costs.charts[wedges]
        seam = np.bincount(edge, charts * uses[edge] != np.bincount(edge, charts)[edge]) > 0
        hold = costs.outlines * np.where(uses == 1, 1, 0.3 * crease) + costs.seams * seam
        holds = hold[edge] * dot(sides, sides) * importance
        walls = quadrics.of_planes(outward, corners.reshape(-1, 3), holds).reshape(-1, 3, 16)
        total = total.reshape(-1, 16) + (walls + walls[:, LAST]).reshape(-1, 16) / 2
        self._quadrics = sum_by(points, total, count).reshape(-1, 4, 4)

    def _pass(self, excess: int) -> bool:
        """False if nothing is left that may collapse."""
        edges = Edges(self._triangles, len(self._points))
        position, cost, folds = self._appraise(edges)
        saving = np.bincount(edges.at_corner, np.repeat(self._costs.copies[self._faces], 3))
        price = np.where(np.bincount(edges.at_corner) < len(self._faces), cost + folds, np.inf)
        if np.isfinite(price[saving <= excess]).any() and excess * 50 > len(self._faces):
            price[saving > excess] = np.inf  # Overshooting would show in so small a count.
        wanted = 1 + int(min(0.2 * len(price), 2 * excess / saving.mean()))
        short = np.argsort(price, kind="stable")[:wanted]
        short = short[np.isfinite(price[short])]
        if not len(short):
            return False
        # A fold is put off, not forbidden, so that every target can be reached.
        folds[short] = self._folds(edges, short, position[short])
        chosen = edges.apart(short[cost[short] + folds[short] <= price[short[-1]]])
        if len(chosen):
            chosen = chosen[: max(1, np.searchsorted(np.cumsum(saving[chosen]), excess, "right"))]
            return self._collapse(edges, chosen, position[chosen])
        return True

    def _appraise(self, edges: Edges) -> tuple[Array, Array, Array]:
        """Each edge's position, cost and folds; worked out only where a point has moved."""
        known = np.zeros((len(edges.keys), 5))
        stale = self._moved[edges.a] | self._moved[edges.b]
        known[~stale] = self._known[np.searchsorted(self._keys, edges.keys[~stale])]
        known[self._beside_moved[edges.a] | self._beside_moved[edges.b], 4] = 0
        rows = np.flatnonzero(stale)
        a, b = edges.a[rows], edges.b[rows]
        merged, loses_lock = self._merged(edges, rows)
        best = quadrics.minimise(merged, (self._points[a] + self._points[b]) / 2)
        for end in (a, b):
            best[self._locked[end]] = self._points[end[self._locked[end]]]
        cost = quadrics.evaluate(merged, best)
        own = quadrics.evaluate(self._quadrics[a], self._points[a]) + quadrics.evaluate(
            self._quadrics[b], self._points[b]
        )
        cost = np.maximum(cost - own / 2, 0)  # Halfway between the error added and the error left.
        cost /= np.bincount(edges.at_corner)[rows]  # Per triangle saved.
        cost *= (self._typical_area / (self._area[a] + self._area[b])) ** self._costs.evenness
        cost[self._locked[a] & self._locked[b] | loses_lock] = np.inf
        known[rows, :3], known[rows, 3] = best, cost
        self._keys, self._known = edges.keys, known
        self._moved[:] = self._beside_moved[:] = False
        return known[:, :3], known[:, 3], known[:, 4]

    def _merged(self, edges: Edges, rows: Array) -> tuple[Array, Array]:
        """The quadric that each edge would leave, and whether a locked point would vanish."""
        corners, owner = edges.corners(rows)
        first, second, pair_owner = self._wedge_pairs(corners, owner)
        judged = self._maps[:, : self._costs.values.shape[1]]
        weights = 1 / (1 / self._weights[first] + 1 / self._weights[second])
        spread = quadrics.of_differences(judged[first] - judged[second], weights)

        # A point across the edge that has no other triangle is lost too, and must be paid for.
        across = self._triangles[:, LAST].ravel()[corners]
        tips = np.flatnonzero(edges.fan[across] <= 2)
        pairs, times = np.unique(owner[tips] * len(self._points) + across[tips], return_counts=True)
        tip_owner, tip = np.divmod(
            pairs[times == edges.fan[pairs % len(self._points)]], len(self._points)
        )
        extra = np.concatenate([spread, self._quadrics[tip]]).reshape(-1, 16)
        merged = sum_by(np.concatenate([pair_owner, tip_owner]), extra, len(rows)).reshape(-1, 4, 4)
        merged += self._quadrics[edges.a[rows]] + self._quadrics[edges.b[rows]]
        return merged, np.bincount(tip_owner, self._locked[tip], len(rows)) > 0

    def _wedge_pairs(self, corners: Array, owner: Array) -> tuple[Array, Array, Array]:
        """The pairs of wedges that meet along these corners' edges, once each, and their owners."""
        start, end = self._wedges.ravel()[corners], self._wedges[:, NEXT].ravel()[corners]
        keys = np.minimum(start, end) * len(self._weights) + np.maximum(start, end)
        first = np.unique(keys, return_index=True)[1]
        return start[first], end[first], owner[first]

    def _folds(self, edges: Edges, rows: Array, position: Array) -> Array:
        """A cost for the triangles that each collapse would turn over."""
        ends = np.concatenate([edges.a[rows], edges.b[rows]])
        owner, step = spans(edges.fan[ends])
        by_point = np.argsort(self._triangles.ravel())
        face, corner = np.divmod(
            by_point[(np.cumsum(edges.fan) - edges.fan)[ends][owner] + step], 3
        )
        second, third = (
            self._triangles[face, (corner + 1) % 3],
            self._triangles[face, (corner + 2) % 3],
        )
        other_end = np.roll(ends, len(rows))[owner]
        base = self._points[second]
        side = self._points[third] - base
        before = np.cross(side, self._points[ends[owner]] - base)
        after = np.cross(side, position[owner % len(rows)] - base)
        turned = dot(before, after) < 0.3 * length(before) * length(after)
        turned &= (second != other_end) & (third != other_end)
        sizes = dot(after, after) + dot(before, before) + 1e-4 * dot(side, side) ** 2
        return 0.3 * np.bincount(owner % len(rows), turned * sizes, len(rows))

    def _collapse(self, edges: Edges, rows: Array, position: Array) -> bool:
        """False, with nothing lost, if no triangle would be left."""
        a, b = edges.a[rows], edges.b[rows]
        becomes = np.arange(len(self._points))
        becomes[b] = a
        triangles = becomes[self._triangles]
        if not (triangles != triangles[:, NEXT]).all(axis=1).any():
            return len(rows) > 1 and self._collapse(edges, rows[:1], position[:1])
        self._quadrics[a] = self._merged(edges, rows)[0]
        self._area[a] += self._area[b]
        nearer_b = length(position - self._points[b]) < length(position - self._points[a])
        self._anchor[a[nearer_b]] = self._anchor[b[nearer_b]]
        self._points[a], self._locked[a] = position, self._locked[a] | self._locked[b]

        first, second, _ = self._wedge_pairs(*edges.corners(rows))
        members, pairs = np.unique([first, second], return_inverse=True)
        groups = join(len(members), *pairs.reshape(2, -1))
        weights, maps = self._weights[members], self._maps[members]
        totals = np.bincount(groups, weights, len(members)) + 1e-60
        sums = sum_by(groups, maps.reshape(len(members), -1) * weights[:, None], len(members))
        self._weights[members], self._maps[members] = (
            totals,
            (sums / totals[:, None]).reshape(maps.shape),
        )
        joined = np.arange(len(self._weights))
        joined[members] = members[groups]

        self._triangles, self._wedges = triangles, joined[self._wedges]
        self._moved[a] = True
        touched = self._moved[triangles].any(axis=1)
        self._beside_moved[triangles[touched]] = True
        self._drop_empty_triangles(np.flatnonzero(touched))
        return True

    def _drop_empty_triangles(self, touched: Array) -> None:
        """Drop those with no area, and those of `touched` that another one hides exactly."""
        proper = self._triangles != self._triangles[:, NEXT]
        keep = proper[:, 0] & proper[:, 1] & proper[:, 2]
        if len(touched):
            triangles, faces = self._triangles[touched], self._faces[touched]
            winding = (triangles < triangles[:, NEXT]).sum(axis=1) * ~self._costs.two_sided[faces]
            first, group = equal_rows([np.sort(triangles, axis=1), winding])
            keep[touched[first[group] != np.arange(len(touched))]] = False
        self._triangles, self._wedges = self._triangles[keep], self._wedges[keep]
        self._faces = self._faces[keep]
