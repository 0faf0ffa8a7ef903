extends SceneTree
## What each script of `ask_godot` extends.

var ask: Variant = JSON.parse_string(FileAccess.get_file_as_string("res://ask.json"))


func _ticks(count: int) -> void:
	for tick in count:
		await physics_frame


func _finish(answer: Variant) -> void:
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	for level in root.get_children():
		level.free()
	OS.delay_msec(500)  # The audio thread lets go of its streams in real time.
	await _ticks(30)
	quit()
