# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends Node3D
## Follows the camera over tiles, and builds one of them a frame. All near ones are built at the start.

## Each starts with its file, the least x and z of its box, and the greatest.
@export var tiles: Array = []
## Where to build round, in place of the camera.
@export var follow: Node3D

const STEP := 2.0

var _eye := Vector3.INF
var _waiting: Array = []  # Pairs of a distance and a tile's number, the nearest last.


func _process(_delta: float) -> void:
	var eye := _find_eye()
	if not eye.distance_to(_eye) < STEP:
		look_from(eye, not _eye.distance_to(eye) < 20 * STEP)
	elif _waiting:
		_build(_waiting.pop_back()[1])


## Call it with `at_once` before a picture from somewhere new.
func look_from(eye: Vector3, at_once: bool) -> void:
	_eye = eye
	_waiting.clear()
	for number in tiles.size():
		var distance := _distance_to(number)
		if _is_due(number, distance):
			_waiting.append([distance, number])
	_waiting.sort_custom(func(a: Array, b: Array) -> bool: return a[0] > b[0])
	while _waiting:
		_build(_waiting.pop_back()[1])
		if not at_once:
			break
	_moved()


func _is_due(_number: int, _distance: float) -> bool:
	return false


func _build(_number: int) -> void:
	pass


func _moved() -> void:
	pass


func _distance_to(number: int) -> float:
	var tile: Array = tiles[number]
	var nearest := Vector2(clampf(_eye.x, tile[1], tile[3]), clampf(_eye.z, tile[2], tile[4]))
	return nearest.distance_to(Vector2(_eye.x, _eye.z))


func _open(path: String) -> FileAccess:
	var whole := (owner if owner else self).scene_file_path.get_base_dir().path_join(path)
	var file := FileAccess.open(whole, FileAccess.READ)
	if not file:
		push_error("%s is missing. A game's export needs *.inst, *.tile among its filters." % whole)
	return file


func _find_eye() -> Vector3:
	var viewport := get_viewport()
	if Engine.is_editor_hint():
		viewport = Engine.get_singleton("EditorInterface").get_editor_viewport_3d()
	var followed: Node3D = follow if follow else viewport.get_camera_3d()
	return to_local(followed.global_position) if followed else Vector3.ZERO
