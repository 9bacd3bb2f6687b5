// Eye-dome lighting (Boucheny 2009): a pixel darkens by how far it lies behind those around it.
// A narrow ring outlines edges, and a wide one shades slopes and corners.

uniform sampler2D u_depth;  // logarithmic, 0 to 1
uniform vec2 u_dome_step;  // to the narrow ring, in texture coordinates
uniform float u_dome_strength;

// How far `depth` is behind four pixels: at `offset` and at its quarter turns.
vec4 behind(float depth, vec2 place, vec2 offset) {
    vec2 first = offset * u_dome_step, second = vec2(-offset.y, offset.x) * u_dome_step;
    vec4 around = vec4(
        texture2D(u_depth, place + first).r,
        texture2D(u_depth, place + second).r,
        texture2D(u_depth, place - first).r,
        texture2D(u_depth, place - second).r
    );
    return u_dome_strength * max(depth - around, 0.0);
}

float eye_dome(vec2 place) {
    float depth = texture2D(u_depth, place).r;
    float outline = dot(min(behind(depth, place, vec2(1.0, 0.0)), 2.0), vec4(0.16));
    // Weighted toward one side, as if the light came from the upper left.
    float shade = dot(min(behind(depth, place, vec2(3.0, 3.0)), 1.0), vec4(0.04, 0.14, 0.42, 0.1));
    return 1.15 * exp(-outline - shade);
}
