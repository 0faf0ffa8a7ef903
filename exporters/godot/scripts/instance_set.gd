# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends "near_camera.gd"
## Draws the tiles of instances that are near the camera, and makes the nearest solid.

## Each has "levels", "switches" and "distance". A solid one has "shapes" and "solid_from".
@export var species: Array = []
## Whether any instance is mirrored.
@export var has_mirrors := false
## How far those with no distance of their own are drawn.
@export var far := 800.0
## Bodies further than this from the camera pass through.
@export var solid_within := 60.0

const WIDEST_CHUNK := 32
const AHEAD := 8.0
const MIRROR := Vector3(-1, 1, 1)

var _meshes: Array = []
var _reach := 0.0
var _chunks := {}  # By tile: dictionaries of "kind", "node", "rows", "box" and "body".


func _ready() -> void:
	for kind: Dictionary in species:
		_reach = maxf(_reach, kind.distance if kind.distance else far)
		_reach = maxf(_reach, solid_within if kind.has("shapes") else 0.0)
		_meshes.append(kind.levels.map(_mesh_in))


func _is_due(number: int, distance: float) -> bool:
	if distance > _reach + 2 * AHEAD and _chunks.has(number):
		for chunk: Dictionary in _chunks[number]:
			chunk.node.queue_free()
		_chunks.erase(number)
	return distance < _reach + AHEAD and not _chunks.has(number)


func _build(number: int) -> void:
	_chunks[number] = []
	var tile: Array = tiles[number]
	var file := _open(tile[0])
	if not file:
		return
	file.seek(12)
	var counts := file.get_buffer(4 * species.size()).to_int32_array()
	for kind in counts.size():
		var rows := file.get_buffer(48 * counts[kind]).to_float32_array()
		var parts := {Rect2(tile[1], tile[2], tile[3] - tile[1], tile[4] - tile[2]): rows}
		var far_off: float = species[kind].distance if species[kind].distance else far
		var side := clampi(nearest_po2(int(far_off / 6)), 4, WIDEST_CHUNK)
		if tile[3] - tile[1] > side:
			parts = _split(rows, side)
		for box: Rect2 in parts if rows else {}:
			var hands: Array = _by_hand(parts[box]) if has_mirrors else [parts[box]]
			for hand in hands.size():
				if hands[hand]:
					_chunks[number].append(_chunk(kind, hands[hand], box, hand == 1))
					_show(_chunks[number][-1])


func _moved() -> void:
	for chunks: Array in _chunks.values():
		chunks.map(_show)


func _split(rows: PackedFloat32Array, side: float) -> Dictionary:
	var parts := {}
	for at in range(0, rows.size(), 12):
		var box := Rect2((Vector2(rows[at + 3], rows[at + 11]) / side).floor() * side, Vector2.ONE * side)
		parts.get_or_add(box, PackedFloat32Array()).append_array(rows.slice(at, at + 12))
	return parts


## The plain ones, then the mirrored. Godot chooses the front face once for each node.
func _by_hand(rows: PackedFloat32Array) -> Array:
	var hands := [PackedFloat32Array(), PackedFloat32Array()]
	for at in range(0, rows.size(), 12):
		hands[int(_place(rows, at).basis.determinant() < 0)].append_array(rows.slice(at, at + 12))
	return hands


func _place(rows: PackedFloat32Array, at: int) -> Transform3D:
	var axes := [0, 1, 2, 3].map(
		func(n: int) -> Vector3: return Vector3(rows[at + n], rows[at + 4 + n], rows[at + 8 + n])
	)
	return Transform3D(axes[0], axes[1], axes[2], axes[3])


func _chunk(kind: int, rows: PackedFloat32Array, box: Rect2, is_mirrored: bool) -> Dictionary:
	var node := MultiMeshInstance3D.new()
	var drawn := rows
	if is_mirrored:
		node.scale = MIRROR
		drawn = rows.duplicate()
		for at in range(0, rows.size(), 12):
			for n in 4:
				drawn[at + n] = -rows[at + n]
	node.cast_shadow = species[kind].get("cast_shadow", node.cast_shadow)
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = _meshes[kind][0]
	node.multimesh.instance_count = int(rows.size() / 12.0)
	node.multimesh.buffer = drawn
	add_child(node)
	return {"kind": kind, "node": node, "rows": rows, "box": box, "body": null}


## Those that are drawn furthest come first, so a chunk thins out by drawing fewer.
func _show(chunk: Dictionary) -> void:
	var kind: Dictionary = species[chunk.kind]
	var flat := Vector2(_eye.x, _eye.z)
	var gap := flat.distance_to(flat.clamp(chunk.box.position, chunk.box.end))
	var distance := Vector2(flat.distance_to(chunk.box.get_center()), _eye.y - chunk.rows[7]).length()
	var share := clampf(2 - 2 * distance / kind.distance, 0, 1) if kind.distance else float(distance < far)
	var batch: MultiMesh = chunk.node.multimesh
	batch.visible_instance_count = roundi(share * batch.instance_count)
	var mesh: Mesh = _meshes[chunk.kind][kind.switches.bsearch(distance)]
	if batch.mesh != mesh:
		batch.mesh = mesh
	if kind.has("shapes") and gap < solid_within and not chunk.body and not Engine.is_editor_hint():
		chunk.body = _body(kind, chunk.rows)
		chunk.body.transform = chunk.node.transform.affine_inverse()
		chunk.node.add_child(chunk.body)


func _body(kind: Dictionary, rows: PackedFloat32Array) -> StaticBody3D:
	var body := StaticBody3D.new()
	for at in range(0, rows.size(), 12):
		var place := _place(rows, at)
		var size := place.basis.get_scale().abs()
		if size[size.max_axis_index()] >= kind.solid_from and size[size.min_axis_index()] > 0:
			for part: Array in kind.shapes:
				var holder := body.create_shape_owner(body)
				body.shape_owner_set_transform(holder, place * part[1])
				body.shape_owner_add_shape(holder, part[0])
	return body


func _mesh_in(model: PackedScene) -> Mesh:
	var source := model.instantiate()
	var parts := source.find_children("*", "MeshInstance3D")
	var mesh: Mesh = parts[0].mesh if parts else null
	source.free()
	return mesh
