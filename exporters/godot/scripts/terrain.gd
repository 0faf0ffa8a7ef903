# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends "near_camera.gd"
## A large terrain. All of it is solid, and each tile is drawn at the level that its distance picks.
##
## After its box a tile lists the file of each level's shape, and its cells unless a hole has cut it.

const GROUND_LAYER := 1 << 31

## Where each coarser level takes over.
@export var switches: Array = []
@export var material: Material

var _nodes: Array[MeshInstance3D] = []
var _levels := PackedInt32Array()
var _shapes := {}  # By file: the places of its vertices, and its triangles.


func _ready() -> void:
	var painted := StandardMaterial3D.new()
	painted.vertex_color_use_as_albedo = true
	painted.vertex_color_is_srgb = true
	painted.metallic_specular = 0.0
	for number in tiles.size():
		var node := MeshInstance3D.new()
		node.material_override = material if material else painted
		_nodes.append(node)
		_levels.append(-1)
		if not Engine.is_editor_hint():
			node.add_child(_body(number))
		add_child(node)


func _is_due(number: int, distance: float) -> bool:
	var level: int = switches.bsearch(distance)
	# A tile stays fine a little longer, so that it does not flicker.
	return level < _levels[number] or _levels[number] < switches.bsearch(0.9 * distance)


func _build(number: int) -> void:
	_levels[number] = switches.bsearch(_distance_to(number))
	_nodes[number].mesh = _mesh(number, _levels[number])


func _mesh(number: int, level: int) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	var file := _open(tiles[number][0])
	var shape := _shape(tiles[number][5][level])
	if not file or shape.is_empty() or shape[1].is_empty():
		return mesh
	for _finer in level:
		var skipped := 10 * file.get_32()
		file.seek(file.get_position() + skipped)
	var count := file.get_32()
	var heights := file.get_buffer(4 * count).to_float32_array()
	var looks := file.get_buffer(6 * count)
	var places: PackedFloat32Array = shape[0]
	var corner := Vector3(tiles[number][1], 0, tiles[number][2])
	var points := PackedVector3Array()
	var normals := PackedVector3Array()
	var colours := PackedColorArray()
	for n in count:
		var at := 6 * n
		points.append(corner + Vector3(places[2 * n], heights[n], places[2 * n + 1]))
		normals.append((Vector3(looks[at], looks[at + 1], looks[at + 2]) / 127.5 - Vector3.ONE).normalized())
		colours.append(Color8(looks[at + 3], looks[at + 4], looks[at + 5]))
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_COLOR] = colours
	arrays[Mesh.ARRAY_INDEX] = shape[1]
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


func _shape(path: String) -> Array:
	if not _shapes.has(path):
		_shapes[path] = []
		var file := _open(path)
		if file:
			var places := file.get_buffer(8 * file.get_32()).to_float32_array()
			var triangles := file.get_buffer(file.get_length() - file.get_position()).to_int32_array()
			_shapes[path] = [places, triangles]
	return _shapes[path]


func _body(number: int) -> StaticBody3D:
	var tile: Array = tiles[number]
	var cells: Array = tile[6]
	var holder := CollisionShape3D.new()
	var file := _open(tile[0])
	if cells and file:
		var field := HeightMapShape3D.new()
		field.map_width = cells[0] + 1
		field.map_depth = cells[1] + 1
		field.map_data = file.get_buffer(4 * file.get_32()).to_float32_array()
		var size := Vector3(tile[3] - tile[1], 0, tile[4] - tile[2])
		holder.shape = field
		holder.position = Vector3(tile[1], 0, tile[2]) + size / 2
		holder.scale = Vector3(size.x / cells[0], 1, size.z / cells[1])
	elif file:
		holder.shape = _mesh(number, 0).create_trimesh_shape()
	var body := StaticBody3D.new()
	body.collision_layer = 1 | GROUND_LAYER
	body.add_child(holder)
	return body
