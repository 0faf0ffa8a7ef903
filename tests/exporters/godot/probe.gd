extends "answering.gd"
## Opens level.tscn, answers the questions of ask.json and writes answer.json.


func _initialize() -> void:
	var level: Node3D = load(ask.scene).instantiate()
	root.add_child(level)
	await _ticks(30)
	var player: CharacterBody3D = level.get_node("Player")
	var answer := {"heights": [], "weights": [], "props": {}, "batches": [], "markers": {}}

	for point: Array in ask.ground:
		var above := Vector3(point[0], 500, point[1])
		var ray := PhysicsRayQueryParameters3D.create(above, above + Vector3.DOWN * 1000, 1, [player.get_rid()])
		answer.heights.append(level.get_world_3d().direct_space_state.intersect_ray(ray).position.y)
	for point: Array in ask.listeners:
		answer.weights.append(level.get_node("Ambience").weights(Vector3(point[0], point[1], point[2])))
	for prop: Node3D in level.get_node("Props").get_children():
		var parts := prop.find_children("*", "MeshInstance3D", true, false)
		answer.props[prop.get_meta("id")] = {"matrix": _rows(parts[0].global_transform), "levels": parts.map(_level)}
	for chunk in level.get_node("Scatter").get_children():
		answer.batches.append({"buffer": chunk.get_child(0).multimesh.buffer, "levels": chunk.get_children().map(_level)})
	for marker: Node3D in level.get_node("Markers").get_children():
		answer.markers[marker.get_meta("id")] = {"matrix": _rows(marker.transform), "properties": marker.get_meta("properties")}
	var bed: AudioStreamPlayer = level.get_node("Ambience").get_child(0)
	answer.bed = {"playing": bed.playing, "volume": bed.volume_linear, "loop_end": bed.stream.loop_end}

	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	await _ticks(240)
	answer.walked_to = [player.position.x, player.position.y, player.position.z]
	_finish(answer)


func _rows(place: Transform3D) -> Array:
	return range(3).map(func(row): return [place.basis.x[row], place.basis.y[row], place.basis.z[row], place.origin[row]])


func _level(part: GeometryInstance3D) -> Dictionary:
	var mesh: Mesh = part.mesh if part is MeshInstance3D else part.multimesh.mesh
	return {
		"triangles": mesh.get_faces().size() / 3,
		"range": [part.visibility_range_begin, part.visibility_range_begin_margin, part.visibility_range_end],
		"has_parent": part.get_node_or_null(part.visibility_parent) is GeometryInstance3D,
	}
