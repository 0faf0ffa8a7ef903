extends "answering.gd"
## Opens level.tscn, lets the player come to rest, and then walks them forwards.


func _initialize() -> void:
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
	_finish(answer)


func _place(node: Node3D) -> Array:
	return [node.position.x, node.position.y, node.position.z]
