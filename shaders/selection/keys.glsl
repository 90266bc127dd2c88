// A key orders a candidate by its rank: the greater key is the better. `x` is the score as an ordered integer, and 0
// for no candidate. `y` has the inverted position in its top bits, so no two keys are equal, and in its last bit the
// sign of a zero. `z` is 0, or where keys go by class first, the class.
#ifndef KEYS_GLSL
#define KEYS_GLSL
#include "constants/selection.h"
#include "elements.glsl"
#include "selection/interface.h"

OPTION(SCORE_TYPE);
OPTION(POSITION_SHIFT);
OPTION(CLASS_COUNT); // Of a row of scores, whose positions are row * CLASS_COUNT + class.
OPTION(IMAGE_LISTS); // A list is ranked and suppressed alone: it is an image, or one class of it.

const uint NAN_ORDER = ~0u;

// Several passes may share the groups of a step.
uint group_number = uint(push.begin[1]) + group_index();

uint order_of(uint element, int type) {
    uint magnitude = element & MAGNITUDE;
    return magnitude > infinity_of(type) ? NAN_ORDER
           : element >= SIGN_BIT         ? SIGN_BIT - magnitude
                                         : SIGN_BIT + magnitude;
}

uvec2 key_of(uint score, uint position) {
    return uvec2(order_of(score, SCORE_TYPE), ~position << POSITION_SHIFT | uint(score == SIGN_BIT));
}

uint score_of(uvec3 key) {
    return key.x < SIGN_BIT ? SIGN_BIT | (SIGN_BIT - key.x) : (key.x - SIGN_BIT) | key.y << 31;
}

uint position_of(uvec3 key) {
    return ~key.y >> POSITION_SHIFT;
}

bool is_better(uvec2 a, uvec2 b) {
    return a.x > b.x || (a.x == b.x && a.y > b.y);
}

bool is_better(uvec3 a, uvec3 b) {
    return a.z > b.z || (a.z == b.z && is_better(a.xy, b.xy));
}

int image_of(uint list) {
    return push.begin[0] + int(list / uint(IMAGE_LISTS));
}

#endif
