#version 120

varying vec3 v_number;

void main() {
    vec2 from_centre = gl_PointCoord - 0.5;
    if (dot(from_centre, from_centre) > 0.3) discard;
    gl_FragColor = vec4(v_number, 1.0);
}
