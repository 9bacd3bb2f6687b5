#version 120
// One pane: a picture, and over it how often an output reads each cell. A cell's count is its row's times its column's.

uniform sampler2D u_picture;
uniform vec4 u_picture_area;  // (left, top, width, height) of the texture, in the pane's logical pixels
uniform vec4 u_image_area;  // of the whole picture
uniform float u_crisp_size;  // of a picture's pixel where they are drawn as squares, and otherwise 0
// A texel for each device pixel: across the pane in its first row, and down it in its last. Red is the count as a
// share of the highest, green the part of the pixel that is read, and blue the part that is inside the field.
uniform sampler2D u_axes;
uniform float u_axes_length;  // in logical pixels
uniform vec3 u_cells;  // the corner of any cell, and the side of all; a side of 0 draws no counts
uniform sampler2D u_ramp;
uniform vec3 u_hole_colour;
uniform vec3 u_background;
varying vec2 v_screen;

const float RAMP_STEPS = 255.0;

vec3 picture() {
    vec2 at = v_screen;
    if (u_crisp_size > 0.0) at = u_image_area.xy + (floor((at - u_image_area.xy) / u_crisp_size) + 0.5) * u_crisp_size;
    vec4 texel = texture2D(u_picture, (at - u_picture_area.xy) / u_picture_area.zw);
    vec2 place = (v_screen - u_image_area.xy) / u_image_area.zw;
    return mix(u_background, texel.rgb, place == clamp(place, 0.0, 1.0) ? texel.a : 0.0);
}

void main() {
    vec3 colour = picture();
    if (u_cells.z > 0.0) {
        vec3 usage = texture2D(u_axes, vec2(v_screen.x / u_axes_length, 0.1)).rgb
                   * texture2D(u_axes, vec2(v_screen.y / u_axes_length, 0.9)).rgb;
        float read = usage.g, hole = max(usage.b - read, 0.0);
        vec3 counted = texture2D(u_ramp, vec2((usage.r * (RAMP_STEPS - 1.0) + 0.5) / RAMP_STEPS, 0.5)).rgb;

        // Cells that are large enough get a gap, and holes a cross. Smaller holes are tinted whole.
        vec2 from_middle = abs(fract((v_screen - u_cells.xy) / u_cells.z) - 0.5) * u_cells.z;
        float outward = max(from_middle.x, from_middle.y), is_large = step(6.0, u_cells.z);
        float tile = mix(1.0, clamp(0.5 * u_cells.z - outward - 0.1, 0.0, 1.0), is_large);
        float stroke = clamp(1.2 - abs(from_middle.x - from_middle.y), 0.0, 1.0);
        float mark = mix(0.55, stroke * clamp(0.2 * u_cells.z + 0.5 - outward, 0.0, 1.0), is_large);

        vec3 shaded = 0.3 * colour;
        colour = (1.0 - usage.b) * 0.8 * colour + read * mix(shaded, counted, tile) + hole * mix(shaded, u_hole_colour, mark);
    }
    gl_FragColor = vec4(colour, 1.0);
}
