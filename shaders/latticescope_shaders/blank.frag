#version 120
// The ground of a canvas whose whole picture is painted over it.

uniform vec3 u_background;

void main() {
    gl_FragColor = vec4(u_background, 1.0);
}
