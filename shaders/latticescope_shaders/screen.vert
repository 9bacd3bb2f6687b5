#version 120
// Covers the view. Fragments get their place in logical pixels from its top left corner.

attribute vec2 a_corner;  // 0 or 1 along each axis
uniform vec2 u_view_size;
varying vec2 v_screen;

void main() {
    v_screen = a_corner * u_view_size;
    gl_Position = vec4(2.0 * a_corner - 1.0, 0.0, 1.0);
}
