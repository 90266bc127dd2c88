// SUMS plain f32 sums that keep their accuracy for any number of terms.
//
// Hooks:
//   const int SUMS = 8;
#ifndef PARKED_SUMS_GLSL
#define PARKED_SUMS_GLSL
#include "reduction.glsl"

// When the sums have all the terms that they may, they are added to the parked ones, and keep what that rounded off.
float sums[SUMS], parked[SUMS];
int terms;

void start_sums(float start) {
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        sums[i] = start;
        parked[i] = -0.0;
    }
    terms = 0;
}

// Call it before each sum gains `count` terms, at most PLAIN_WEIGHTED_TERMS.
void expect_terms(int count) {
    [[dont_flatten]] if (terms + count > PLAIN_WEIGHTED_TERMS) {
        [[unroll]] for (int i = 0; i < SUMS; i++) {
            vec2 parts = intBitsToFloat(add_float_partials(float_partial(parked[i]), float_partial(sums[i])));
            parked[i] = parts.x;
            sums[i] = parts.y;
        }
        terms = 0;
    }
    terms += count;
}

void fetch_parked_sums() {
    [[unroll]] for (int i = 0; i < SUMS; i++) {
        sums[i] += parked[i];
    }
}

#endif
