"""Rewrites the extension's imports of its own code, so that they hold under any package name.

Blender imports an extension as `bl_ext.<repository>.fieldwalk`, and allows it no top-level names.
"""

import ast
from pathlib import Path

ADDON = "blender_addon"
NESTED_PACKAGES = ("bake", "engine_runtime", "exporters")


def make_imports_relative(extension: Path) -> None:
    """`extension` is a copy of the add-on, with the nested packages inside it."""
    for file in extension.rglob("*.py"):
        folders = file.relative_to(extension).parent.parts
        file.write_bytes(with_relative_imports(file.read_bytes(), folders, file.name))


def with_relative_imports(source: bytes, folders: tuple[str, ...], name: str) -> bytes:
    """Line numbers stay, so that a user's traceback fits the repository."""
    lines = source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import) and any(_is_ours(alias.name) for alias in node.names):
            place = "/".join((*folders, name))
            raise ValueError(f"{place}:{node.lineno}: write `from … import …` for our own code")
        if isinstance(node, ast.ImportFrom) and not node.level and _is_ours(str(node.module)):
            old, new = f"from {node.module} ", f"from {_relative(str(node.module), folders)} "
            row = node.lineno - 1
            lines[row] = lines[row].replace(old.encode(), new.encode(), 1)
    return b"".join(lines)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in (ADDON, *NESTED_PACKAGES)


def _relative(module: str, folders: tuple[str, ...]) -> str:
    parts = tuple(module.split("."))
    parts = parts[1:] if parts[0] == ADDON else parts
    shared = max(count for count in range(len(folders) + 1) if parts[:count] == folders[:count])
    return "." * (len(folders) - shared + 1) + ".".join(parts[shared:])
