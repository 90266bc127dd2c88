#version 450
#extension GL_GOOGLE_include_directive : require
#include "quad.glsl"

layout(binding = 0) uniform sampler2D photo;
layout(location = 0) out vec4 result;

void main() {
    vec2 at = gl_FragCoord.xy - first_corner, size = last_corner - first_corner;
    // At its own size the picture is fetched, since a filter's weights are not exact.
    result = size == vec2(textureSize(photo, 0)) ? texelFetch(photo, ivec2(at), 0) : textureLod(photo, at / size, 0.0);
}
