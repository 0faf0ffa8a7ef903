"""Rebuilds a lod: a shape for each body, all painted into one atlas."""

from dataclasses import dataclass

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh, merge
from bake.geometry.rasteriser import coverage
from bake.geometry.views import Views
from bake.gltf import Document
from bake.reduce.context import BakeContext
from bake.source.materials import Materials

from .atlas import Sheet, lay_out
from .bodies import Body, divided
from .carving import carved
from .choosing import best_shape
from .painting import Painting, painted, with_cards
from .refining import refined
from .subject import Subject
from .writing import NAME, still_document, whole_document

# By the pixels of a picture's side, how many are taken. Few sizes, so that lods share them.
_VIEWS_BY_SIZE = {128: 48, 192: 48, 256: 32, 384: 24}
_OPEN = 0.03
_SHARPNESS = 1.15  # Texels to a pixel, where the lod takes over.


@dataclass(frozen=True)
class Rebuilt:
    document: Document
    still: Document  # For pictures: the same as one mesh, in the source's pose.
    mesh: Mesh  # For measuring its distance.
    recipe: str
    atlas: tuple[int, int]  # Its width and height.
    density: float  # Texels to the metre.


class Rebuilder:
    def __init__(self, context: BakeContext, bodies: list[Body], leaves: Array | None) -> None:
        """`leaves` marks the source's triangles that are leaf cards."""
        self._context, self._bodies, model = context, bodies, context.model
        self._is_leaf = np.zeros(len(model.part_of), bool)  # By source vertex.
        if leaves is not None:
            self._is_leaf[model.source.triangles[leaves]] = True
        meshes = divided(model, bodies, context.stand_in(model.source))
        whole = merge(meshes)
        views = Views.all_round(whole.positions, 24, 48)
        self._span = span = views.span
        two_sided = self._is_leaf.any() or not _is_open(context.materials, whole, views)
        pairs = zip(bodies, meshes, strict=True)
        self._subjects = [
            Subject(context, *pair, span, two_sided=bool(two_sided), is_alone=len(bodies) == 1)
            for pair in pairs
        ]

    def rebuild(self, plain: Mesh, wanted: int, size: float) -> Rebuilt:
        """With `wanted` triangles, shared out as in `plain`, to be seen `size` pixels across."""
        starts = divided(self._context.model, self._bodies, plain)
        # A part that must stay separate stays, though the plain lod has lost it.
        counts = np.maximum(
            _shares(np.array([max(len(it.triangles), 2) for it in starts]), wanted), 1
        )
        subjects, shapes = [], []
        for subject, start, count in zip(self._subjects, starts, counts.tolist(), strict=True):
            if len(subject.mesh.triangles):
                subjects.append(subject)
                shape = best_shape(subject, start, count, self._is_leaf)
                shapes.append(refined(subject, shape, count, size))
        pixels = next((it for it in _VIEWS_BY_SIZE if it >= _SHARPNESS * size), max(_VIEWS_BY_SIZE))
        pixels = min(pixels, 192) if self._context.is_draft else pixels
        sheets = lay_out(shapes, pixels / self._span)
        paintings = [_painting(*pair, pixels) for pair in zip(subjects, sheets, strict=True)]
        bodies = [(it.body, painting) for it, painting in zip(subjects, paintings, strict=True)]
        still = still_document(self._context.materials, paintings, NAME)
        return Rebuilt(
            document=whole_document(self._context.model, bodies, still),
            still=still,
            mesh=merge([shape.mesh for shape in shapes]),
            recipe="atlas on " + ", ".join(dict.fromkeys(shape.name for shape in shapes)),
            atlas=(sheets[0].width, sheets[0].height),
            density=min(sheets[0].density, pixels / self._span),
        )


def _is_open(materials: Materials, whole: Mesh, views: Views) -> bool:
    """Whether drawing its backs would show what it does not, as for a patch of ground.

    Otherwise a lod is drawn from both sides, which hides cracks and lets a thin part be one sheet.
    """
    if materials.two_sided.any():
        return False
    both = coverage(views, whole.positions, whole.triangles, True, materials.sieve(whole))
    return bool(both.sum() > (1 + _OPEN) * materials.coverage(whole, views).sum())


def _painting(subject: Subject, sheet: Sheet, pixels: int) -> Painting:
    start, has_cards = with_cards(subject, sheet), bool(sheet.shape.cards)
    # A card's detail is its own, and many layers of leaves are slow to draw.
    pixels = min(pixels, 192) if has_cards else pixels
    is_draft = subject.context.is_draft
    photos = subject.sketches if is_draft else subject.photos(_VIEWS_BY_SIZE[pixels], pixels)
    return painted(subject, carved(start, photos) if has_cards else start, photos)


def _shares(counts: Array, wanted: int) -> Array:
    """Whole numbers in those proportions, which add up to `wanted`."""
    return np.diff(np.round(np.cumsum(counts) * wanted / counts.sum()).astype(int), prepend=0)
