#version 450
#extension GL_GOOGLE_include_directive : require
#include "quad.glsl"

void main() {
    vec2 corner = mix(first_corner, last_corner, bvec2(gl_VertexIndex & 1, gl_VertexIndex >> 1));
    gl_Position = vec4(corner / frame * 2.0 - 1.0, 0.0, 1.0);
}
