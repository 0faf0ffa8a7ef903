extends "answering.gd"
## Plays the walks of ask.json with key presses, each in a fresh level, and answers with the feet's places.

const KEYS := {
	"moveForward": KEY_W, "moveBack": KEY_S, "moveLeft": KEY_A, "moveRight": KEY_D,
	"sprint": KEY_SHIFT, "jump": KEY_SPACE, "crouch": KEY_C, "interact": KEY_E,
}

var _held := []


func _initialize() -> void:
	var answers := []
	var scene: PackedScene = load("res://level.tscn")
	for walk: Dictionary in ask:
		var level := scene.instantiate()
		var player: Node3D = level.get_node("Player")
		player.position = Vector3(walk.start[0], walk.start[1] + 0.01, walk.start[2])
		await process_frame
		root.add_child(level)
		var places := []
		for tick: Array in walk.ticks:
			player.rotation.y = tick[0] + PI
			_hold(tick[1])
			await process_frame
			places.append([player.position.x, player.position.y, player.position.z])
		answers.append(places)
		level.free()
	_finish(answers)


## "interact" is let go at once, as a quick tap is.
func _hold(actions: Array) -> void:
	for action: String in KEYS:
		if (action in actions) != (action in _held):
			_send(KEYS[action], action in actions)
	_send(KEYS.interact, false)
	_held = actions
	Input.flush_buffered_events()


func _send(code: Key, is_pressed: bool) -> void:
	var key := InputEventKey.new()
	key.physical_keycode = code
	key.pressed = is_pressed
	Input.parse_input_event(key)
