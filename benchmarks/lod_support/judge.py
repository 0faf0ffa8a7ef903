"""Surface distance and image error by Blender's BVH tree, which the baker never uses."""

import bpy  # noqa: F401  Brings mathutils.
import numpy as np
from mathutils.bvhtree import BVHTree

from .soup import Soup

SAMPLES, VIEWS, PIXELS = 10_000, 10, 96
_BACKGROUND = 0.15


class Judge:
    def __init__(self, source):
        soup = Soup(source)
        low, high = soup.corners.min(axis=(0, 1)), soup.corners.max(axis=(0, 1))
        self._centre, self._diagonal = (low + high) / 2, np.linalg.norm(high - low)
        self._source = self._prepare(soup)
        self._points = _sample(soup.corners, seed=11)
        self._images, self._covered = _render(soup)
        self.triangles = len(soup.corners)

    def score(self, path):
        """Share of triangles, RMS and largest distance in % of the diagonal, image, coverage."""
        soup = Soup(path)
        if not len(soup.corners):
            return {"share": 0.0}
        soup, tree = self._prepare(soup)
        ways = (tree, self._points), (self._source[1], _sample(soup.corners, seed=12))
        distances = np.array([t.find_nearest(p)[3] for t, points in ways for p in points.tolist()])
        images, covered = _render(soup)
        return {
            "share": len(soup.corners) / self.triangles,
            "rms": float(np.sqrt(np.mean(distances**2))),
            "max": float(distances.max()),
            "image": float(255 * np.sqrt(np.mean((images - self._images) ** 2))),
            "coverage": float(covered.sum() / self._covered.sum()),
        }

    def _prepare(self, soup):
        soup.corners = (soup.corners - self._centre) * 100 / self._diagonal
        return soup, _tree(soup.corners)


def _face_normals(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def _sample(corners, seed):
    random = np.random.default_rng(seed)
    areas = np.linalg.norm(_face_normals(corners), axis=1)
    chosen = random.choice(len(areas), SAMPLES, p=areas / areas.sum())
    return np.einsum("nc,nck->nk", random.dirichlet((1, 1, 1), SAMPLES), corners[chosen])


def _tree(corners):
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    return BVHTree.FromPolygons(corners.reshape(-1, 3).tolist(), faces.tolist())


def _render(soup):
    """Orthographic views: base colour, alpha test and vertex normals, under a light by the eye."""
    kinds, kind = np.unique(soup.materials, return_inverse=True)
    two_sided = np.array([bool(soup.material(k).get("doubleSided")) for k in kinds])[kind]
    views = []
    for view in range(VIEWS):
        height, angle = 0.9 - 1.5 * view / (VIEWS - 1), 0.4 + 2.399963 * view
        level = np.sqrt(1 - height**2)
        eye = np.array([level * np.cos(angle), height, level * np.sin(angle)])
        drawn = np.flatnonzero(two_sided | (_face_normals(soup.corners) @ eye > 0))
        views.append(_cast(soup, drawn, eye))
    return map(np.concatenate, zip(*views, strict=True))


def _cast(soup, drawn, eye):
    tree, right = _tree(soup.corners[drawn]), _unit(np.cross((0, 1, 0), eye))
    up, direction = np.cross(eye, right), (-eye).tolist()
    across = (np.arange(PIXELS) + 0.5) * 100 / PIXELS - 50
    x, y = (grid.reshape(-1, 1) for grid in np.meshgrid(across, across))
    origins, rays = 100 * eye + x * right + y * up, np.arange(len(x))
    image, covered = np.full(origins.shape, _BACKGROUND), np.zeros(len(x), bool)
    while len(rays):
        hits = [tree.ray_cast(origin, direction) for origin in origins[rays].tolist()]
        rays = rays[[hit[0] is not None for hit in hits]]
        points = np.array([hit[0][:] for hit in hits if hit[0] is not None]).reshape(-1, 3)
        faces = drawn[[hit[2] for hit in hits if hit[0] is not None]]
        colours, normals, solid = _shade(soup, faces, points, eye)
        light = 0.3 + 0.7 * np.maximum(normals @ _unit(eye + 0.5 * right + 0.7 * up), 0)
        image[rays[solid]], covered[rays[solid]] = (colours * light[:, None])[solid], True
        origins[rays] = points - 1e-3 * eye
        rays = rays[~solid]
    return image, covered


def _shade(soup, faces, points, eye):
    corners = soup.corners[faces]
    face = _face_normals(corners)
    spokes = corners - points[:, None]
    weights = np.einsum("nck,nk->nc", np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]), face)
    weights /= np.maximum(np.sum(face**2, axis=1, keepdims=True), 1e-30)
    normals, uvs, colours = (
        np.einsum("nc,nck->nk", weights, values[faces])
        for values in (soup.normals, soup.uvs, soup.colours)
    )
    behind = face @ eye < 0
    solid = np.ones(len(faces), bool)
    for index in np.unique(soup.materials[faces]):
        material, rows = soup.material(index), soup.materials[faces] == index
        base = material.get("pbrMetallicRoughness", {})
        colours[rows] *= base.get("baseColorFactor", 1)
        colours[rows, :3] = np.maximum(colours[rows, :3], 0) ** (1 / 2.2)
        if "baseColorTexture" in base:
            colours[rows] *= soup.texels(base["baseColorTexture"], uvs[rows])
        if material.get("alphaMode", "OPAQUE") != "OPAQUE":
            solid[rows] &= colours[rows, 3] >= material.get("alphaCutoff", 0.5)
    return colours[:, :3], _unit(normals) * np.where(behind, -1, 1)[:, None], solid
