#version 120
// The plain ground of a canvas whose diagrams are all painted over it.

uniform vec3 u_background;

void main() {
    gl_FragColor = vec4(u_background, 1.0);
}
