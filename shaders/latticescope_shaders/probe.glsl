// The probe's overlay, for images and clouds alike. Within its circle, whatever took no part dims to 15%,
// and whatever did is lit by its weight.

uniform vec3 u_probe;  // centre and radius in logical pixels; a radius of 0 hides it
uniform vec3 u_glow_colour;

const float CONTEXT = 0.15;

vec3 under_probe(vec3 colour, float glow, vec2 screen) {
    float inside = clamp(u_probe.z - distance(screen, u_probe.xy), 0.0, 1.0);
    vec3 lit = mix(colour, u_glow_colour, 0.8 * glow);
    return mix(colour, mix(CONTEXT * colour, lit, min(1.6 * glow, 1.0)), inside);
}
