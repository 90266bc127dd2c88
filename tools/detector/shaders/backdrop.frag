#version 450
// A floor of tiles under a soft light. It has bright details but little colour, unlike the objects.
#extension GL_GOOGLE_include_directive : require
#include "sprite.glsl"

const float TILES = 9.0; // on the short side

layout(location = 0) in vec2 position;
layout(location = 0) out vec4 result;

void main() {
    float tile = min(sprite.frame.x, sprite.frame.y) / TILES;
    vec2 from_joint = abs(fract((gl_FragCoord.xy - sprite.centre) / tile + 0.5) - 0.5) * tile;
    float line = clamp(1.2 - min(from_joint.x, from_joint.y), 0.0, 1.0);
    float stud = clamp(0.022 * tile + 0.5 - length(from_joint), 0.0, 1.0);
    float light = 1.0 - 0.55 * smoothstep(0.0, 1.3, length(position - vec2(-0.15, -0.2)));
    result = vec4((sprite.colour + 0.035 * line + 0.16 * stud) * light, 1.0);
}
