// Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
// UV is the speed of the flow, and the vertex colour's alpha fades the shore.
shader_type spatial;
render_mode cull_disabled;

#include "colour.gdshaderinc"

uniform vec4 color : source_color;
uniform float roughness = 0.08;
uniform sampler2D noise : filter_linear_mipmap, repeat_enable;

const float PERIOD = 3.0; // Ripples drift for so many seconds, and then fade into a second set.
const vec3 FOAM = vec3(0.36, 0.46, 0.48);

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

vec3 ripples_at(vec2 point, vec2 flow, float phase) {
	return 0.5 + 0.45 * (texture(noise, (point - flow * (phase - 0.5) * PERIOD) / 5.0).rgb - 0.5);
}

void fragment() {
	float phase = fract(TIME / PERIOD);
	vec3 ripples = mix(ripples_at(place, UV, phase), ripples_at(place, UV, fract(phase + 0.5)), abs(phase * 2.0 - 1.0));
	float speed = length(UV);
	float foam = clamp((speed * 0.06 + ripples.z - 0.8) * 2.2 + 0.5, 0.0, 1.0) * clamp((speed - 0.3) * 2.0 + 0.5, 0.0, 1.0);
	ALBEDO = for_renderer(mix(from_renderer(color.rgb), FOAM, foam));
	ALPHA = color.a * COLOR.a;
	ROUGHNESS = roughness;
	NORMAL = normalize(mat3(VIEW_MATRIX) * vec3((ripples.x - 0.5) * 0.3, 1.0, (ripples.y - 0.5) * 0.3));
}
