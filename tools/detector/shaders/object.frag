#version 450
// A bevelled, lit shape and its shadow, with premultiplied alpha.
#extension GL_GOOGLE_include_directive : require
#include "sprite.glsl"

const float PI = 3.14159265;
const float BEVEL = 0.24;
const vec2 SHADOW_OFFSET = vec2(0.09, 0.13);
const vec3 TO_LIGHT = normalize(vec3(-0.45, -0.6, 0.66));

layout(location = 0) in vec2 position;
layout(location = 0) out vec4 result;

// The signed distance to the outline, in radii. By symmetry only the edge from one tip to the next waist counts.
float outline(vec2 at) {
    float half_sector = PI / sprite.corners;
    float bearing = at == vec2(0.0) ? 0.0 : atan(at.y, at.x) - sprite.angle;
    float folded = abs(mod(bearing + half_sector, 2.0 * half_sector) - half_sector);
    float core = 1.0 - sprite.rounding;
    vec2 from_tip = length(at) * vec2(cos(folded), sin(folded)) - vec2(core, 0.0);
    vec2 edge = sprite.waist * vec2(cos(half_sector), sin(half_sector)) - vec2(1.0, 0.0);
    vec2 from_edge = from_tip - edge * clamp(dot(from_tip, edge) / dot(edge, edge), 0.0, core);
    bool inside = edge.x * from_tip.y > edge.y * from_tip.x;
    float solid = (inside ? -length(from_edge) : length(from_edge)) - sprite.rounding;
    return sprite.hole > 0.0 ? max(solid, sprite.hole - length(at)) : solid;
}

vec3 shade(float outside) {
    const vec2 STEP = vec2(0.02, 0.0);
    vec2 outwards = (vec2(outline(position + STEP.xy), outline(position + STEP.yx)) - outside) / STEP.x;
    float bevel = sprite.hole > 0.0 ? BEVEL : max(BEVEL, sprite.rounding);
    float slope = clamp(1.0 + outside / bevel, 0.0, 1.0);
    vec3 normal = normalize(vec3(outwards * slope * 1.3 + position * 0.22, 1.0));
    float diffuse = max(dot(normal, TO_LIGHT), 0.0);
    float gloss = pow(max(dot(normal, normalize(TO_LIGHT + vec3(0.0, 0.0, 1.0))), 0.0), 60.0);
    return mix(sprite.colour * (0.62 + 0.42 * diffuse), vec3(1.0), 0.3 * gloss);
}

void main() {
    float outside = outline(position);
    float cover = clamp(0.5 - outside * sprite.radius, 0.0, 1.0);
    float shadow = 0.5 * (1.0 - smoothstep(-0.1, 0.22, outline(position - SHADOW_OFFSET)));
    result = vec4(shade(outside) * cover, mix(shadow, 1.0, cover));
}
