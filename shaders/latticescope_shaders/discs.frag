#version 120

varying vec4 v_colour;
varying vec3 v_shape;

void main() {
    float from_centre = length(gl_PointCoord - 0.5) * v_shape.z;
    float covered = clamp(min(v_shape.x - from_centre, from_centre - v_shape.y) + 0.5, 0.0, 1.0);
    gl_FragColor = vec4(v_colour.rgb, v_colour.a * covered);
}
