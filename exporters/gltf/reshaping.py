"""A copy of a model as one still mesh, with a transform baked into its vertices."""

from pathlib import PurePosixPath

from bake.gltf import Document
from engine_runtime.records import Floats
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.models import blaming, pack_model

from .flatten import flattened

NODE_NAME = "Model"


def add_reshaped(given: ExportInput, bundle: Bundle, url: str, matrix: Floats, folder: str) -> str:
    """Gives the copy's path. A mirror's triangles are turned, so that they still face outward."""
    shaped, key = reshaped(given, url, matrix), url.encode() + matrix.tobytes()
    with blaming(url):
        packed = pack_model(shaped, key, bundle, given.tools)
    return bundle.add_asset(folder, PurePosixPath(url).name, packed.content)


def reshaped(given: ExportInput, url: str, matrix: Floats) -> Document:
    name = "reshaped", url, matrix.tobytes()  # The url holds the content's hash.
    with blaming(url):
        return given.tools.build_cache.get(name, None, lambda: _baked(given.model(url), matrix))


def _baked(model: Document, matrix: Floats) -> Document:
    moved = _with_node(flattened(model, NODE_NAME), matrix=matrix.T.ravel().tolist())
    return _with_node(flattened(moved, NODE_NAME))


def _with_node(document: Document, **transform: list[float]) -> Document:
    mesh = {"mesh": 0} if document.items("meshes") else {}
    node = document.add("nodes", {"name": NODE_NAME, **mesh, **transform})
    document.json["scene"] = document.add("scenes", {"nodes": [node]})
    return document
