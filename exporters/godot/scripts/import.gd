# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends EditorScenePostImport
## Turns vertex colours on, which some versions of Godot do not, and sets what glTF's importer skips.


func _post_import(scene: Node) -> Object:
	for part: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
		for surface in part.mesh.get_surface_count():
			_finish(part.mesh, surface)
	return scene


func _finish(mesh: ArrayMesh, surface: int) -> void:
	var material := mesh.surface_get_material(surface) as BaseMaterial3D
	if not material:
		material = StandardMaterial3D.new()
		mesh.surface_set_material(surface, material)
	if mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_COLOR:
		material.vertex_color_use_as_albedo = true
		material.vertex_color_is_srgb = true  # Fieldwalk writes them so.
	if material.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS and not material.albedo_texture:
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA  # A pane lets light through.
	var extras: Variant = material.get_meta("extras", {})
	var own: Dictionary = extras.get("fieldwalk", {}) if extras is Dictionary else {}
	for property: String in ["metallic_specular", "clearcoat_enabled", "clearcoat", "clearcoat_roughness"]:
		if own.has(property):
			material.set(property, own[property])
