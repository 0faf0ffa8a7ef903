"""The files that Godot loads. Each keeps its name and its uid from one export to the next."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from engine_runtime.errors import Problem
from engine_runtime.files import digest_of
from engine_runtime.spool import Content
from exporters.bundle import Bundle, safe_name
from exporters.export_input import ExportInput

from .text_scene import Literal, Properties, TextScene, resource_text, value_text

FOLDER, PROJECT_FILE, SCENE_FILE = "godot", "project.godot", "level.tscn"
_UID = re.compile(rb"uid://[a-z0-9]{1,14}")
_UID_DIGITS = "abcdefghijklmnopqrstuvwxy012345678"
_HASHED = re.compile(r"-[0-9a-f]{12}$")
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # No file on Windows can have these names.
_UNIMPORTED = (".json", ".tris", ".inst", ".tile", ".bin", ".heights")


class Project:
    """The level folder, as a project of its own or as a part of one."""

    def __init__(self, given: ExportInput, bundle: Bundle) -> None:
        self.given, self.bundle = given, bundle
        self._place = place_in_project(bundle.folder) if bundle.folder else None
        for path in [*bundle.assets, *bundle.entries]:
            if not path.endswith(_UNIMPORTED):  # The scene uses copies, whose names stay.
                bundle.add_starter(f"{path}.import", '[remap]\n\nimporter="skip"\n')

    def model_stem(self, model: str) -> str:
        """A bridge's or a tunnel's id changes with its shape, so it is named by its road."""
        placed = self.given.level.placements
        if _HASHED.search(model) and model in placed.models:
            return f"built.{stem_for(placed.ids[placed.models.index(model)].replace('/', '-'))}"
        return stem_for(model)

    def add_settings(self) -> None:
        """A project ignores any folder that holds another."""
        if self._place is None:
            self.bundle.add_starter(
                PROJECT_FILE,
                "config_version=5\n\n[application]\n\n"
                f"config/name={value_text(self.given.level.name)}\n"
                f'run/main_scene="res://{SCENE_FILE}"\n',
            )

    def script(self, scene: TextScene, name: str) -> Literal:
        kind = "Script" if name.endswith(".gd") else "Shader"
        return scene.file(kind, self.add_script(name))

    def material(self, scene: TextScene, shader: str, parameters: Properties) -> Literal:
        values = {f"shader_parameter/{name}": value for name, value in parameters.items()}
        return scene.resource("ShaderMaterial", shader=self.script(scene, shader), **values)

    def add_script(self, name: str) -> str:
        """Scripts are the same for every level, so no name of a designer's can become code."""
        path = f"{FOLDER}/{name}"
        if path not in self.bundle.entries:
            source = "scripts" if name.endswith(".gd") else "shaders"
            text = files(__package__).joinpath(source, name).read_text("utf-8")
            for needed in re.findall(r'"(\w+\.gd(?:shaderinc)?)"', text):
                self.add_script(needed)
            self.bundle.add_starter(f"{path}.uid", f"{self._fresh_uid(path)}\n")
            self.bundle.add_entry(path, text)
        return path

    def add_scene(self, path: str, scene: TextScene) -> str:
        scene.root["script"] = self.script(scene, "written.gd")
        self.bundle.add_entry(path, f'[gd_scene format=3 uid="{self._uid(path)}"]\n{scene.text()}')
        return path

    def add_resource(self, path: str, kind: str, properties: Properties) -> str:
        header = f'[gd_resource type="{kind}" format=3 uid="{self._uid(path)}"]\n'
        self.bundle.add_entry(path, header + resource_text(properties))
        return path

    def add_imported(
        self,
        path: str,
        content: bytes | Content,
        importer: str,
        needed: Properties,
        advised: Properties | None = None,
    ) -> str:
        """The `needed` import settings are set at each export, and the `advised` only at first."""
        settings = "".join(map(_setting, {**(advised or {}), **needed}.items()))
        sidecar, uid = f"{path}.import", self._fresh_uid(path)
        text = f'[remap]\n\nimporter="{importer}"\nuid="{uid}"\n\n[params]\n\n{settings}'
        self.bundle.add_starter(sidecar, text)
        if (found := self.bundle.in_folder(sidecar)) != (amended := _amended(found, needed)):
            self.bundle.amend(sidecar, amended)
        self.bundle.add_entry(path, content)
        return path

    def _uid(self, path: str) -> str:
        """The one that it has, so that it may be moved within its project."""
        found = _UID.search(self.bundle.in_folder(path, 200).partition(b"\n")[0])
        return found[0].decode() if found else self._fresh_uid(path)

    def _fresh_uid(self, path: str) -> str:
        """Two levels in one project differ by their places."""
        seed = f"{self.given.level.name}\n{self._place or ''}\n{path}"
        number, digits = int(digest_of(seed.encode(errors="replace"))[:16], 16) >> 2 | 1 << 62, ""
        while number:
            number, digit = divmod(number, len(_UID_DIGITS))
            digits = _UID_DIGITS[digit] + digits
        return f"uid://{digits}"


def stem_for(key: str) -> str:
    """A file name, without dots, that no other key has."""
    stem = safe_name(f"{key.replace('/', '-')}.x")[0]
    is_own = stem == key and not _DEVICES.fullmatch(stem)
    return stem if is_own else f"{stem}_{digest_of(key.encode(errors='replace'))[:6]}"


def place_in_project(folder: Path) -> str | None:
    """The folder's path in the project round it, if there is one."""
    folder = folder.resolve()
    root = next((it for it in folder.parents if (it / PROJECT_FILE).is_file()), None)
    return folder.relative_to(root).as_posix() if root else None


def folder_problems(folder: Path) -> Iterator[Problem]:
    if (folder / PROJECT_FILE).exists() and place_in_project(folder):
        cause = "While this file is here, the Godot project round the folder ignores the level"
        cure = "Delete it, unless the folder is meant to be a project of its own"
        yield Problem("warning", str(folder / PROJECT_FILE), cause, cure)


def _setting(item: tuple[str, Any]) -> str:
    return f"{item[0]}={value_text(item[1])}\n"


def _amended(text: bytes, needed: Properties) -> bytes:
    """A file with no settings, such as one that is set to be skipped, stays as it is."""
    for item in needed.items() if b"[params]" in text else ():
        line = _setting(item).encode()
        old = re.search(rb"^" + re.escape(item[0].encode()) + rb"=[^\r\n]*", text, re.M)
        text = text.replace(old[0], line[:-1]) if old else text.rstrip() + b"\n" + line
    return text
