# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Light3D
## The Compatibility renderer adds a light that casts shadows to the picture in sRGB, which is too bright.

@export var color_in_compatibility := Color.WHITE


func _ready() -> void:
	if shadow_enabled and RenderingServer.get_current_rendering_method() == "gl_compatibility":
		light_color = color_in_compatibility
		if get_class() != "DirectionalLight3D":
			shadow_bias = 0.25  # Or curved surfaces would be striped.
