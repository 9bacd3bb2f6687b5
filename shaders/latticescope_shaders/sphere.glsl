// A disc shaded as a ball that is lit from the top left. `offset` is from its centre, in radii.

vec3 shaded(vec3 colour, vec2 offset) {
    vec3 normal = vec3(offset, sqrt(max(1.0 - dot(offset, offset), 0.0)));
    return colour * (0.68 + 0.38 * dot(normal, vec3(-0.4, -0.5, 0.77)));
}
