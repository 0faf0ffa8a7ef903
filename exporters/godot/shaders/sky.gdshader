// Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
shader_type sky;

#include "colour.gdshaderinc"

uniform vec4 zenith : source_color;
uniform vec4 horizon : source_color;
uniform float strength = 1.0;
uniform bool has_panorama = false;
uniform sampler2D panorama : filter_linear, repeat_enable;
uniform bool is_linear = true;
uniform float turn = 0.0;

void sky() {
	float rise = max(smoothstep(-0.7, 0.7, EYEDIR.y) * 2.0 - 1.0, 0.0);
	vec3 seen = mix(from_renderer(horizon.rgb), from_renderer(zenith.rgb), rise);
	if (has_panorama) {
		float rim = 0.5 / float(textureSize(panorama, 0).y);
		float down = clamp(acos(clamp(EYEDIR.y, -1.0, 1.0)) / PI, rim, 1.0 - rim);
		seen = textureLod(panorama, vec2(0.5 + (atan(EYEDIR.z, EYEDIR.x) + turn) / TAU, down), 0.0).rgb;
		seen = is_linear ? seen : to_linear(seen);
	}
	COLOR = for_renderer(seen * strength);
}
