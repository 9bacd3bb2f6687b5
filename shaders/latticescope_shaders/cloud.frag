#version 120
// Colours the points that points.vert has placed.

#include "eye_dome.glsl"
#include "probe.glsl"

uniform sampler2D u_numbers;  // the number of the point at each pixel, as three bytes
// Tables with one texel for each point, row by row.
uniform sampler2D u_colours;  // its own colour
uniform sampler2D u_marks;  // its entry in each palette, or 0 for none; its glow; and above 0 if it is dimmed
uniform vec2 u_table_size;
uniform sampler2D u_palette;  // 256 by 2: the field's colours, then the strokes'
uniform float u_grain;  // how much of a point's own brightness shows through the field's colour
uniform vec2 u_view_size;
uniform vec3 u_background;
varying vec2 v_screen;

const float DIMMED = 0.22;

vec3 palette(float entry, float row) {
    return texture2D(u_palette, vec2((entry * 255.0 + 0.5) / 256.0, (row + 0.5) / 2.0)).rgb;
}

void main() {
    vec2 place = v_screen / u_view_size;
    float number = dot(floor(texture2D(u_numbers, place).rgb * 255.0 + 0.5), vec3(1.0, 256.0, 65536.0));
    float row = floor(number / u_table_size.x);
    vec2 texel = (vec2(number - row * u_table_size.x, row) + 0.5) / u_table_size;
    vec4 marks = texture2D(u_marks, texel);
    vec3 colour = texture2D(u_colours, texel).rgb;
    float grain = 1.0 + u_grain * (dot(colour, vec3(0.3, 0.6, 0.1)) - 0.5);
    if (marks.r > 0.0) colour = grain * palette(marks.r, 0.0);
    if (marks.g > 0.0) colour = palette(marks.g, 1.0);
    colour = number > 0.0 ? colour * eye_dome(place) : u_background;
    if (marks.a > 0.0) colour = mix(u_background, colour, DIMMED);
    gl_FragColor = vec4(under_probe(colour, marks.b, v_screen), 1.0);
}
