# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends Node3D
## Godot saves an open scene before each run. If nothing in it was edited, this lists the saved file
## as Fieldwalk's own, so that the next export may replace it. In a game it does nothing.

const MANIFEST := ".fieldwalk-files"

var _as_opened := ""


func _notification(what: int) -> void:
	if not Engine.is_editor_hint() or owner:
		return
	if what == NOTIFICATION_READY and _listed().contains(_entry()):
		_remember.call_deferred()
	elif what == NOTIFICATION_EDITOR_POST_SAVE and _as_opened and _as_opened == _fingerprint():
		var manifest := FileAccess.open(_folder().path_join(MANIFEST), FileAccess.READ_WRITE)
		if manifest and not _listed().contains(_entry()):
			manifest.seek_end()
			manifest.store_line(_entry())


func _remember() -> void:
	_as_opened = _fingerprint()


func _fingerprint() -> String:
	var packed := PackedScene.new()
	packed.pack(self)
	return var_to_str(packed.get("_bundled")).sha256_text()


func _folder() -> String:
	var folder := scene_file_path.get_base_dir()
	while folder != folder.get_base_dir() and not FileAccess.file_exists(folder.path_join(MANIFEST)):
		folder = folder.get_base_dir()
	return folder


func _listed() -> String:
	var path := _folder().path_join(MANIFEST)
	return FileAccess.get_file_as_string(path) if FileAccess.file_exists(path) else ""


func _entry() -> String:
	var path := scene_file_path.trim_prefix(_folder()).trim_prefix("/")
	return "%s  %s" % [FileAccess.get_sha256(scene_file_path), path]
