#version 120
// Discs and rings at places on the screen.

attribute vec4 a_disc;  // x, y and radius in logical pixels, and 1 for a ring
attribute vec4 a_colour;
uniform vec2 u_view_size;
uniform float u_pixel;  // a device pixel in logical ones
varying vec4 v_colour;
varying vec3 v_shape;  // the radius, the ring's inner radius and the sprite's side, in device pixels

void main() {
    float radius = a_disc.z / u_pixel;
    v_shape = vec3(radius, a_disc.w > 0.5 ? radius - 1.5 / u_pixel : -1.0, 2.0 * radius + 2.0);
    v_colour = a_colour;
    gl_PointSize = v_shape.z;
    gl_Position = vec4(2.0 * a_disc.xy / u_view_size - 1.0, 0.0, 1.0);
}
