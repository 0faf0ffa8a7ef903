// Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
vec3 to_linear(vec3 srgb) {
	return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

// The Compatibility renderer takes a shader's colours as sRGB, and the others as linear.
vec3 for_renderer(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	linear = max(linear, vec3(0.0));
	return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, lessThan(linear, vec3(0.0031308)));
#else
	return linear;
#endif
}

// Of a uniform with the hint source_color.
vec3 from_renderer(vec3 given) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return to_linear(given);
#else
	return given;
#endif
}
