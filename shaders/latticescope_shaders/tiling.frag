#version 120
// The lattice for d = 2, found afresh at each pixel, so that its cost is the same at any zoom.

#include "simplex.glsl"
#include "sphere.glsl"

// The plane at the middle of the view, from a vertex of remainder 0 near it, and its change for each logical pixel.
uniform vec3 u_middle;
uniform vec3 u_across;
uniform vec3 u_down;
uniform vec2 u_middle_px;
uniform vec3 u_to_x;  // the way back, in logical pixels for each lattice unit
uniform vec3 u_to_y;
uniform vec3 u_edge_gaps;  // logical pixels between neighbouring edges, for each of their three directions
uniform float u_edge_px;  // an edge's length, seen from above
uniform float u_pixel;  // a device pixel in logical ones
uniform float u_rim;  // where the plane has faded out, in lattice units from the middle
uniform float u_radius;  // of a vertex, in logical pixels
uniform vec4 u_strengths;  // from 0 to 1: the tint, the edges, the permutohedra and the vertices
uniform float u_opacity;
uniform vec3 u_hue_0;  // by remainder
uniform vec3 u_hue_1;
uniform vec3 u_hue_2;
uniform vec3 u_ink;
uniform vec3 u_plane;
uniform vec3 u_background;
varying vec2 v_screen;

float within(float reach, float distance_px) {
    return clamp((reach - distance_px) / u_pixel + 0.5, 0.0, 1.0);
}

// Each vertex lights the plane by the cube of its weight, which keeps the three hues from mixing into mud.
vec3 glow(vec3 weights) {
    vec3 light = weights * weights * weights;
    return light.x * (u_hue_0 - u_plane) + light.y * (u_hue_1 - u_plane) + light.z * (u_hue_2 - u_plane);
}

// Edges run where two coordinates differ by a multiple of 3.
float edge_distance(vec3 elevated) {
    vec3 gaps = abs(fract((elevated - elevated.yzx) / 3.0 + 0.5) - 0.5) * u_edge_gaps;
    return min(gaps.x, min(gaps.y, gaps.z));
}

void main() {
    vec2 screen = v_screen - u_middle_px;
    vec3 from_middle = screen.x * u_across + screen.y * u_down;
    vec3 elevated = u_middle + from_middle;
    Simplex simplex = enclose(elevated);

    // The heaviest vertex is the nearest, and its permutohedron ends where the next is as heavy.
    vec3 weights = simplex.weights;
    float most = max(weights.x, max(weights.y, weights.z));
    float second = 1.0 - most - min(weights.x, min(weights.y, weights.z));
    float remainder = weights.x == most ? 0.0 : weights.y == most ? 1.0 : 2.0;
    vec3 hue = remainder == 0.0 ? u_hue_0 : remainder == 1.0 ? u_hue_1 : u_hue_2;
    vec3 from_vertex = elevated - vertex_of(simplex, remainder);
    vec2 offset = vec2(dot(from_vertex, u_to_x), dot(from_vertex, u_to_y));

    // Triangles whose ranks are an even permutation point one way, and the rest the other.
    float is_even = step(abs(mod(simplex.rank.y - simplex.rank.x + 3.5, 3.0) - 1.5), 0.25);
    vec3 lit = glow(weights) + 0.16 * is_even * (u_ink - u_plane);
    vec3 colour = u_plane + u_strengths.x * mix(lit, hue - u_plane, u_strengths.z);
    colour = mix(colour, u_ink, u_strengths.y * within(0.5, edge_distance(elevated)));
    colour = mix(colour, u_ink, 0.45 * u_strengths.z * within(0.7, (most - second) * u_edge_px / 2.0));
    colour = mix(colour, shaded(hue, offset / u_radius), u_strengths.w * within(u_radius, length(offset)));
    float opacity = u_opacity * (1.0 - smoothstep(0.75 * u_rim, u_rim, length(from_middle)));
    gl_FragColor = vec4(mix(u_background, colour, opacity), 1.0);
}
