"""glTF in; simplified glTF and its measured error out. Knows nothing of levels.

    options = Options(targets=(LodTarget(ratio=0.5), LodTarget(triangles=300)), quality="fast")
    report = bake_file(Path("tree.glb"), Path("out"), options)

`bake.gltf` reads, merges, compresses and writes glTF, and `bake.reduce.bare_mesh` simplifies bare
meshes. Importing this package does not load NumPy, so a cached run starts quickly.
"""

from .codecs import Codecs
from .options import LodTarget, Options
from .report import LodReport, Report
from .run.jobs import Job
from .run.one_model import bake_file

__all__ = [
    "Codecs",
    "Job",
    "LodReport",
    "LodTarget",
    "Options",
    "Report",
    "bake_file",
]
