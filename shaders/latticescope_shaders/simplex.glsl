// The triangle around a place on the plane x + y + z = 0, as the engine's `locate` finds it. In lattice units.

struct Simplex {
    vec3 origin;  // the vertex of remainder 0
    vec3 rank;  // of each coordinate's offset from it, from the largest
    vec3 weights;  // by remainder
};

vec3 rank_offsets(vec3 offset) {
    vec3 ahead = step(offset.yzz, offset.xxy);  // x of y, x of z, y of z
    return vec3(2.0 - ahead.x - ahead.y, 1.0 + ahead.x - ahead.z, ahead.y + ahead.z);
}

vec3 barycentric_weights(vec3 offset) {
    float largest = max(offset.x, max(offset.y, offset.z));
    float smallest = min(offset.x, min(offset.y, offset.z));
    float middle = -largest - smallest;
    return vec3(1.0 - largest + smallest, middle - smallest, largest - middle);
}

Simplex enclose(vec3 elevated) {
    vec3 cells = elevated / 3.0;
    vec3 rounded = floor(cells + 0.5);
    vec3 rank = rank_offsets(cells - rounded) + (rounded.x + rounded.y + rounded.z);
    vec3 mend = step(rank, vec3(-0.5)) - step(2.5, rank);
    return Simplex(3.0 * (rounded + mend), rank + 3.0 * mend, barycentric_weights(cells - rounded - mend));
}

vec3 vertex_of(Simplex simplex, float remainder) {
    return simplex.origin + remainder - 3.0 * step(2.5 - remainder, simplex.rank);
}
