// Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
// Layers of tiling textures, from the bottom up, over the ground's vertex colours.
shader_type spatial;
render_mode diffuse_lambert;

#include "colour.gdshaderinc"

uniform int count = 0;
uniform float sizes[12]; // Of one repeat, in metres.
uniform float varieties[12];
uniform vec4 area; // That the weights cover: its least x and z, then its size.
uniform sampler2DArray colors : filter_linear_mipmap_anisotropic, repeat_enable; // With the height in alpha.
uniform sampler2DArray normals : filter_linear_mipmap_anisotropic, repeat_enable; // With the roughness in alpha.
uniform sampler2D noise : filter_linear_mipmap, repeat_enable;
uniform sampler2D weights_0 : hint_default_black, filter_linear_mipmap, repeat_disable; // Three layers in each.
uniform sampler2D weights_1 : hint_default_black, filter_linear_mipmap, repeat_disable;
uniform sampler2D weights_2 : hint_default_black, filter_linear_mipmap, repeat_disable;
uniform sampler2D weights_3 : hint_default_black, filter_linear_mipmap, repeat_disable;

const float BLEND_GAIN = 3.0;
const float SECOND_SCALE = 0.71;
const float SWAP_SPAN = 13.6;
const float SWAP_GAIN = 5.0;
const float SHADE_SPAN = 296.0;
const float SHADE = 0.45;
const float BLOTCH_SPAN = 72.0;
const vec3 BLOTCH = vec3(0.5, 0.26, 0.16);

varying vec3 place;
varying vec3 facing;
varying vec3 bare;

struct Texel {
	vec4 colour;
	vec4 tilt; // What is added to the normal, and the roughness.
};

void vertex() {
	place = VERTEX;
	facing = NORMAL;
	bare = to_linear(COLOR.rgb);
}

// The picture's right and its down lie along two axes. `at` has the point and its two derivatives.
Texel texel(int layer, mat3 at, vec3 right, vec3 down) {
	vec3 u = right * at;
	vec3 v = down * at;
	vec3 spot = vec3(u.x, v.x, float(layer));
	vec4 colour = textureGrad(colors, spot, vec2(u.y, v.y), vec2(u.z, v.z));
	vec4 bump = textureGrad(normals, spot, vec2(u.y, v.y), vec2(u.z, v.z));
	vec3 tilt = right * (bump.x * 2.0 - 1.0) - down * (bump.y * 2.0 - 1.0);
	return Texel(vec4(to_linear(colour.rgb), colour.a), vec4(tilt, bump.a));
}

Texel mixed(Texel first, Texel second, float share) {
	return Texel(mix(first.colour, second.colour, share), mix(first.tilt, second.tilt, share));
}

// From above in two sizes, which hides the repeat, and on steep ground from the sides.
Texel projected(int layer, mat3 at, vec2 sides) {
	float swap = textureGrad(noise, at[0].xz / SWAP_SPAN, at[1].xz / SWAP_SPAN, at[2].xz / SWAP_SPAN).g;
	Texel found = mixed(
		texel(layer, at, vec3(1, 0, 0), vec3(0, 0, 1)),
		texel(layer, at * SECOND_SCALE, vec3(1, 0, 0), vec3(0, 0, 1)),
		clamp((swap - 0.5) * SWAP_GAIN + 0.5, 0.0, 1.0));
	if (sides.x > 0.02) {
		found = mixed(found, texel(layer, at, vec3(0, 0, -1), vec3(0, -1, 0)), sides.x);
	}
	if (sides.y > 0.02) {
		found = mixed(found, texel(layer, at, vec3(1, 0, 0), vec3(0, -1, 0)), sides.y);
	}
	return found;
}

void fragment() {
	vec2 spot = (place.xz - area.xy) / area.zw;
	vec3 weights[4] = {
		texture(weights_0, spot).rgb, texture(weights_1, spot).rgb,
		texture(weights_2, spot).rgb, texture(weights_3, spot).rgb};
	vec3 shade = (texture(noise, place.xz / SHADE_SPAN).b - 0.5) * SHADE
		+ (texture(noise, place.xz / BLOTCH_SPAN).g - 0.5) * BLOTCH;
	mat3 at = mat3(place, dFdx(place), dFdy(place));
	vec3 normal = normalize(facing);
	vec3 powers = pow(normal * normal + 1e-6, vec3(3.0));
	vec2 sides = vec2(powers.x / (powers.x + powers.y), powers.z / (powers.x + powers.y + powers.z));

	float under = max(1.0 - dot(weights[0] + weights[1] + weights[2] + weights[3], vec3(1.0)), 0.0);
	Texel ground = Texel(vec4(bare, 0.5), vec4(0.0, 0.0, 0.0, 1.0));
	for (int layer = 0; layer < count; layer++) {
		float weight = weights[layer / 3][layer % 3];
		under += weight;
		if (weight > 0.002) {
			Texel own = projected(layer, at * (1.0 / sizes[layer]), sides);
			float share = (weight / under - 0.5) * BLEND_GAIN + 0.5 + (own.colour.a - 0.5) * (BLEND_GAIN - 1.0);
			own.colour.rgb *= 1.0 + shade * varieties[layer];
			ground = mixed(ground, own, clamp(share, 0.0, 1.0));
		}
	}
	ALBEDO = for_renderer(ground.colour.rgb);
	ROUGHNESS = ground.tilt.a;
	SPECULAR = sqrt(0.5 * min(1.0 - ground.tilt.a, 0.5));
	NORMAL = normalize(mat3(VIEW_MATRIX) * mat3(MODEL_MATRIX) * (normal + ground.tilt.xyz));
}
