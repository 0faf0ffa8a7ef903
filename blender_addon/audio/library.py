"""The library, which is the file's sounds, and how other features choose from it.

A feature declares `sound_property`, shows it with `draw_sound`, stores `sound_id` in its part of
the Level, and gets the sound back on import from `restored_sound`.
"""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from blender_addon.core.finite import check_group
from blender_addon.core.ids import slug
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import by_session_uid
from blender_addon.core.ui.base import setting_changed
from engine_runtime.audio.formats import MAX_BYTES, Header, read_header
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.audio import Sound

from .synthesis import READY_SOUNDS, ready_wav

AMBIENCE_BUS, EFFECTS_BUS = "ambience", "sfx"

CHOOSER = "fieldwalk_chooser"  # In a context: what a ready sound is given to.
previewing: dict[int, Any] = {}  # The device's handle, by the sound's session_uid.


def sound_property(name: str = "Sound", description: str = "The sound to play") -> Any:
    return bpy.props.PointerProperty(
        type=bpy.types.Sound, name=name, description=description, update=setting_changed
    )


def draw_sound(layout: bpy.types.UILayout, owner: Any, name: str, *, text: str = "") -> None:
    """Browse the library, open a file, take a ready sound, or listen."""
    row = layout.row(align=True)
    row.template_ID(owner, name, open="sound.open", text=text)
    if sound := getattr(owner, name):
        draw_preview_button(row, sound)
    else:
        draw_ready_menu(row, owner, name, "Ready Sound")


def draw_ready_menu(layout: bpy.types.UILayout, owner: Any, name: str, text: str) -> None:
    layout.context_pointer_set(CHOOSER, owner)
    layout.context_string_set(f"{CHOOSER}_property", name)
    layout.menu("FIELDWALK_MT_ready_sounds", text=text)


def draw_preview_button(layout: bpy.types.UILayout, sound: bpy.types.Sound) -> None:
    icon = "PAUSE" if sound.session_uid in previewing else "PLAY"
    layout.operator("fieldwalk.preview_sound", text="", icon=icon).sound = sound.name_full


def sound_id(reading: Reading, sound: bpy.types.Sound | None, bus: str = EFFECTS_BUS) -> str | None:
    """Add the sound to the level. Unless it names a bus, its first user's `bus` is taken."""
    if sound is None:
        return None
    identifier = sound_ids()[sound.session_uid]
    if identifier not in reading.level.audio.sounds:
        put_sound(reading, _read_sound(reading, sound, identifier, bus))
    return identifier


def restored_sound(restoring: Restoring, identifier: str | None) -> bpy.types.Sound | None:
    if identifier not in restoring.level.audio.sounds:
        return None
    alike = (sound for sound in bpy.data.sounds if sound.fieldwalk_sound.id == identifier)
    return max(alike, key=lambda sound: sound.session_uid, default=None)


def put_sound(reading: Reading, sound: Sound) -> None:
    sounds = dict(sorted((reading.level.audio.sounds | {sound.id: sound}).items()))
    reading.update(audio=replace(reading.level.audio, sounds=sounds))


def sound_ids() -> dict[int, str]:
    """By session_uid. A stored id outlives renaming, and stays with its first owner."""
    owners: dict[str, int] = {}
    sounds = sorted(bpy.data.sounds, key=lambda s: (not s.fieldwalk_sound.id, s.session_uid))
    for sound in sounds:
        identifier = stem = sound.fieldwalk_sound.id or slug(_without_suffix(sound.name))
        count = 1
        while identifier in owners:
            count += 1
            identifier = f"{stem}-{count}"
        owners[identifier] = sound.session_uid
    return {owner: identifier for identifier, owner in owners.items()}


def store_sound_ids(*_: Any) -> None:
    ids = sound_ids()
    for sound in bpy.data.sounds:
        if sound.is_editable and sound.fieldwalk_sound.id != ids[sound.session_uid]:
            sound.fieldwalk_sound.id = ids[sound.session_uid]


def find_sound(text: str) -> bpy.types.Sound | None:
    """By name or id in the library, or else a ready sound or a file. None for empty text."""
    if not text:
        return None
    named = (s for s in bpy.data.sounds if text in (s.name_full, s.name, s.fieldwalk_sound.id))
    return next(named, None) or (ready_sound(text) if text in READY_SOUNDS else load_sound(text))


def ready_sound(name: str) -> bpy.types.Sound:
    """Packed, and kept only while it is used. It is made if the file does not have it yet."""
    path, content = f"//sounds/{name}.wav", ready_wav(name)
    alike = (it for it in bpy.data.sounds if it.packed_file and it.filepath == path)
    if sound := next((it for it in alike if it.packed_file.data == content), None):
        return sound
    sound = _sound_holding(content, path)
    sound.name = name
    sound.fieldwalk_sound.loop = READY_SOUNDS[name].loops
    store_sound_ids()
    return sound


def load_sound(filepath: str) -> bpy.types.Sound:
    path = Path(bpy.path.abspath(filepath)).absolute()
    try:
        _file_header(path, _stamp(path))
    except InputError as error:
        raise error.within(path) from None
    is_relative = bpy.data.is_saved and bpy.context.preferences.filepaths.use_relative_paths
    sound = bpy.data.sounds.load(str(path), check_existing=True)
    if is_relative and Path(bpy.data.filepath).anchor == path.anchor:
        sound.filepath = bpy.path.relpath(str(path))
    if not sound.fieldwalk_sound.id:
        sound.name = _without_suffix(sound.name)
    sound.use_fake_user = True
    store_sound_ids()
    return sound


def sound_header(sound: bpy.types.Sound) -> Header:
    """Raises InputError if the sound's file cannot be played. Quick the second time."""
    if sound.packed_file:
        return _packed_header(sound.session_uid, sound_stamp(sound))
    path = _path_of(sound)
    try:
        return _file_header(path, _stamp(path))
    except InputError as error:
        raise error.within(path) from None


def sound_stamp(sound: bpy.types.Sound) -> object:
    """Changes when the sound's bytes do."""
    if sound.packed_file:
        return sound.filepath, sound.packed_file.size
    return sound.filepath, _stamp(Path(bpy.path.abspath(sound.filepath, library=sound.library)))


def sound_bytes(session_uid: int) -> bytes:
    """Looks the sound up, since undo frees what a reference points to."""
    sound = by_session_uid(session_uid, bpy.data.sounds)
    if sound is None:
        raise InputError("", "The sound has been removed from the file", "Add it again")
    return bytes(sound.packed_file.data) if sound.packed_file else _read(_path_of(sound))


def _without_suffix(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return stem if stem and suffix.lower() in ("wav", "ogg", "flac", "mp3") else name


def _path_of(sound: bpy.types.Sound) -> Path:
    if sound.filepath.startswith("//") and not sound.library and not bpy.data.is_saved:
        cause = "The path is relative to a Blender file that has not been saved"
        raise InputError(sound.filepath, cause, "Save the file first")
    return Path(bpy.path.abspath(sound.filepath, library=sound.library))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _read(path: Path) -> bytes:
    if not path.is_file():
        cure = "Put it back, or choose it again under Sound > Library"
        raise InputError("", "The sound's file is missing", cure)
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise InputError("", error.strerror or str(error), "Check that you may read it") from None


@functools.lru_cache(1024)
def _file_header(path: Path, _stamp: object) -> Header:
    return read_header(_read(path))


@functools.lru_cache(1024)
def _packed_header(session_uid: int, _stamp: object) -> Header:
    return read_header(sound_bytes(session_uid))


def _read_sound(reading: Reading, sound: bpy.types.Sound, identifier: str, bus: str) -> Sound:
    settings, url = sound.fieldwalk_sound, None
    try:
        check_group(settings, sound.name)
    except InputError as error:
        reading.refuse(sound, error)
        return Sound(id=identifier, bus=bus)
    try:
        if sound.filepath or sound.packed_file:
            url = f"sounds/{identifier}{sound_header(sound).suffix}"
            reading.assets.add(url, functools.partial(sound_bytes, sound.session_uid))
    except InputError as error:
        is_used = sound.users > sound.use_fake_user
        cause = f"{error.place}: {error.cause}" if error.place else error.cause
        (reading.error if is_used else reading.warn)(sound, cause, error.cure)
    return settings.to_record(reading.space, id=identifier, bus=settings.bus or bus, url=url)


def restore_sound(restoring: Restoring, identifier: str, record: Sound) -> None:
    sound = _packed_sound(restoring, record.url)
    sound.name, sound.use_fake_user = identifier, True
    sound.fieldwalk_sound.from_record(replace(record, id=identifier), restoring.space)


def _packed_sound(restoring: Restoring, url: str | None) -> bpy.types.Sound:
    """One whose file cannot be read keeps its settings and its users, and has no data."""
    try:
        data = b"" if url is None else restoring.assets.read(url)
        header = None if url is None else read_header(data)
    except InputError as error:
        data, header = b"", None
        restoring.problems.append(Problem.of(error, "warning", place=error.place or url or ""))
    name = _without_suffix((url or "").rpartition("/")[2])
    return _sound_holding(
        data, f"//sounds/{slug(name)}{header.suffix if header else ''}" if url else ""
    )


def _sound_holding(content: bytes, filepath: str) -> bpy.types.Sound:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "sound")).write_bytes(content)
        sound = bpy.data.sounds.load(str(path))
        if content:
            sound.pack()
        sound.filepath = filepath
    return sound
