extends SceneTree
## Opens level.tscn, lets the player come to rest, and then walks them forwards.


func _initialize() -> void:
	var ask: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://ask.json"))
	var level: Node3D = load("res://level.tscn").instantiate()
	root.add_child(level)
	await _ticks(60)
	var player: Node3D = level.get_node("Player")
	var answer := {"nodes": level.find_children("*", "", true, false).size(), "stood_at": _place(player)}
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	await _ticks(int(ask.ticks))
	answer.walked_to = _place(player)
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	level.free()
	OS.delay_msec(500)  # The audio thread lets go of its streams in real time.
	await _ticks(30)
	quit()


func _ticks(count: int) -> void:
	for tick in count:
		await physics_frame


func _place(node: Node3D) -> Array:
	return [node.position.x, node.position.y, node.position.z]
