// What the decoding of boxes shares. Corners are later cut to whole pixels, so each operation is `precise`, and in
// facenet-pytorch's order.
#include "../shaders/detection.glsl"
#include "interface.h"

// The softmax of two logits, for the second.
float face_probability(vec2 logits) {
    vec2 powers = exp(logits - max(logits.x, logits.y));
    return powers.y / (powers.x + powers.y);
}

// A network moves each corner by a share of the box's sides.
vec4 regressed(vec4 box, vec4 offsets, vec2 sides) {
    precise vec4 moved = box + offsets * sides.xyxy;
    return moved;
}

// The square with the same centre and the longer side.
vec4 squared(vec4 box) {
    precise vec2 sides = box.zw - box.xy;
    precise float side = max(sides.x, sides.y);
    precise vec2 first = box.xy + sides * 0.5 - side * 0.5;
    precise vec2 last = first + side;
    return vec4(first, last);
}
