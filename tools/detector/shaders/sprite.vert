#version 450
#extension GL_GOOGLE_include_directive : require
#include "sprite.glsl"

const float ROOM_FOR_SHADOW = 1.4;

layout(location = 0) out vec2 position; // from the centre, in radii

void main() {
    position = (vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0) * ROOM_FOR_SHADOW;
    gl_Position = vec4((sprite.centre + position * sprite.radius) / sprite.frame * 2.0 - 1.0, 0.0, 1.0);
}
