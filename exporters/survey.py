"""A level, and what checks and targets work out from it. Each part is built once, when asked."""

from bake.gltf import Document
from engine_runtime.level import Assets, Level

from .models import read_model
from .options import Tools


class Survey:
    def __init__(self, level: Level, assets: Assets, tools: Tools | None = None) -> None:
        self.level, self.assets, self.tools = level, assets, tools or Tools()
        self.documents: dict[str, Document] = {}

    def model(self, url: str) -> Document:
        """A model's glTF, plain and with its images embedded. Copy it before changing it."""
        if url not in self.documents:
            self.documents[url] = read_model(self.assets, url, self.tools)
        return self.documents[url]
