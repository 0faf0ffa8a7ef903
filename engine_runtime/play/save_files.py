"""Snapshots as files."""

from contextlib import suppress
from pathlib import Path

from engine_runtime.errors import InputError
from engine_runtime.files import refuse_other_kind, replace_file
from engine_runtime.level import LoadedLevel
from engine_runtime.records import Json, decode, encode
from engine_runtime.records.text import format_json, read_json

from .game import Game
from .scripts.script import Script
from .snapshot import Snapshot

FORMAT = "fieldwalk-save"
VERSION = 1


def write_save(path: Path, game: Game) -> None:
    refuse_other_file(path)
    header = {"format": FORMAT, "version": VERSION, "level": game.state.level.name}
    replace_file(path, format_json(header | {"snapshot": game.snapshot()}).encode())


def refuse_other_file(path: Path) -> None:
    refuse_other_kind(path, "a save", _is_save)


def _is_save(path: Path) -> bool:
    with suppress(InputError):
        data = read_json(path)
        return isinstance(data, dict) and data.get("format") == FORMAT
    return False


def write_script(path: Path, script: Script) -> None:
    replace_file(path, format_json(encode(script)).encode())


def read_save(path: Path) -> Json:
    """The snapshot in a save."""
    data = read_json(path)
    try:
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            cure = "Choose a file written by Save in play, or by fieldwalk play --save"
            raise InputError("$.format", "This JSON is not a save", cure)
        version = decode(int, data.get("version"), "$.version")
        if version != VERSION:
            cause = f"The save is version {version}, and this Fieldwalk reads {VERSION}"
            raise InputError("$.version", cause, "Update Fieldwalk")
        decode(Snapshot, data.get("snapshot"), "$.snapshot")
    except InputError as error:
        raise error.within(path) from None
    return data["snapshot"]


def prepare_game(
    loaded: LoadedLevel, script: Script | None, save: Path | None, seed: str | None = None
) -> Game:
    """At the save if there is one, else at the script's own start, else at the spawn."""
    snapshot = read_save(save) if save else script.start if script else None
    if snapshot is None:
        return Game.start(loaded, script.seed if script else seed)
    try:
        game = Game.start(loaded, decode(Snapshot, snapshot).seed)
        game.restore(snapshot)
    except InputError as error:
        raise error.within(save or "The script's start") from None
    return game
