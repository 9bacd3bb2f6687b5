#version 120
// An original and a result, side by side at a wipe or as their difference.

#include "probe.glsl"

uniform sampler2D u_original;
uniform sampler2D u_result;
uniform sampler2D u_glow;
// Each is a rectangle on the screen: (left, top, width, height) in logical pixels.
uniform vec4 u_image_area;
uniform vec4 u_original_area;
uniform vec4 u_result_area;
uniform vec4 u_glow_area;
uniform float u_crisp_size;  // of an image's pixel where they are drawn as squares, and otherwise 0
uniform float u_wipe;  // the original shows left of this x
uniform float u_difference_gain;  // 0 shows the result itself
uniform vec3 u_background;
varying vec2 v_screen;

vec2 within(vec4 area) {
    vec2 at = v_screen;
    if (u_crisp_size > 0.0) at = u_image_area.xy + (floor((at - u_image_area.xy) / u_crisp_size) + 0.5) * u_crisp_size;
    return (at - area.xy) / area.zw;
}

void main() {
    vec4 original = texture2D(u_original, within(u_original_area));
    vec4 result = texture2D(u_result, within(u_result_area));
    if (u_difference_gain > 0.0) {
        result.rgb = clamp(0.5 + u_difference_gain * (original.rgb - result.rgb), 0.0, 1.0);
    }
    vec4 shown = v_screen.x < u_wipe ? original : result;
    vec2 square = floor(v_screen / 8.0);
    vec3 chequer = vec3(0.4 + 0.15 * mod(square.x + square.y, 2.0));
    vec3 colour = under_probe(mix(chequer, shown.rgb, shown.a), texture2D(u_glow, within(u_glow_area)).r, v_screen);
    vec2 place = within(u_image_area);
    gl_FragColor = vec4(place == clamp(place, 0.0, 1.0) ? colour : u_background, 1.0);
}
