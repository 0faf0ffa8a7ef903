"""One body of the source, with the pictures that its lods are fitted to and painted from."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array, equal_rows
from bake.geometry.closest import TriangleTree
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import Fragments
from bake.geometry.views import Views
from bake.measure.error import scatter
from bake.measure.holes import solid_pixels
from bake.measure.likeness import Likeness
from bake.measure.photos import Photos
from bake.reduce.context import BakeContext
from bake.reduce.mending.caps import Caps
from bake.reduce.mending.floating import Contacts
from bake.reduce.mending.sights import Sights
from bake.source.attribute_weights import joint_shifts

from .bodies import Body
from .proxy import closed_proxy
from .shape import welded

_WORTH_CUTTING = 0.02  # Of the surface. A small pane is painted over, to keep the lod opaque.
_PROXY_CELLS = 64
_MOST_ANCHORS = 20_000
_SMALLEST = 32  # Pixels.


class Subject:
    def __init__(
        self,
        context: BakeContext,
        body: Body,
        mesh: Mesh,
        span: float,
        *,
        two_sided: bool = True,
        is_alone: bool = True,
    ) -> None:
        """`span` is the side of a picture of the whole model, in metres."""
        self.context, self.body, self.mesh, self.span = context, body, mesh, span
        self.two_sided = two_sided  # Whether its lods are.
        self.is_alone = is_alone  # The model has no other body.
        self._photos: dict[tuple[int, int], Photos] = {}
        self._solid: dict[tuple[int, int, int], Array] = {}

    def photos(self, count: int, pixels: int) -> Photos:
        """At the scale of pictures of the whole model with that many pixels a side."""
        if (count, pixels) not in self._photos:
            views = self._views(count, pixels)
            self._photos[count, pixels] = Photos.of(self.context.materials, self.mesh, views)
        return self._photos[count, pixels]

    def is_solid(self, views: Views) -> Array:
        """For the views of some `photos`."""
        if views.shape not in self._solid:
            self._solid[views.shape] = solid_pixels(self.context.materials, self.mesh, views)
        return self._solid[views.shape]

    @property
    def sketches(self) -> Photos:
        """Few and small, to see what is hidden and to try a shape."""
        return self.photos(24, 128)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(Photos.of(self.context.materials, self.mesh, self._views(12, 128)))

    @cached_property
    def tree(self) -> TriangleTree:
        return TriangleTree(self.mesh.positions, self.mesh.triangles)

    @cached_property
    def welded(self) -> Mesh:
        """Windows can be painted on, so their openings are closed."""
        return self.weld(Caps(self._sights, self.mesh).all_added())

    def weld(self, mesh: Mesh) -> Mesh:
        return welded(mesh, self.sheets, 1e-5 * self.sketches.views.span)

    @cached_property
    def proxy(self) -> Mesh:
        """Only for a body that is rigid and has no locks, since it has no anchors."""
        return closed_proxy(self.mesh, _PROXY_CELLS)

    @cached_property
    def contacts(self) -> Contacts:
        return Contacts(self._sights)

    @cached_property
    def is_cut_out(self) -> Array:
        """For each triangle. Many a material is marked so, and has nothing cut out of it."""
        materials, parts = self.context.materials, self.context.model.parts_of(self.mesh)
        if not (sieve := materials.sieve(self.mesh)):
            return np.zeros(len(parts), bool)
        samples = self.samples(np.arange(len(parts)), 10_000)
        gaps = np.bincount(parts[samples.triangles], ~sieve.passes(samples), parts.max() + 1)
        return (gaps > _WORTH_CUTTING * len(samples))[parts]

    def samples(self, triangles: Array, count: int) -> Fragments:
        """Points spread evenly over those triangles, as if each were seen."""
        own, weights = scatter(self.mesh.areas()[triangles] + 1e-30, count)
        order = np.arange(count)
        return Fragments(order, triangles[own], weights, order, order >= 0)

    @cached_property
    def motion(self) -> Array:
        """By source vertex: `AttributeWeights.motion`, with the parts that hang from a joint."""
        motion, skin = self.context.attribute_weights.motion, self.body.skin
        if not skin or self.body.morphs:
            return motion if self.body.morphs else motion[:, :0]
        count = int(skin.joints.max()) + 1
        shifts = joint_shifts(np.random.default_rng(0), count, self.context.model.size)
        return np.einsum("nk,nki->ni", skin.weights, shifts[skin.joints]).astype(np.float32)

    @cached_property
    def sheets(self) -> Array:
        """Equal for vertices that may be welded where they touch."""
        coarse = np.round(self.motion * (1000 / self.context.model.size))
        return equal_rows([self._frames, coarse])[1]

    @cached_property
    def _frames(self) -> Array:
        """Equal for vertices that reach the skin's bind space by the same matrix."""
        parts, skin = self.context.model.part_of, self.body.skin
        return equal_rows([skin.to_bind.round(4)])[1][parts] if skin else 0 * parts

    def anchors_for(self, points: Array, like: Array) -> Array:
        """For points that have moved or are new: the nearest vertices that move as `like` do.

        `like` is (points, any) source vertices, whose mean motion is wanted.
        """
        if not self.body.deforms or self.context.model.locked.any():
            return like[:, 0]
        frames = self._frames * np.float32(10 * self.span)
        known = self.mesh.anchor[:: 1 + len(self.mesh.anchor) // _MOST_ANCHORS]
        positions = self.context.model.source.positions[known]
        theirs = np.column_stack([positions, self.motion[known], frames[known]])
        ours = np.column_stack([points, self.motion[like].mean(axis=1), frames[like[:, 0]]])
        batches = np.array_split(ours.astype(float), 1 + len(ours) // 256)
        squares = np.square(theirs, dtype=float).sum(axis=1)
        return known[
            np.concatenate([(squares - 2 * it @ theirs.T).argmin(axis=1) for it in batches])
        ]

    def posed(self, points: Array, anchors: Array) -> list[Array]:
        """Where they are in a few poses besides the one at rest."""
        if skin := self.body.skin:
            return [skin.posed(points, anchors, pose) for pose in self._poses]
        return [points + self.motion[anchors]] if self.body.morphs else []

    @cached_property
    def _sights(self) -> Sights:
        return Sights(replace(self.context, thorough=False), self.mesh)

    @cached_property
    def _poses(self) -> list[Array]:
        return self.body.skin.poses() if self.body.skin else []

    def _views(self, count: int, pixels: int) -> Views:
        views = Views.all_round(self.mesh.positions, count, pixels, turn=count)
        size = 16 * round(pixels * views.span / self.span / 16)
        return Views(views.axes, views.centres, views.span, max(_SMALLEST, size))
