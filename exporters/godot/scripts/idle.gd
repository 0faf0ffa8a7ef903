# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node3D
## Loops a character's idle clip, until a script of the game's plays another.

@export var clip := ""


func _ready() -> void:
	for player: AnimationPlayer in find_children("*", "AnimationPlayer", true, false):
		if player.has_animation(clip):
			player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
			player.play(clip)
