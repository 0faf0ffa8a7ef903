extends "answering.gd"
## Looks at level.tscn from each eye of ask.json, and writes what is drawn and solid to answer.json.


func _initialize() -> void:
	var level: Node3D = load("res://level.tscn").instantiate()
	root.add_child(level)
	var camera := Camera3D.new()
	root.add_child(camera)
	await process_frame
	camera.make_current()
	var answers := []
	for question: Array in ask:
		camera.position = Vector3(question[0][0], question[0][1], question[0][2])
		for tick in 10:
			await physics_frame
		var answer := {"drawn": {}, "mirrored": 0, "heights": [], "vertices": []}
		for holder in level.get_node("Scatter").get_children() if level.has_node("Scatter") else []:
			answer.drawn[holder.name] = 0
			for chunk: MultiMeshInstance3D in holder.get_children():
				answer.drawn[holder.name] += chunk.multimesh.visible_instance_count
				if chunk.basis.determinant() < 0:
					answer.mirrored += chunk.multimesh.visible_instance_count
		for tile in level.get_node("Terrain").get_children():
			if tile is MeshInstance3D and tile.mesh.get_surface_count():
				answer.vertices.append(tile.mesh.surface_get_array_len(0))
		for point: Array in question[1]:
			var above := Vector3(point[0], 500, point[1])
			var ray := PhysicsRayQueryParameters3D.create(above, above + Vector3.DOWN * 1000)
			var hit := level.get_world_3d().direct_space_state.intersect_ray(ray)
			answer.heights.append(hit.position.y if hit else null)
		answers.append(answer)
	_finish(answers)
