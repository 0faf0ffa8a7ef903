extends "answering.gd"
## Saves what the player sees at the start as picture.png.


func _initialize() -> void:
	var level: Node3D = load("res://level.tscn").instantiate()
	root.add_child(level)
	for frame in 4:
		await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png("res://picture.png")
	_finish(null)
