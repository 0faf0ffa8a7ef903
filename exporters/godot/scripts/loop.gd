# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node
## Makes a sound player's stream loop, whatever its import settings say.


func _enter_tree() -> void:
	set("stream", looped(get("stream")))


static func looped(source: AudioStream) -> AudioStream:
	if source == null:
		return null
	var copy := source.duplicate()
	if copy is AudioStreamWAV:
		copy.loop_mode = AudioStreamWAV.LOOP_FORWARD
		copy.loop_end = roundi(copy.get_length() * copy.mix_rate)
	else:
		copy.loop = true
	return copy
