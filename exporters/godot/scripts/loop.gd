# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node
## Makes a sound player's stream loop, whatever its import settings say.


func _enter_tree() -> void:
	var source: AudioStream = get("stream")
	if source == null:
		return
	var looped := source.duplicate()
	if looped is AudioStreamWAV:
		looped.loop_mode = AudioStreamWAV.LOOP_FORWARD
		looped.loop_end = roundi(looped.get_length() * looped.mix_rate)
	else:
		looped.loop = true
	set("stream", looped)
