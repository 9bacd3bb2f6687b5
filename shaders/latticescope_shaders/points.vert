#version 120
// Draws each point's number, not its colour. cloud.frag then colours the screen, so that new labels
// never redraw the points, and the same buffer answers what is under the pointer.

attribute vec3 a_position;
attribute float a_number;  // from 1; 0 is the background
uniform mat4 u_to_eye;  // x right, y up, z ahead
uniform vec2 u_focal;  // in half views; y is negative, as the picture's top is the first row
uniform vec2 u_depth_range;  // the nearest distance, and the natural logarithm of the furthest over it
uniform float u_flat_distance;  // from an orthographic camera to its target, or 0 in perspective
uniform float u_size;  // in device pixels at distance 1
uniform vec2 u_size_limits;
varying vec3 v_number;

void main() {
    vec3 eye = (u_to_eye * vec4(a_position, 1.0)).xyz;
    // Logarithmic depth is as precise near as far, and is what eye-dome lighting compares.
    float depth = log(max(eye.z, 1e-30) / u_depth_range.x) / u_depth_range.y;
    float apparent = max(eye.z, u_depth_range.x);
    if (u_flat_distance > 0.0) {
        // Nothing is behind such a camera. The arsinh has the logarithm's slope at the target, so the lighting is alike.
        float past = eye.z / u_flat_distance - 1.0;
        depth = clamp(0.5 + sign(past) * log(abs(past) + sqrt(past * past + 1.0)) / u_depth_range.y, 0.001, 0.999);
        apparent = u_flat_distance;
    }
    gl_Position = vec4(eye.xy * u_focal / apparent, 2.0 * depth - 1.0, 1.0);
    gl_PointSize = clamp(u_size / apparent, u_size_limits.x, u_size_limits.y);
    v_number = mod(floor(a_number / vec3(1.0, 256.0, 65536.0)), 256.0) / 255.0;
}
